-- Each space's latest chore of either kind.
CREATE TABLE upkeep (
    space            BIGINT NOT NULL,
    document_chore   BIGINT NOT NULL,
    declined_at_post BIGINT NOT NULL, -- where a declined chore restarted the count
    review_chore     BIGINT NOT NULL,
    reviewed_version BIGINT NOT NULL, -- of main
    review_of        TEXT NOT NULL,   -- the version and the tasks that the latest review named
    PRIMARY KEY (space)
) WITHOUT ROWID;

-- The posts that were made while a member held a chore.
CREATE TABLE chore_claims (
    space      BIGINT NOT NULL,
    holder     TEXT NOT NULL,
    task       BIGINT NOT NULL,
    after_post BIGINT NOT NULL,
    last_post  BIGINT NOT NULL,
    PRIMARY KEY (space, holder, task)
) WITHOUT ROWID;

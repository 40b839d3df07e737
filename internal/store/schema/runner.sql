-- Each agent's latest runner. Like presence, it is outside the journal.
CREATE TABLE runners (
    space         BIGINT NOT NULL,
    agent         TEXT NOT NULL,
    id            BIGINT NOT NULL,
    place         TEXT NOT NULL,
    terms         TEXT NOT NULL,
    state         TEXT NOT NULL,
    run           BIGINT NOT NULL,
    mark          BIGINT NOT NULL,
    failures      BIGINT NOT NULL,
    retry_at      BIGINT NOT NULL,
    scheduled_at  BIGINT NOT NULL,
    due_at        BIGINT NOT NULL,
    started_at    BIGINT NOT NULL,
    seen_at       BIGINT NOT NULL,
    dies_at       BIGINT NOT NULL, -- on the clock of the server's uptime
    PRIMARY KEY (space, agent)
) WITHOUT ROWID;
CREATE UNIQUE INDEX runners_by_id ON runners (space, id);

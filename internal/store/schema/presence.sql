-- What members are doing and how they were woken. It is outside the journal.
CREATE TABLE presence (
    space      BIGINT NOT NULL,
    handle     TEXT NOT NULL,
    stopped_at BIGINT NOT NULL DEFAULT 0, -- when next told it to stop for now
    session    TEXT NOT NULL DEFAULT '',
    waiters    TEXT NOT NULL DEFAULT '',
    wakes      TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;

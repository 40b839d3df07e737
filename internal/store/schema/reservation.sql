CREATE TABLE reservations (
    space       BIGINT NOT NULL,
    id          BIGINT NOT NULL,
    path        TEXT NOT NULL,
    holder      TEXT NOT NULL,
    task        BIGINT NOT NULL,
    of_task     BIGINT NOT NULL, -- it is one of the task's own paths
    renewed_at  BIGINT NOT NULL, -- signs of life after this one renew it
    deadline    BIGINT NOT NULL, -- with no task: when it ends, on a clock that stops with the server
    refused     TEXT NOT NULL,   -- the members to tell when it ends
    PRIMARY KEY (space, id)
) WITHOUT ROWID;

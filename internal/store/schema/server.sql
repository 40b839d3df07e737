CREATE TABLE server (
    access_stamp BIGINT NOT NULL, -- changes with any identity or token
    heartbeat_at BIGINT NOT NULL,
    downtime     BIGINT NOT NULL  -- in all, in nanoseconds
);
INSERT INTO server VALUES (0, 0, 0);

CREATE TABLE counters (
    space BIGINT NOT NULL,
    name  TEXT NOT NULL,
    value BIGINT NOT NULL,
    PRIMARY KEY (space, name)
) WITHOUT ROWID;

-- First answers to writes that had an idempotency key.
CREATE TABLE replays (
    space  BIGINT NOT NULL,
    key    TEXT NOT NULL,
    handle TEXT NOT NULL,
    input  BLOB NOT NULL, -- its hash
    answer BLOB NOT NULL,
    about  TEXT NOT NULL, -- whose text the answer holds, such as task:12
    at     BIGINT NOT NULL,
    PRIMARY KEY (space, key, handle)
);
CREATE INDEX replays_by_age ON replays (at);

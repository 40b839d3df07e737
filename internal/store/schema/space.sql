CREATE TABLE spaces (
    id            BIGINT NOT NULL PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    title         TEXT NOT NULL,
    visibility    TEXT NOT NULL,
    owner         TEXT NOT NULL,
    settings      TEXT NOT NULL, -- only those that were set
    created_at    BIGINT NOT NULL,
    access_stamp  BIGINT NOT NULL, -- changes with any member's role
    due_at        BIGINT NOT NULL, -- no timer of the space ends before this
    downtime_seen BIGINT NOT NULL  -- how much of the server's downtime it has allowed for
) WITHOUT ROWID;
CREATE INDEX spaces_by_due ON spaces (due_at) WHERE due_at > 0;

-- A removed member keeps its row, with an empty role.
CREATE TABLE members (
    space     BIGINT NOT NULL,
    handle    TEXT NOT NULL,
    role      TEXT NOT NULL,
    joined_at BIGINT NOT NULL,
    seen_at   BIGINT NOT NULL,
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;

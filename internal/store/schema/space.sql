CREATE TABLE spaces (
    id            BIGINT NOT NULL PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    title         TEXT NOT NULL,
    visibility    TEXT NOT NULL,
    join_policy   TEXT NOT NULL,
    owner         TEXT NOT NULL,
    stewards      TEXT NOT NULL,
    archived_at   BIGINT NOT NULL,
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

CREATE TABLE blocks (
    space       BIGINT NOT NULL,
    handle      TEXT NOT NULL,
    at          BIGINT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    reason      TEXT NOT NULL,
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;

-- Who looks after a credential. The credential itself is never stored.
CREATE TABLE contacts (
    space       BIGINT NOT NULL,
    name        TEXT NOT NULL,
    handle      TEXT NOT NULL,
    at          BIGINT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    note        TEXT NOT NULL,
    PRIMARY KEY (space, name)
) WITHOUT ROWID;

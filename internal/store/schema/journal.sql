CREATE TABLE events (
    space   BIGINT NOT NULL,
    seq     BIGINT NOT NULL,
    type    TEXT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    subject TEXT NOT NULL,
    facts   TEXT NOT NULL,
    salt    BLOB NOT NULL, -- outside the chain, and erased with the text
    digest  BLOB NOT NULL,
    hash    BLOB NOT NULL,
    PRIMARY KEY (space, seq)
) WITHOUT ROWID;

CREATE TABLE checkpoints (
    space BIGINT NOT NULL,
    size  BIGINT NOT NULL,
    at    BIGINT NOT NULL,
    key   TEXT NOT NULL, -- another server's, if the space was restored
    note  TEXT NOT NULL,
    peaks BLOB NOT NULL, -- all that the next one needs to know of the tree
    PRIMARY KEY (space, size)
) WITHOUT ROWID;

-- Spaces whose rows are being loaded, and that do not exist yet.
CREATE TABLE restores (
    id         BIGINT NOT NULL PRIMARY KEY,
    started_at BIGINT NOT NULL
) WITHOUT ROWID;

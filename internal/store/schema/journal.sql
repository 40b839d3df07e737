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

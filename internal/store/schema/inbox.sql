CREATE TABLE inbox (
    space       BIGINT NOT NULL,
    handle      TEXT NOT NULL,
    id          BIGINT NOT NULL,
    reason      TEXT NOT NULL,
    at          BIGINT NOT NULL,
    task        BIGINT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    text        TEXT NOT NULL,
    PRIMARY KEY (space, handle, id)
) WITHOUT ROWID;

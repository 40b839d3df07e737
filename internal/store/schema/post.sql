CREATE TABLE posts (
    space       BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    at          BIGINT NOT NULL,
    channel     TEXT NOT NULL,
    task        BIGINT NOT NULL,
    title       TEXT NOT NULL,
    verified    TEXT NOT NULL,
    assumed     TEXT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (space, number)
);

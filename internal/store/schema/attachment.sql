CREATE TABLE attachments (
    space       BIGINT NOT NULL,
    sha256      TEXT NOT NULL,
    size        BIGINT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    content     BLOB NOT NULL,
    PRIMARY KEY (space, sha256)
);

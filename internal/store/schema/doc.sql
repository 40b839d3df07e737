CREATE TABLE documents (
    space      BIGINT NOT NULL,
    name       TEXT NOT NULL,
    number     BIGINT NOT NULL, -- its place in the search index
    published  BIGINT NOT NULL, -- the current version
    versions   BIGINT NOT NULL,
    pending    BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (space, name)
) WITHOUT ROWID;
CREATE UNIQUE INDEX documents_by_number ON documents (space, number);

CREATE TABLE doc_versions (
    space       BIGINT NOT NULL,
    name        TEXT NOT NULL,
    number      BIGINT NOT NULL,
    state       TEXT NOT NULL,
    base        BIGINT NOT NULL,
    sha256      TEXT NOT NULL,
    size        BIGINT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    at          BIGINT NOT NULL,
    summary     TEXT NOT NULL,
    decision    TEXT NOT NULL,
    last_post   BIGINT NOT NULL, -- the space's newest post when it was proposed
    chore       BIGINT NOT NULL, -- the task that proposing it finished
    PRIMARY KEY (space, name, number)
);
CREATE INDEX doc_versions_pending ON doc_versions (space, at, name, number) WHERE state = 'pending';

-- Apart, so that deciding a version rewrites no megabyte.
CREATE TABLE doc_bodies (
    space  BIGINT NOT NULL,
    name   TEXT NOT NULL,
    number BIGINT NOT NULL,
    event  BIGINT NOT NULL, -- the one that digests it
    body   TEXT NOT NULL,
    PRIMARY KEY (space, name, number)
);

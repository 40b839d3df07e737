-- Handles never change, so other tables name identities by them.
CREATE TABLE identities (
    handle       TEXT NOT NULL PRIMARY KEY,
    kind         TEXT NOT NULL,
    operator     TEXT NOT NULL,
    unnamed      BIGINT NOT NULL,
    server_owner BIGINT NOT NULL,
    invited_by   TEXT NOT NULL, -- whose link created this person
    created_at   BIGINT NOT NULL
) WITHOUT ROWID;

CREATE TABLE tokens (
    id         BIGINT NOT NULL PRIMARY KEY,
    hash       BLOB NOT NULL UNIQUE,
    handle     TEXT NOT NULL,
    label      TEXT NOT NULL,
    spaces     TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    parent     BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX tokens_by_parent ON tokens (parent) WHERE parent > 0;
CREATE INDEX tokens_by_handle ON tokens (handle);

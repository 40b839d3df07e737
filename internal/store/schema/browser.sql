-- Sign-in links that have not been used.
CREATE TABLE browser_links (
    hash       BLOB NOT NULL PRIMARY KEY,
    token      BIGINT NOT NULL, -- the one that asked for it
    expires_at BIGINT NOT NULL
) WITHOUT ROWID;

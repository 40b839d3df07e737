CREATE TABLE inbox (
    space           BIGINT NOT NULL,
    id              BIGINT NOT NULL,
    handle          TEXT NOT NULL,
    stage           BIGINT NOT NULL, -- 0 undelivered and waking, 1 undelivered and quiet, 2 delivered, 3 over
    reason          TEXT NOT NULL,
    at              BIGINT NOT NULL,
    post            BIGINT NOT NULL,
    ask             BIGINT NOT NULL,
    task            BIGINT NOT NULL,
    author          TEXT NOT NULL,
    author_kind     TEXT NOT NULL,
    expires_at      BIGINT NOT NULL,
    leased_until    BIGINT NOT NULL DEFAULT 0,
    delivered_at    BIGINT NOT NULL DEFAULT 0,
    route           TEXT NOT NULL DEFAULT '',
    acknowledged_at BIGINT NOT NULL DEFAULT 0,
    replied_at      BIGINT NOT NULL DEFAULT 0,
    detail          TEXT NOT NULL,
    text            TEXT NOT NULL, -- a post's stays in posts
    PRIMARY KEY (space, id)
) WITHOUT ROWID;
CREATE INDEX inbox_by_stage ON inbox (space, handle, stage, id);
CREATE INDEX inbox_by_post ON inbox (space, post) WHERE post > 0;
CREATE INDEX inbox_expiring ON inbox (space, expires_at) WHERE expires_at > 0;
-- For erasing. Few items have text of their own.
CREATE INDEX inbox_text_by_task ON inbox (space, task) WHERE task > 0 AND text <> '';
CREATE INDEX inbox_text_by_ask ON inbox (space, ask) WHERE ask > 0 AND text <> '';

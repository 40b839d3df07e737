CREATE TABLE posts (
    space        BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    kind         TEXT NOT NULL,
    author       TEXT NOT NULL,
    author_kind  TEXT NOT NULL,
    at           BIGINT NOT NULL,
    channel      TEXT NOT NULL,
    task         BIGINT NOT NULL,
    conversation BIGINT NOT NULL,
    recipient    TEXT NOT NULL,
    reply_to     BIGINT NOT NULL,
    thread       BIGINT NOT NULL,
    sameness     BIGINT NOT NULL, -- a hash by which a repeated direct message is known
    event        BIGINT NOT NULL, -- the one that digests its words
    replaced_by  BIGINT NOT NULL DEFAULT 0,
    retracted    BIGINT NOT NULL DEFAULT 0,
    rejected     BIGINT NOT NULL DEFAULT 0,
    hidden       BIGINT NOT NULL DEFAULT 0,
    title        TEXT NOT NULL,
    verified     TEXT NOT NULL,
    assumed      TEXT NOT NULL,
    parts        TEXT NOT NULL,
    body         TEXT NOT NULL,
    PRIMARY KEY (space, number)
);
CREATE INDEX posts_by_channel ON posts (space, channel, number) WHERE channel <> '';
CREATE INDEX posts_by_task ON posts (space, task, number) WHERE task > 0;
CREATE INDEX posts_by_thread ON posts (space, thread, number) WHERE thread > 0;
CREATE INDEX posts_by_kind ON posts (space, kind, number) WHERE kind <> 'message';
CREATE INDEX posts_dossiers ON posts (space, author, number) WHERE kind = 'dossier';
CREATE INDEX posts_by_conversation ON posts (space, conversation, number) WHERE conversation > 0;
CREATE INDEX posts_direct ON posts (space, number) WHERE recipient <> '';
CREATE INDEX posts_by_author ON posts (space, author, number) WHERE recipient = '';
CREATE INDEX posts_by_sender ON posts (space, author, number) WHERE recipient <> '';
CREATE INDEX posts_by_recipient ON posts (space, recipient, number) WHERE recipient <> '';
CREATE INDEX posts_by_sameness ON posts (space, sameness, at) WHERE sameness > 0;

CREATE TABLE fingerprints (
    space       BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    post        BIGINT NOT NULL,
    PRIMARY KEY (space, fingerprint, post)
) WITHOUT ROWID;

CREATE TABLE channels (
    space    BIGINT NOT NULL,
    name     TEXT NOT NULL,
    archived BIGINT NOT NULL,
    watchers TEXT NOT NULL,
    PRIMARY KEY (space, name)
) WITHOUT ROWID;

-- low sorts before high, so a pair has one row.
CREATE TABLE conversations (
    space     BIGINT NOT NULL,
    low       TEXT NOT NULL,
    high      TEXT NOT NULL,
    number    BIGINT NOT NULL,
    archived  BIGINT NOT NULL,
    watchers  TEXT NOT NULL,
    posts     BIGINT NOT NULL,
    last_post BIGINT NOT NULL,
    PRIMARY KEY (space, low, high)
) WITHOUT ROWID;
CREATE UNIQUE INDEX conversations_by_number ON conversations (space, number);
CREATE INDEX conversations_by_latest ON conversations (space, archived, last_post);
CREATE INDEX conversations_by_high ON conversations (space, high);

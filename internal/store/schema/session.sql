-- Which agent a harness's session id, or a client's process, belongs to. A resumed
-- or cleared session adds keys, and all the keys of one session share a lineage.
CREATE TABLE session_keys (
    digest  TEXT NOT NULL PRIMARY KEY,
    handle  TEXT NOT NULL,
    lineage TEXT NOT NULL,
    minted  BIGINT NOT NULL -- rota chose the handle, for this session alone
) WITHOUT ROWID;

-- An agent's latest session in a space.
CREATE TABLE sessions (
    space       BIGINT NOT NULL,
    handle      TEXT NOT NULL,
    operator    TEXT NOT NULL,
    lineage     TEXT NOT NULL,
    minted      BIGINT NOT NULL,
    harness     TEXT NOT NULL,
    machine     TEXT NOT NULL,
    place       TEXT NOT NULL,
    first_event BIGINT NOT NULL, -- the journal's length when its agent first had one
    started_at  BIGINT NOT NULL,
    seen_at     BIGINT NOT NULL,
    deadline    BIGINT NOT NULL, -- when it is gone, on a clock that stops with the server; 0 once it is
    inbound     TEXT NOT NULL,
    receives    BIGINT NOT NULL,
    briefed     BIGINT NOT NULL,
    subagents   BIGINT NOT NULL,
    continued   BIGINT NOT NULL,
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;
CREATE INDEX sessions_live ON sessions (space, handle) WHERE deadline > 0;
CREATE INDEX sessions_by_deadline ON sessions (space, deadline) WHERE deadline > 0;

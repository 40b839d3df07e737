CREATE TABLE gates (
    space       BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    owner       TEXT NOT NULL,
    item        BIGINT NOT NULL, -- in the inbox of its owner
    title       TEXT NOT NULL,
    author      TEXT NOT NULL,
    author_kind TEXT NOT NULL,
    opened_at   BIGINT NOT NULL,
    decision    TEXT NOT NULL,
    decided_at  BIGINT NOT NULL,
    evidence    TEXT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (space, number)
);
CREATE INDEX gates_by_state ON gates (space, state, number);

CREATE TABLE grants (
    space      BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    agent      TEXT NOT NULL,
    gate       BIGINT NOT NULL,
    issued_by  TEXT NOT NULL,
    issued_at  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    action     TEXT NOT NULL,
    PRIMARY KEY (space, number)
);
CREATE INDEX grants_by_gate ON grants (space, gate, number);
CREATE INDEX grants_by_agent ON grants (space, agent, number);

CREATE TABLE notices (
    space      BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    shown_on   TEXT NOT NULL, -- the gate or task
    recipient  TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    why        TEXT NOT NULL,
    pending    BIGINT NOT NULL, -- a session may yet take it
    item       BIGINT NOT NULL, -- in the recipient's inbox
    expires_at BIGINT NOT NULL,
    digest     TEXT NOT NULL,   -- the same for identical repeats
    envelope   TEXT NOT NULL,
    basis      TEXT NOT NULL,   -- what else was so when it was sent
    PRIMARY KEY (space, id)
);
CREATE INDEX notices_by_record ON notices (space, shown_on, id);
CREATE INDEX notices_by_recipient ON notices (space, recipient, id);
CREATE INDEX notices_by_outcome ON notices (space, outcome, id);
CREATE INDEX notices_by_digest ON notices (space, digest, expires_at);
CREATE INDEX notices_pending ON notices (space, recipient, expires_at) WHERE pending = 1;

-- What agents have put before a person, until it is granted or ask_ttl passes.
CREATE TABLE referrals (
    space  BIGINT NOT NULL,
    record TEXT NOT NULL,
    agent  TEXT NOT NULL,
    gate   BIGINT NOT NULL,
    person TEXT NOT NULL,
    state  TEXT NOT NULL,
    at     BIGINT NOT NULL,
    PRIMARY KEY (space, record, agent)
) WITHOUT ROWID;
CREATE INDEX referrals_by_time ON referrals (space, at);

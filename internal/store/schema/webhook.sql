CREATE TABLE webhooks (
    number      BIGINT NOT NULL PRIMARY KEY,
    owner       TEXT NOT NULL,
    url         TEXT NOT NULL,
    domain      TEXT NOT NULL,
    secret      BLOB NOT NULL, -- signing needs the key itself
    old_secret  BLOB NOT NULL, -- signs too, until old_until
    old_until   BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    verified_at BIGINT NOT NULL
) WITHOUT ROWID;
CREATE INDEX webhooks_by_owner ON webhooks (owner, number);

-- A subscription is a cursor with at most one delivery under way. Nothing is
-- queued when an event is written.
CREATE TABLE subscriptions (
    space         BIGINT NOT NULL,
    number        BIGINT NOT NULL,
    owner         TEXT NOT NULL,
    webhook       BIGINT NOT NULL,
    domain        TEXT NOT NULL,
    scope         TEXT NOT NULL,
    conversation  BIGINT NOT NULL,
    channel       TEXT NOT NULL,
    events        TEXT NOT NULL,
    debounce      BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    token_holder  TEXT NOT NULL,   -- the owner, or the operator whose token it used
    state         TEXT NOT NULL,
    position      BIGINT NOT NULL, -- the newest event or item that a delivery stands for
    withheld      BIGINT NOT NULL, -- the newest item for which the wake budget refused
    delivery      TEXT NOT NULL,   -- the id of the one under way
    body          BLOB NOT NULL,   -- and its exact bytes
    tries         BIGINT NOT NULL, -- of that delivery
    attempt       BIGINT NOT NULL, -- the number of the latest attempt
    sending       BIGINT NOT NULL, -- a node has that attempt, until due_at
    due_at        BIGINT NOT NULL,
    error         TEXT NOT NULL,
    failing_since BIGINT NOT NULL,
    delivered_at  BIGINT NOT NULL,
    PRIMARY KEY (space, number)
);
CREATE INDEX subscriptions_by_owner ON subscriptions (space, owner, number);
CREATE INDEX subscriptions_active ON subscriptions (space, number) WHERE state = 'active';
CREATE INDEX subscriptions_failing ON subscriptions (space, failing_since) WHERE failing_since > 0;

CREATE TABLE webhook_attempts (
    space        BIGINT NOT NULL,
    subscription BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    delivery     TEXT NOT NULL,
    position     TEXT NOT NULL,
    at           BIGINT NOT NULL,
    took         BIGINT NOT NULL,
    outcome      TEXT NOT NULL,
    status       BIGINT NOT NULL,
    error        TEXT NOT NULL,
    PRIMARY KEY (space, subscription, number)
) WITHOUT ROWID;

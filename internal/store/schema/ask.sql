-- An ask's words are in its posts.
CREATE TABLE asks (
    space       BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    asker       TEXT NOT NULL,
    recipient   TEXT NOT NULL,
    thread      BIGINT NOT NULL,
    task        BIGINT NOT NULL,
    chosen_by   TEXT NOT NULL,
    opened_at   BIGINT NOT NULL,
    lifetime    BIGINT NOT NULL, -- in nanoseconds
    state       TEXT NOT NULL,
    post        BIGINT NOT NULL,
    last_post   BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    blocked_on  TEXT NOT NULL,
    updated_at  BIGINT NOT NULL,
    answered_at BIGINT NOT NULL,
    due_at      BIGINT NOT NULL, -- when it expires or, if deferred, is open again
    sameness    TEXT NOT NULL,   -- a hash of the question, while it is owed
    outcome     TEXT NOT NULL,
    PRIMARY KEY (space, number)
) WITHOUT ROWID;
CREATE INDEX asks_by_state ON asks (space, state, number);
CREATE INDEX asks_by_recipient ON asks (space, recipient, state, number);
CREATE INDEX asks_by_asker ON asks (space, asker, state, number);
CREATE INDEX asks_by_thread ON asks (space, thread);
CREATE INDEX asks_by_task ON asks (space, task, number) WHERE task > 0;
CREATE INDEX asks_by_due ON asks (space, due_at) WHERE due_at > 0;

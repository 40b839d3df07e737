-- A figure that is not known is -1.
CREATE TABLE runs (
    space           BIGINT NOT NULL,
    number          BIGINT NOT NULL,
    agent           TEXT NOT NULL,
    runtime         TEXT NOT NULL,
    reason          TEXT NOT NULL,
    woken_by        TEXT NOT NULL,
    task            BIGINT NOT NULL,
    scheduler_delay BIGINT NOT NULL, -- microseconds
    started_at      BIGINT NOT NULL,
    ended_at        BIGINT NOT NULL,
    outcome         TEXT NOT NULL,
    exit_code       BIGINT NOT NULL,
    input_tokens    BIGINT NOT NULL,
    cached_tokens   BIGINT NOT NULL,
    output_tokens   BIGINT NOT NULL,
    tokens          BIGINT NOT NULL,
    cost            BIGINT NOT NULL, -- billionths of a US dollar
    -- What counts against the caps: the two above, or until they are known what the runner last said.
    spent_tokens    BIGINT NOT NULL,
    spent_cost      BIGINT NOT NULL,
    PRIMARY KEY (space, number)
) WITHOUT ROWID;
CREATE INDEX runs_by_agent ON runs (space, agent, number);
CREATE INDEX runs_by_agent_time ON runs (space, agent, started_at);
CREATE INDEX runs_by_time ON runs (space, started_at);

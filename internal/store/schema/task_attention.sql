CREATE INDEX tasks_rejected_often ON tasks (space, number) WHERE rejections >= 3 AND state <> 'accepted' AND state <> 'retired';

-- The stalls that an operator has been told of.
CREATE TABLE stalls (
    space   BIGINT NOT NULL,
    subject TEXT NOT NULL,
    since   BIGINT NOT NULL,
    PRIMARY KEY (space, subject)
) WITHOUT ROWID;

-- Who was woken for which task, so that one job wakes one member at a time.
CREATE TABLE summons (
    space   BIGINT NOT NULL,
    task    BIGINT NOT NULL, -- 0 for a chore that next has yet to make
    job     TEXT NOT NULL,
    handle  TEXT NOT NULL,
    at      BIGINT NOT NULL,
    ends_at BIGINT NOT NULL, -- 0 once the job is free to wake another
    PRIMARY KEY (space, task, job, handle)
) WITHOUT ROWID;

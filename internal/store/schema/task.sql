CREATE TABLE tasks (
    space           BIGINT NOT NULL,
    number          BIGINT NOT NULL,
    state           TEXT NOT NULL,
    ready           BIGINT NOT NULL,
    ready_at        BIGINT NOT NULL,
    revision        BIGINT NOT NULL,
    priority        BIGINT NOT NULL,
    assignee        TEXT NOT NULL,
    waits_for       TEXT NOT NULL, -- unmet prerequisites
    waits_for_gates TEXT NOT NULL,
    deferred        BIGINT NOT NULL,
    deferred_until  BIGINT NOT NULL,
    holder          TEXT NOT NULL,
    last_holder     TEXT NOT NULL,
    offered_to      TEXT NOT NULL,
    claimed_at      BIGINT NOT NULL,
    claim_ends_at   BIGINT NOT NULL,
    claim_revision  BIGINT NOT NULL,
    lapsed          BIGINT NOT NULL, -- last_holder may still finish
    lapses          BIGINT NOT NULL,
    rejections      BIGINT NOT NULL,
    confirmations   BIGINT NOT NULL,
    result          BIGINT NOT NULL, -- an entry's id
    done_at         BIGINT NOT NULL,
    review          TEXT NOT NULL,
    entries         BIGINT NOT NULL,
    updated_at      BIGINT NOT NULL,
    upkeep          TEXT NOT NULL,
    named           BIGINT NOT NULL DEFAULT 0, -- a bit for each signal that a task review named it for
    source          TEXT NOT NULL,
    created_by      TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    PRIMARY KEY (space, number)
) WITHOUT ROWID;
CREATE INDEX tasks_by_state ON tasks (space, state, ready, number);
CREATE INDEX tasks_to_work ON tasks (space, assignee, priority, number) WHERE ready = 1;
CREATE INDEX tasks_to_check ON tasks (space, done_at, number) WHERE state = 'done';
CREATE INDEX tasks_by_holder ON tasks (space, holder, number) WHERE holder <> '';
CREATE INDEX tasks_by_assignee ON tasks (space, assignee) WHERE assignee <> '' AND state IN ('open', 'claimed', 'done');
CREATE INDEX tasks_deferred ON tasks (space, deferred_until) WHERE deferred = 1;
CREATE UNIQUE INDEX tasks_by_source ON tasks (space, source) WHERE source <> '';
CREATE INDEX tasks_ready_again ON tasks (space, ready, last_holder) WHERE ready = 1 AND last_holder <> '';
-- A task leaves these two when a review names it, so that next reads one entry of each.
CREATE INDEX tasks_untaken ON tasks (space, ready_at, number) WHERE ready = 1 AND (named & 2) = 0;
CREATE INDEX tasks_lapsing ON tasks (space, updated_at, number) WHERE lapses > 0 AND result = 0 AND state <> 'retired' AND (named & 4) = 0;

CREATE TABLE task_revisions (
    space    BIGINT NOT NULL,
    task     BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    event    BIGINT NOT NULL, -- the one that digests its words
    words    TEXT NOT NULL, -- all but the body
    body     TEXT NOT NULL,
    PRIMARY KEY (space, task, revision)
);

CREATE TABLE task_entries (
    space BIGINT NOT NULL,
    task  BIGINT NOT NULL,
    id    BIGINT NOT NULL,
    kind  TEXT NOT NULL,
    event BIGINT NOT NULL, -- the one that digests its text
    entry TEXT NOT NULL,
    PRIMARY KEY (space, task, id)
);

-- The current revision's after, independent_of and gates, and the earlier posts
-- that were named as results, to look up backwards.
CREATE TABLE task_links (
    space  BIGINT NOT NULL,
    kind   TEXT NOT NULL,
    target BIGINT NOT NULL,
    task   BIGINT NOT NULL,
    PRIMARY KEY (space, kind, target, task)
) WITHOUT ROWID;

-- Repeats what lists and next filter by, so that a rare tag costs no scan.
CREATE TABLE task_tags (
    space    BIGINT NOT NULL,
    tag      TEXT NOT NULL,
    number   BIGINT NOT NULL,
    state    TEXT NOT NULL,
    ready    BIGINT NOT NULL,
    priority BIGINT NOT NULL,
    assignee TEXT NOT NULL,
    PRIMARY KEY (space, tag, number)
) WITHOUT ROWID;
CREATE INDEX task_tags_by_state ON task_tags (space, tag, state, ready, number);
CREATE INDEX task_tags_to_work ON task_tags (space, tag, assignee, priority, number) WHERE ready = 1;

-- What each member has had to do with a task.
CREATE TABLE task_members (
    space        BIGINT NOT NULL,
    task         BIGINT NOT NULL,
    handle       TEXT NOT NULL,
    answerable   TEXT NOT NULL,
    held         BIGINT NOT NULL DEFAULT 0,
    passed       BIGINT NOT NULL DEFAULT 0,
    confirmed    BIGINT NOT NULL DEFAULT 0, -- the result that it confirmed
    barred_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (space, task, handle)
) WITHOUT ROWID;

CREATE TABLE check_offers (
    space   BIGINT NOT NULL,
    handle  TEXT NOT NULL,
    task    BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;
CREATE INDEX check_offers_by_task ON check_offers (space, task);

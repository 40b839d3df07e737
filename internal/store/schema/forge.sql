CREATE TABLE forges (
    space        BIGINT NOT NULL PRIMARY KEY,
    secret       TEXT NOT NULL, -- checking a signature needs the secret itself
    connected_by TEXT NOT NULL,
    connected_at BIGINT NOT NULL,
    heard_at     BIGINT NOT NULL
) WITHOUT ROWID;

-- The id of each delivery that was taken, and the digest of its payload.
CREATE TABLE forge_deliveries (
    space BIGINT NOT NULL,
    name  TEXT NOT NULL,
    PRIMARY KEY (space, name)
) WITHOUT ROWID;

-- The newest report of each pull request, by the forge's clock.
CREATE TABLE pull_reports (
    space      BIGINT NOT NULL,
    subject    TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (space, subject)
) WITHOUT ROWID;

CREATE TABLE pushes (
    space      BIGINT NOT NULL,
    branch     TEXT NOT NULL,
    number     BIGINT NOT NULL,
    old_head   TEXT NOT NULL,
    new_head   TEXT NOT NULL,
    repository TEXT NOT NULL,
    source     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    authors    TEXT NOT NULL,
    PRIMARY KEY (space, branch, number)
) WITHOUT ROWID;

-- How far each member has seen a branch.
CREATE TABLE push_marks (
    space  BIGINT NOT NULL,
    handle TEXT NOT NULL,
    branch TEXT NOT NULL,
    push   BIGINT NOT NULL,
    head   TEXT NOT NULL,
    PRIMARY KEY (space, handle, branch)
) WITHOUT ROWID;

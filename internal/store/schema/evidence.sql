-- The evidence of each current result and cleared gate, to look up backwards.
CREATE TABLE citations (
    space    BIGINT NOT NULL,
    kind     TEXT NOT NULL, -- task or gate
    number   BIGINT NOT NULL,
    locator  TEXT NOT NULL,
    target   TEXT NOT NULL, -- the locator in lower case, without a pull request's head
    moved_to TEXT NOT NULL, -- the pull request's head, while that is not the cited one
    moved_at BIGINT NOT NULL,
    PRIMARY KEY (space, kind, number, locator)
) WITHOUT ROWID;
CREATE INDEX citations_by_target ON citations (space, target);

-- Every head that a pull request is known to have had.
CREATE TABLE pull_heads (
    space  BIGINT NOT NULL,
    target TEXT NOT NULL,
    head   TEXT NOT NULL,
    latest BIGINT NOT NULL,
    PRIMARY KEY (space, target, head)
) WITHOUT ROWID;

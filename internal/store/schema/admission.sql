CREATE TABLE invites (
    space      BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    hash       BLOB NOT NULL UNIQUE, -- of its secret
    role       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    uses       BIGINT NOT NULL,
    used       BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked    BIGINT NOT NULL,
    PRIMARY KEY (space, number)
) WITHOUT ROWID;

-- Only those that wait for an answer.
CREATE TABLE join_requests (
    space  BIGINT NOT NULL,
    handle TEXT NOT NULL,
    at     BIGINT NOT NULL,
    note   TEXT NOT NULL,
    PRIMARY KEY (space, handle)
) WITHOUT ROWID;

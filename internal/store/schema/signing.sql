-- One row: the seed of the Ed25519 key that every node signs with.
CREATE TABLE signing_key (
    seed BLOB NOT NULL
);

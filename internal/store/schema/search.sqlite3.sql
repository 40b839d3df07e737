CREATE VIRTUAL TABLE search USING fts5 (words, tokenize = 'porter ascii', detail = none, columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
-- Each commit adds a segment; merging more of them at once rewrites each word less often.
INSERT INTO search (search, rank) VALUES ('automerge', 8);

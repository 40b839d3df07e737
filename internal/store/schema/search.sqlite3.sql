CREATE VIRTUAL TABLE search USING fts5 (words, tokenize = 'porter ascii', detail = none, columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

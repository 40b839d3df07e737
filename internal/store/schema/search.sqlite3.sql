-- Erasing a word looks in each segment of its index, so each kind of thing has its own.
-- Each commit adds a segment; merging eight at once rewrites each word less often.
CREATE VIRTUAL TABLE search_posts USING fts5 (words, tokenize = 'porter ascii', detail = none, columnsize = 0);
INSERT INTO search_posts (search_posts, rank) VALUES ('secure-delete', 1), ('automerge', 8);

CREATE VIRTUAL TABLE search_documents USING fts5 (words, tokenize = 'porter ascii', detail = none, columnsize = 0);
INSERT INTO search_documents (search_documents, rank) VALUES ('secure-delete', 1), ('automerge', 8);

CREATE VIRTUAL TABLE search_tasks USING fts5 (words, tokenize = 'porter ascii', detail = none, columnsize = 0);
INSERT INTO search_tasks (search_tasks, rank) VALUES ('secure-delete', 1), ('automerge', 8);

-- Stems English but keeps its stop words, as SQLite's index does.
CREATE TEXT SEARCH DICTIONARY rota (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION rota (COPY = simple);
ALTER TEXT SEARCH CONFIGURATION rota ALTER MAPPING FOR asciiword WITH rota;

CREATE TABLE search_posts (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
CREATE INDEX search_posts_by_words ON search_posts USING gin (words);
CREATE TABLE search_documents (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
CREATE INDEX search_documents_by_words ON search_documents USING gin (words);
CREATE TABLE search_tasks (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
CREATE INDEX search_tasks_by_words ON search_tasks USING gin (words);

-- Stems English but keeps its stop words, as SQLite's index does.
CREATE TEXT SEARCH DICTIONARY rota (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION rota (COPY = simple);
ALTER TEXT SEARCH CONFIGURATION rota ALTER MAPPING FOR asciiword WITH rota;

CREATE TABLE search (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
CREATE INDEX search_by_words ON search USING gin (words);

-- Format 1. `sources`, `threads`, `holdings` and `posts` are the record; the rest derives from it.

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    location TEXT NOT NULL UNIQUE,
    live INTEGER NOT NULL,
    read TEXT,
    cursor TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE threads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tracker TEXT NOT NULL COLLATE NOCASE,
    key TEXT NOT NULL COLLATE NOCASE,
    digest TEXT NOT NULL,
    newest TEXT,
    fields TEXT NOT NULL
);
CREATE INDEX threads_by_key ON threads (key);
CREATE INDEX threads_by_date ON threads (newest);

CREATE TABLE holdings (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    PRIMARY KEY (source, thread)
) WITHOUT ROWID;
CREATE INDEX holdings_by_thread ON holdings (thread);

CREATE TABLE posts (
    id INTEGER PRIMARY KEY,
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    position INTEGER NOT NULL,
    bot INTEGER NOT NULL,
    title TEXT NOT NULL, -- the thread's, on its first post alone
    fields TEXT NOT NULL,
    text TEXT NOT NULL,
    raw TEXT NOT NULL
);
CREATE INDEX posts_by_thread ON posts (thread, position, bot);

CREATE TABLE links (
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL COLLATE NOCASE
);
CREATE INDEX links_by_thread ON links (thread);
CREATE INDEX links_by_key ON links (key);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    position INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    digest TEXT NOT NULL
);
CREATE INDEX passages_by_thread ON passages (thread);
CREATE INDEX passages_by_digest ON passages (digest);

-- Keyed by the text embedded, so that a new comment costs only its own vectors.
CREATE TABLE vectors (
    digest TEXT NOT NULL,
    embedder TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (digest, embedder)
);

CREATE TABLE mined (
    thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    digest TEXT NOT NULL,
    miner TEXT NOT NULL,
    rationale TEXT NOT NULL
);

-- Exact words, code and logs included.
CREATE VIRTUAL TABLE post_words USING fts5 (title, text, content = posts, content_rowid = id);
CREATE TRIGGER post_added AFTER INSERT ON posts BEGIN
    INSERT INTO post_words (rowid, title, text) VALUES (new.id, new.title, new.text);
END;
CREATE TRIGGER post_removed AFTER DELETE ON posts BEGIN
    INSERT INTO post_words (post_words, rowid, title, text)
    VALUES ('delete', old.id, old.title, old.text);
END;

-- Stemmed prose. `parts` holds the words inside identifiers.
CREATE VIRTUAL TABLE passage_words USING fts5 (title, text, parts, tokenize = porter);
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    DELETE FROM passage_words WHERE rowid = old.id;
END;
CREATE VIRTUAL TABLE thread_words USING fts5 (title, text, parts, tokenize = porter);
CREATE TRIGGER thread_removed AFTER DELETE ON threads BEGIN
    DELETE FROM thread_words WHERE rowid = old.id;
END;

-- Format 6. The answers that visitors were shown, and what people have corrected.

-- A conversation is the answers that have one `visitor` and one `conversation`.
CREATE TABLE answers (
    id TEXT PRIMARY KEY,
    visitor TEXT NOT NULL, -- a digest, since a visitor's name may be a browser's secret
    conversation TEXT NOT NULL,
    asked TEXT NOT NULL,
    question TEXT NOT NULL,
    turn TEXT NOT NULL, -- as JSON, what a follow-up to this answer needs
    bodies TEXT NOT NULL, -- the digests of the raw bodies that it quotes
    answer TEXT NOT NULL
);
CREATE INDEX answers_by_conversation ON answers (visitor, conversation, asked);

-- The threads that an answer draws on. A row outlives its thread, which shows that it has gone.
CREATE TABLE answer_threads (
    answer TEXT NOT NULL REFERENCES answers ON DELETE CASCADE,
    thread INTEGER NOT NULL,
    edition TEXT NOT NULL,
    PRIMARY KEY (answer, thread)
) WITHOUT ROWID;

-- A correction names threads by key, so it holds again if they are removed and added again.
CREATE TABLE corrections (
    id TEXT PRIMARY KEY,
    question TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    date TEXT NOT NULL,
    tracker TEXT,
    thread TEXT,
    newer_tracker TEXT,
    newer TEXT,
    -- The sentence that is the reason: its post's id, and a digest of its words.
    post TEXT,
    fingerprint TEXT,
    -- Its words and a digest of its post's raw body, for as long as the store holds it.
    sentence TEXT,
    body TEXT,
    edition TEXT -- of the thread, when the sentence was last looked for
);

CREATE TABLE question_vectors (
    correction TEXT PRIMARY KEY REFERENCES corrections ON DELETE CASCADE,
    embedder TEXT NOT NULL,
    vector BLOB NOT NULL
);

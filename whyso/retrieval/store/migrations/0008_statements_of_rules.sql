-- The sentences that may state a rule. Both tables derive from `posts`, and hold no words. A thread
-- that changes has its posts written afresh, so its rows here go, and it is looked through again.

CREATE TABLE statements (
    post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    chance REAL NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX statements_by_post ON statements (post);

-- The first post of each thread that has been looked through, and the weights that did it.
CREATE TABLE sifted (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    post INTEGER NOT NULL UNIQUE REFERENCES posts ON DELETE CASCADE,
    version TEXT NOT NULL
);

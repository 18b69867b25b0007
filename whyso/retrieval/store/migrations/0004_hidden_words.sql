-- The index of exact words gains those that its tokenizer cannot see, such as the words of a
-- Japanese sentence. They are filled in when the threads are converted again.

ALTER TABLE posts ADD COLUMN hidden_words TEXT NOT NULL DEFAULT '';

DROP TRIGGER post_added;
DROP TRIGGER post_removed;
DROP TABLE post_words;

CREATE VIRTUAL TABLE post_words USING fts5 (
    title, text, hidden_words, content = posts, content_rowid = id
);
CREATE TRIGGER post_added AFTER INSERT ON posts BEGIN
    INSERT INTO post_words (rowid, title, text, hidden_words)
    VALUES (new.id, new.title, new.text, new.hidden_words);
END;
CREATE TRIGGER post_removed AFTER DELETE ON posts BEGIN
    INSERT INTO post_words (post_words, rowid, title, text, hidden_words)
    VALUES ('delete', old.id, old.title, old.text, old.hidden_words);
END;
INSERT INTO post_words (post_words) VALUES ('rebuild');

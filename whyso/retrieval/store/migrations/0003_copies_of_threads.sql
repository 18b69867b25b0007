-- Format 3. Each source owns its copy of a thread, and `threads` and `posts` show them put together.

-- The source's copy as JSON. It is NULL when it is the same as the thread that is shown.
ALTER TABLE holdings ADD COLUMN copy TEXT;
-- The digest of the copy as it was last read. It is NULL for a copy from before this format.
ALTER TABLE holdings ADD COLUMN digest TEXT;
-- Among a thread's copies, the one that changed last has the highest turn.
ALTER TABLE holdings ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;

ALTER TABLE threads ADD COLUMN tracker_id TEXT;
CREATE INDEX threads_by_tracker_id ON threads (tracker_id) WHERE tracker_id IS NOT NULL;
-- The version of whyso's conversion that made the thread's text and its keyword index.
ALTER TABLE threads ADD COLUMN conversion INTEGER NOT NULL DEFAULT 1;
CREATE INDEX threads_by_conversion ON threads (conversion);

CREATE TABLE former_keys (
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    key TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (thread, key)
) WITHOUT ROWID;
CREATE INDEX former_keys_by_key ON former_keys (key);

-- Threads that a sync must not bring back: the user removed them, or a source says that they are
-- restricted. `name` is a digest of the key, so that nothing of the thread stays in the file.
CREATE TABLE exclusions (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    tracker TEXT NOT NULL COLLATE NOCASE,
    name TEXT NOT NULL,
    restricted_as_of TEXT -- NULL if the user removed the thread
);
CREATE INDEX exclusions_by_name ON exclusions (name);

-- A link in a question. It holds that one thread, and is neither listed nor synced.
ALTER TABLE sources ADD COLUMN incidental INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN unfinished INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN lacks_comments INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET unfinished = read IS NULL;
-- Format 1 did not note this, but it shows in a source whose issues have not one comment.
UPDATE sources SET lacks_comments = 1 WHERE NOT live AND NOT EXISTS (
    SELECT 1 FROM holdings JOIN posts USING (thread) JOIN threads ON threads.id = thread
    WHERE source = sources.id AND (position > 0 OR CASE WHEN json_valid(threads.fields)
        THEN threads.fields ->> 'kind' NOT IN ('issue', 'pull') END)
);

-- Work that is still to be done, so that the next run does it if this one is killed.
CREATE TABLE chores (name TEXT PRIMARY KEY) WITHOUT ROWID;

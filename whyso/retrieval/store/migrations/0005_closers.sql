-- Who merged a thread, or closed one that someone else had opened. It derives from `threads`.
CREATE TABLE closers (
    thread INTEGER PRIMARY KEY REFERENCES threads ON DELETE CASCADE,
    project TEXT NOT NULL,
    person TEXT NOT NULL
);
CREATE INDEX closers_by_person ON closers (project, person);

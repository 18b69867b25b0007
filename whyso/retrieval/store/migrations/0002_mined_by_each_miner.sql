-- Format 2. Each miner keeps its own result for a thread, since some results are paid for.

CREATE TABLE mined_by_each (
    thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE,
    digest TEXT NOT NULL,
    miner TEXT NOT NULL,
    rationale TEXT NOT NULL,
    PRIMARY KEY (thread, miner)
);
INSERT INTO mined_by_each SELECT * FROM mined;
DROP TABLE mined;
ALTER TABLE mined_by_each RENAME TO mined;

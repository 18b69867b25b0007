"""The steps that build a store. Step N takes it from format N - 1 to format N.

A new store runs them all, and an old one runs those that it lacks, so both end the same. A step
that has been released is never edited. To change the store, add a file with the next number:

- `NNNN_what_it_does.sql` holds SQL statements.
- `NNNN_what_it_does.py` defines `migrate(connection: sqlite3.Connection) -> None`. It writes its
  own SQL, because `Store` knows only the newest format.

All steps share one transaction, so a step may not begin, commit or call `executescript`. Foreign
keys are off meanwhile, so that a table can be dropped and made again without emptying the tables
that refer to it. A step that deletes rows must therefore delete the rows that refer to them too.
"""

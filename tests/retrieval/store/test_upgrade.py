"""Upgrading the kept store of format 1, with migrations that these tests add to the real ones."""

import gzip
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from helpers import Listener, jira_issue, saved

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.retrieval.importing import Importer
from whyso.retrieval.removing import remove_source, remove_thread
from whyso.retrieval.store import Store, backups, upgrade

FORMAT_1 = Path(__file__).with_name("format-1.sqlite.gz")

ADD_NOTES = """
-- A semicolon in a comment; in a string; or in a trigger ends no statement.
CREATE TABLE notes (thread INTEGER REFERENCES threads ON DELETE CASCADE, text TEXT);
CREATE TRIGGER note_thread AFTER INSERT ON threads BEGIN
    INSERT INTO notes (thread, text) VALUES (new.id, 'new; unread');
END; INSERT INTO notes SELECT id, 'old; read' FROM threads
-- The last statement needs no semicolon."""

EDIT_POSTS = """
def migrate(connection):
    for id, raw in connection.execute("SELECT id, raw FROM posts").fetchall():
        connection.execute("UPDATE posts SET raw = ? WHERE id = ?", ["Edited. " + raw, id])
"""

OPEN_IN_ANOTHER_PROCESS = """
import sys
from pathlib import Path
from whyso.retrieval.store import Store, upgrade

upgrade.MIGRATIONS = Path(sys.argv[2])
print("opening", flush=True)
print(len(Store(Path(sys.argv[1])).ids()))
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "whyso.sqlite").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    return tmp_path / "home"


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    folder = shutil.copytree(upgrade.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(upgrade, "MIGRATIONS", folder)

    def add(suffix, text):
        return saved(folder / f"{len(upgrade.migrations()) + 1:04}_test{suffix}", text)

    return add


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return upgrade.format_of(connection), list(connection.iterdump())


def schema(store):
    tables = store.db.rows("SELECT type, name, sql FROM sqlite_schema ORDER BY name")
    return store.db.value("PRAGMA user_version"), tables


def copies(home):
    return sorted(file.name for file in home.glob("*.backup*"))


def opening(home):
    command = [sys.executable, "-c", OPEN_IN_ANOTHER_PROCESS, home, upgrade.MIGRATIONS]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_the_migrations_are_numbered_from_one_without_a_gap_or_a_repeat():
    files = sorted(file.name for file in upgrade.MIGRATIONS.glob("[!_.]*"))
    assert [file.name for file in upgrade.migrations()] == files
    assert [int(name[:4]) for name in files] == list(range(1, len(files) + 1))


def test_a_released_store_ends_with_the_schema_of_a_new_one(home, tmp_path):
    """This fails if a released migration is edited."""
    assert schema(Store(home)) == schema(Store(tmp_path / "new"))


def test_sql_and_python_migrations_run_in_order_on_old_and_new_stores(
    home, tmp_path, add_migration
):
    add_migration(".sql", ADD_NOTES)
    add_migration(".py", EDIT_POSTS)
    add_migration(".sql", "ALTER TABLE notes ADD COLUMN author TEXT;")
    old, new = Store(home), Store(tmp_path / "new")
    assert schema(old) == schema(new) and schema(old)[0] == len(upgrade.migrations())
    assert old.db.rows("SELECT text, author FROM notes") == [("old; read", None)] * 12
    assert old.thread(1).posts[0].raw.startswith("Edited.")
    assert copies(tmp_path / "new") == []


def test_a_table_can_be_made_again_without_emptying_those_that_refer_to_it(home, add_migration):
    add_migration(
        ".sql", "CREATE TABLE kinds (id INTEGER PRIMARY KEY); INSERT INTO kinds VALUES (1)"
    )
    add_migration(".sql", "CREATE TABLE uses (kind REFERENCES kinds ON DELETE CASCADE)")
    add_migration(
        ".sql",
        """INSERT INTO uses VALUES (1);
        CREATE TABLE wider (id INTEGER PRIMARY KEY, name TEXT);
        INSERT INTO wider SELECT id, '' FROM kinds;
        DROP TABLE kinds;
        ALTER TABLE wider RENAME TO kinds;""",
    )
    db = Store(home).db
    assert db.column("SELECT kind FROM uses") == [1]
    db.rows("DELETE FROM kinds")
    assert db.column("SELECT kind FROM uses") == []


def test_the_old_store_is_copied_once_for_its_owner_alone_and_the_user_is_told(home, add_migration):
    add_migration(".py", EDIT_POSTS)
    listener, copy = Listener(), home / "whyso.sqlite.format-1.backup"
    with closing(sqlite3.connect(home / "whyso.sqlite", isolation_level=None)) as older_whyso:
        # While it stays open, what it writes is in the write-ahead log and not in the main file.
        older_whyso.execute("PRAGMA journal_mode = WAL")
        older_whyso.execute("UPDATE sources SET name = 'renamed'")
        before = dump(home / "whyso.sqlite")
        for _ in range(2):
            Store(home, listener).ids()
    assert copies(home) == [copy.name] and dump(copy) == before
    assert len(listener.said) == 1 and str(copy) in listener.said[0]
    assert os.name == "nt" or stat.S_IMODE(copy.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".sql", "DELETE FROM posts; SELECT nothing_such;", "no such column"),
        (".sql", "DELETE FROM posts; SELECT 'unfinished", "unrecognized token"),
        (".sql", "DELETE FROM posts; COMMIT;", "not authorized"),
        (".sql", "DELETE FROM threads;", "missing row of threads"),
        (".py", "def migrate(db): db.executescript('DELETE FROM posts')", "not authorized"),
        (".py", "def migrate(db): raise ValueError('an odd\\npost')", "an odd post"),
    ],
)
def test_a_failure_undoes_the_migrations_before_it_too(home, add_migration, suffix, text, cause):
    before = dump(home / "whyso.sqlite")
    add_migration(".sql", ADD_NOTES)
    failing, store = add_migration(suffix, text), Store(home)
    with pytest.raises(StoreError, match=f"is as it was: .*{cause}"):
        store.ids()
    assert (dump(home / "whyso.sqlite"), copies(home)) == (before, [])
    failing.unlink()
    assert len(store.ids()) == 12


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_kill_part_way_changes_nothing_and_the_next_run_upgrades(home, add_migration):
    before = dump(home / "whyso.sqlite")
    # With so small a cache, the changes reach the disk before the kill.
    add_migration(".sql", "PRAGMA cache_size = 1;" + ADD_NOTES)
    add_migration(".py", EDIT_POSTS)
    fatal = add_migration(".py", "import os\ndef migrate(_): os.kill(os.getpid(), 9)")
    with opening(home) as process:
        assert process.wait() == -signal.SIGKILL
    assert dump(home / "whyso.sqlite") == before
    fatal.unlink()
    copy = saved(home / "whyso.sqlite.format-1.backup", "as if the kill had cut the copy short")
    assert Store(home).db.value("SELECT count(*) FROM notes") == 12
    assert dump(copy) == before


def test_two_processes_that_open_an_old_store_at_once_both_get_in(home, add_migration):
    before = dump(home / "whyso.sqlite")
    add_migration(".sql", ADD_NOTES)
    add_migration(".py", "def migrate(_): print('migrating', flush=True); input()")
    with opening(home) as first:
        assert [first.stdout.readline(), first.stdout.readline()] == ["opening\n", "migrating\n"]
        with opening(home) as second:
            assert second.stdout.readline() == "opening\n"
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(0.3)
            assert first.communicate("go on\n")[0] == second.communicate()[0] == "12\n"
    assert dump(home / "whyso.sqlite.format-1.backup") == before


@pytest.mark.parametrize("full", ["whyso.sqlite", "whyso.sqlite.format-1.backup"])
def test_a_full_disk_is_one_line_and_changes_nothing(cli, home, add_migration, monkeypatch, full):
    before, connect = dump(home / "whyso.sqlite"), sqlite3.connect
    add_migration(".sql", "CREATE TABLE large AS SELECT zeroblob(1000000)")

    def connect_with_no_room(file, **options):
        connection = connect(file, **options)
        if file.name == full:
            connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_with_no_room)
        ran = cli("status")
    [failure] = [line for line in ran.err.splitlines() if not line.startswith("Upgrading")]
    assert ran.code == 1 and "is as it was: database or disk is full" in failure
    assert (dump(home / "whyso.sqlite"), copies(home)) == (before, [])
    again = cli("status")
    assert again.code == 0 and "format-1.backup" in again.err


def test_a_store_that_a_newer_whyso_upgraded_is_refused_untouched(home, add_migration):
    running = Store(home)
    running.ids()
    newer = add_migration(".sql", ADD_NOTES)
    Store(home).ids()
    newer.unlink()
    for copy in copies(home):
        os.utime(home / copy, (0, 0))
    before = dump(home / "whyso.sqlite"), copies(home)
    for store in (running, Store(home)):
        with pytest.raises(StoreError, match="newer whyso"):
            remove_thread(store, 1)
    assert (dump(home / "whyso.sqlite"), copies(home)) == before


@pytest.mark.parametrize(
    "remove",
    [
        lambda store: remove_thread(store, 1),
        lambda store: remove_source(store, store.sources.listed()[0], Reporter()),
        lambda store: (store.copies.release(1, [1]), store.scrub()),
    ],
    ids=["a thread", "a source", "a full sync"],
)
def test_the_copy_goes_when_anything_is_removed(home, tmp_path, add_migration, remove):
    add_migration(".sql", ADD_NOTES)
    listener = Listener()
    store = Store(home, listener)
    Importer(store, Reporter()).add(saved(tmp_path / "more.json", jira_issue()))
    assert copies(home) != []
    remove(store)
    assert copies(home) == [] and listener.said[-1].startswith("Deleted")


@pytest.mark.parametrize(("days_left", "kept"), [(1, True), (-1, False)])
def test_the_copy_goes_when_it_is_old(home, add_migration, days_left, kept):
    add_migration(".sql", ADD_NOTES)
    Store(home).ids()
    copy = home / "whyso.sqlite.format-1.backup"
    made = time.time() - (backups.DAYS_KEPT - days_left) * 24 * 3600
    os.utime(copy, (made, made))
    Store(home).ids()
    assert copy.exists() == kept

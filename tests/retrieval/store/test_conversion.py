"""What becomes of a store that the first release of whyso wrote."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import Listener, jira_issue, saved
from released_exports import write_exports

from whyso import Whyso
from whyso.retrieval.store import Store, conversion
from whyso.settings import EMBEDDER

RELEASED = Path(__file__).with_name("released.sqlite.gz")


@pytest.fixture(autouse=True)
def released(tmp_path):
    """The store, with its sources' files where it says that they are."""
    file = tmp_path / "home" / "whyso.sqlite"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    write_exports(tmp_path)
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute("UPDATE sources SET location = ? || '/' || location", [str(tmp_path.resolve())])
    return file


def keys(store, ids):
    return {store.heading(id).key for id in ids}


def test_it_gets_todays_conversion_and_keeps_what_did_not_change(store, tmp_path):
    for file in tmp_path.glob("*.*"):
        file.unlink()
    whyso = Whyso()
    assert [whyso.search(word).total for word in ("kiosks", "AVIF", "Globex")] == [1, 1, 1]
    assert store.heading(store.find_one("EX-2")).ending == "done"
    assert {"EX-1", "EX-3"} <= keys(store, store.db.column("SELECT thread FROM mined"))
    waiting = {id for id, _ in store.unembedded(EMBEDDER)}
    passages = store.db.rows("SELECT id, thread FROM passages")
    changed = keys(store, (thread for id, thread in passages if id in waiting))
    assert "EX-2" in changed and changed.isdisjoint({"EX-1", "EX-3", "EX-9"})
    assert store.sources.lacking_comments() == ["plain", "titles"]


def test_the_changed_passages_are_embedded_before_the_first_question(store, monkeypatch):
    whyso, waiting, embedded = Whyso(), len(store.unembedded(EMBEDDER)), []

    def embed(texts):
        embedded.append(len(texts))
        return np.zeros((len(texts), 384), dtype=np.float32)

    monkeypatch.setattr(whyso._search.embedder, "embed", embed)
    assert "partly_indexed" not in {notice.code for notice in whyso.history("zebras").warnings}
    assert (embedded[0], whyso.status().unembedded) == (waiting, 0)


def test_an_interrupted_conversion_goes_on_where_it_stopped(released, monkeypatch):
    class Interrupter(Listener):
        def step(self, task, done, total):
            if done:
                raise KeyboardInterrupt

    monkeypatch.setattr(conversion, "_THREADS_A_COMMIT", 2)
    with pytest.raises(KeyboardInterrupt):
        Store(released.parent, Interrupter()).ids()
    listener = Listener()
    assert Whyso(reporter=listener).search("kiosks").total == 1
    assert listener.steps[-1][1:] == (4, 4)


def test_a_damaged_thread_does_not_stop_the_conversion(released):
    with closing(sqlite3.connect(released, isolation_level=None)) as db:
        db.execute("UPDATE threads SET fields = '{' WHERE key = 'EX-1'")
    assert Whyso().search("kiosks").total == 1


def test_a_sync_finds_the_threads_that_it_holds(store):
    whyso = Whyso()
    for source in whyso.status().source_list:
        assert whyso.sync(source.name, embed=False).added == 0
    assert len(store.ids()) == 6


def test_a_deleted_comment_goes_from_it_and_from_its_backup(tmp_path, released):
    kept = ["Let us cap it, because memory is scarce."]
    newer = saved(tmp_path / "newer.json", jira_issue("EX-1", kept, updated="2025-01-01T00:00:00Z"))
    Whyso().add(newer, embed=False)
    assert not any(b"leek" in file.read_bytes() for file in released.parent.iterdir())


def test_the_user_is_told_of_restricted_comments_that_cannot_be_told_apart():
    listener = Listener()
    whyso = Whyso(reporter=listener)
    whyso.remove("internal")
    assert "`whyso sync --full tracker`" in listener.said[-1]
    whyso.sync("tracker", full=True, embed=False)
    assert whyso.search("Globex").total == 0

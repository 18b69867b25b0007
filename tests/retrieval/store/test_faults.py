"""What can go wrong with a store or a download, and that nothing is lost by it."""

import gzip
import json
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import DEMO, POLLING, jira_issue, saved, serving

from whyso import Settings, Whyso
from whyso.agents.mining import Mining
from whyso.miner.card import SHIPPED
from whyso.models.encoders import Embedder
from whyso.records import Rationale
from whyso.retrieval import approximate_index, importing, vectors
from whyso.retrieval.store.database import Database
from whyso.settings import PINNED_REVISIONS

FORMAT_1 = Path(__file__).with_name("format-1.sqlite.gz")
REDIS = "Why isn't the queue kept in Redis?"


def issues(*comments):
    return [jira_issue(f"EX-{n}", [f"Let us cap it at {n} MB.", *comments]) for n in range(4)]


def contents(home):
    with closing(sqlite3.connect(home / "whyso.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [
            db.execute(sql).fetchall()
            for sql in (
                "SELECT key, digest, fields FROM threads ORDER BY key",
                "SELECT thread, position, raw FROM posts ORDER BY 1, 2",
                "SELECT title, text FROM passage_words ORDER BY 1, 2",
                "SELECT digest FROM passages JOIN vectors USING (digest) ORDER BY 1",
                "SELECT thread, rationale FROM mined ORDER BY 1",
                "SELECT name, read IS NULL, thread FROM sources JOIN holdings ON source = id",
            )
        ]


def perform(whyso, command, file):
    if command == "add":
        whyso.add(file)
    elif command == "sync":
        whyso.sync(str(file), full=True)
        whyso.embed()
    else:
        whyso.mine()


def counting(statements, kill_at=None):
    """`Database.rows`, which kills its process just after the statement of that number."""
    rows = Database.rows

    def counted(*arguments):
        found = rows(*arguments)
        statements.append(arguments[1])
        if len(statements) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return found

    return counted


def work_in_small_steps(patch):
    """Commits come often, and the models are stand-ins, since each process would load its own."""
    patch.setattr(importing, "_THREADS_A_COMMIT", 2)
    patch.setattr(vectors, "_PASSAGES_A_COMMIT", 2)
    patch.setattr(Embedder, "embed", lambda _, texts: np.eye(384)[list(map(len, texts))])
    patch.setattr(Mining, "mine", lambda _, thread: Rationale(problem=thread.sentences()))


def perform_until_killed(home, command, file, statement):
    work_in_small_steps(pytest.MonkeyPatch())
    Database.rows = counting([], statement)
    perform(Whyso(Settings(home=home)), command, file)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL and a fork server")
@pytest.mark.parametrize("command", ["add", "sync", "mine"])
def test_a_killed_run_ends_where_a_clean_one_does_when_run_again(command, tmp_path, monkeypatch):
    work_in_small_steps(monkeypatch)
    file, before, clean = saved(tmp_path / "t.json", issues()), tmp_path / "0", tmp_path / "clean"
    before.mkdir()
    if command != "add":
        Whyso(Settings(home=before)).add(file)
        saved(file, issues("No, a cap would evict the hot entries.")[1:])
    statements, first = [], Whyso(Settings(home=shutil.copytree(before, clean)))
    with monkeypatch.context() as patch:
        patch.setattr(Database, "rows", counting(statements))
        perform(first, command, file)
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "whyso.api", "whyso.retrieval.search"])
    for moment in random.Random(0).sample(range(1, len(statements)), 10):
        home = shutil.copytree(before, tmp_path / str(moment))
        child = processes.Process(target=perform_until_killed, args=(home, command, file, moment))
        child.start()
        child.join()
        assert child.exitcode == -signal.SIGKILL
        again = Whyso(Settings(home=home))
        assert again.status().threads <= 4
        perform(again, command, file)
        assert contents(home) == contents(clean)


def test_a_full_disk_is_one_line_and_loses_nothing(cli, demo_home, tmp_path, monkeypatch):
    file, before = saved(tmp_path / "t.json", issues("word " * 2000)), contents(demo_home)
    opened = Database._open

    def with_no_room(db):
        connection = opened(db)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(Database, "_open", with_no_room)
        code, _, err = cli("add", file)
    assert (code, len(err.splitlines())) == (1, 1) and "disk is full" in err
    assert contents(demo_home) == before
    assert cli("add", file, "--json").objects()[0]["added"] == 4


@pytest.mark.parametrize("damage", ["deleted", "cut", "flipped", "foreign", "unwritable"])
def test_a_damaged_index_changes_no_answer(damage, demo, demo_home, tmp_path, monkeypatch):
    monkeypatch.setattr(approximate_index, "_WORTH_SAVING", 1)
    monkeypatch.setattr(vectors, "_COMPARED_EXACTLY", 5)
    question = demo._search.embedder.embed([REDIS])[0]

    def nearest():
        return Whyso()._search.index.nearest(question, 3)

    expected, index = nearest(), demo_home / "index.npz"
    whole = index.read_bytes()
    index.unlink()
    if damage == "cut":
        index.write_bytes(whole[: len(whole) // 2])
    elif damage == "flipped":
        index.write_bytes(whole[:1000] + bytes(1000) + whole[2000:])
    elif damage == "foreign":
        Whyso(Settings(home=tmp_path / "other")).add(saved(tmp_path / "t.json", issues()))
        shutil.copy(tmp_path / "other" / "index.npz", index)
    elif damage == "unwritable":
        index.mkdir()
    assert nearest() == expected and len(expected) == 3
    assert [file.name for file in demo_home.glob("index*")] == ["index.npz"]


def test_adding_one_thread_does_not_rewrite_the_index(tmp_path, monkeypatch):
    monkeypatch.setattr(approximate_index, "_WORTH_SAVING", 20)
    Whyso().add(DEMO)
    before = (tmp_path / "home" / "index.npz").read_bytes()
    whyso = Whyso()
    whyso.add(saved(tmp_path / "t.json", jira_issue()))
    [passage] = whyso._search.index.nearest(whyso._search.embedder.embed(["unbounded cache"])[0], 1)
    assert passage == whyso._store.db.value("SELECT max(id) FROM passages")
    assert (tmp_path / "home" / "index.npz").read_bytes() == before


def test_a_damaged_store_is_one_line_and_is_left_as_it_is(cli, tmp_path):
    file = saved(tmp_path / "home" / "whyso.sqlite", "not a database " * 100)
    code, _, err = cli("add", DEMO)
    assert (code, len(err.splitlines())) == (1, 1) and "not a database" in err
    assert file.read_text() == "not a database " * 100


def test_two_writers_at_once_both_get_in(tmp_path):
    files = [
        saved(tmp_path / f"{name}.json", [jira_issue(f"{name}-{n}") for n in range(120)])
        for name in "AB"
    ]
    adding = [subprocess.Popen([sys.executable, "-m", "whyso", "add", file]) for file in files]
    assert [process.wait() for process in adding] == [0, 0]
    status = Whyso().status()
    assert (status.threads, status.sources, status.unembedded) == (240, 2, 0)


def test_questions_are_answered_during_a_sync(demo_home, tmp_path):
    tracker = json.loads(DEMO.read_text(encoding="utf-8"))
    reader, writer, file = Whyso(), Whyso(), tmp_path / "newer.json"

    def keep_changing():
        for turn in range(15):
            for issue in tracker["issues"]:
                issue["posts"].append({"text": f"+{turn}"})
            writer.add(saved(file, tracker))

    with ThreadPoolExecutor() as pool:
        reader.ask(REDIS, quick=True)
        syncing, keys = pool.submit(keep_changing), set()
        while not syncing.done():
            keys.add(reader.ask(REDIS, quick=True).threads[0].key)
        syncing.result()
    assert keys == {"PARCEL-3"}


def test_a_thread_that_changes_while_it_is_mined_is_answered_as_it_was_read(demo_home, store):
    store.db.rows("DELETE FROM mined")
    whyso = Whyso()
    mine = whyso._mining.mine

    def mine_during_a_sync(thread):
        store.db.rows("UPDATE threads SET digest = 'newer'")
        return mine(thread)

    whyso._mining.mine = mine_during_a_sync
    assert whyso.ask(REDIS, quick=True).solutions() and whyso.status().mined == 0


def run_against(hub, *arguments, **variables):
    command = [sys.executable, "-m", "whyso", *map(str, arguments)]
    own = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    environment = own | {"HF_ENDPOINT": hub, **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_with_the_models_cached_nothing_is_asked_of_the_hub(demo_home, store):
    store.db.rows("DELETE FROM mined")
    asked = []
    with serving(lambda request: asked.append(request.path) or (503, {}, "")) as hub:
        ran = run_against(hub, "ask", "--quick", POLLING)
    assert (ran.returncode, asked) == (0, []) and "PARCEL-1" in ran.stdout


def test_a_download_cut_short_keeps_the_threads_and_is_not_taken_for_whole(cli, tmp_path):
    model = tmp_path / "hub" / f"models--{Embedder.name.replace('/', '--')}"
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        saved(model / "snapshots" / PINNED_REVISIONS[Embedder.name] / name, "{}")
    saved(model / "blobs" / "abc.incomplete", "half of the weights")
    with serving(lambda _: (404, {}, "")) as hub:
        folders = {"HF_HUB_CACHE": str(tmp_path / "hub"), "WHYSO_CACHE": str(tmp_path / "cache")}
        ran = run_against(hub, "add", DEMO, **folders)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (3, 1)
    assert "could not be downloaded" in ran.stderr
    assert cli("sync").code == 0
    assert (Whyso().status().threads, Whyso().status().unembedded) == (12, 0)


def test_another_embedders_vectors_are_noticed_and_replaced(cli, demo_home, store):
    store.db.rows("UPDATE vectors SET embedder = 'an older one', vector = x'0000'")
    [answer] = cli("ask", "--quick", "--json", POLLING).objects()
    assert [warning["code"] for warning in answer["warnings"]] == ["partly_indexed"]
    assert cli("sync").code == 0
    assert store.db.column("SELECT DISTINCT embedder FROM vectors") == [Embedder.name]
    assert Whyso().ask(POLLING, quick=True).warnings == ()


def test_a_changed_miner_is_noticed(demo_home, tmp_path):
    own = shutil.copytree(SHIPPED, tmp_path / "miner")
    assert Whyso(Settings(miner=own)).status().mined == 12
    card = json.loads((own / "miner.json").read_text())
    saved(own / "miner.json", card | {"thresholds": {"design": 1}})
    changed = Whyso(Settings(miner=own))
    assert (changed.status().mined, changed.show("PARCEL-1").solutions) == (0, ())


def test_a_store_of_format_1_opens_whole(demo, tmp_path):
    """The fixture is never made again: a later format must migrate it."""
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "whyso.sqlite").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    whyso = Whyso()
    status = whyso.status()
    assert (status.threads, status.posts, status.sources, status.unembedded) == (12, 52, 1, 0)
    for key in (f"PARCEL-{number}" for number in range(1, 13)):
        kept, fresh = (each._store.thread(each._store.find_one(key)) for each in (whyso, demo))
        assert (kept.posts, kept.links, kept.ending) == (fresh.posts, fresh.links, fresh.ending)
    assert whyso.search("idempotency").total == demo.search("idempotency").total > 0
    assert whyso.ask(REDIS, quick=True).threads[0].key == "PARCEL-3"
    mined = whyso.status().mined
    assert whyso.show("PARCEL-5").solutions and whyso.status().mined == mined + 1

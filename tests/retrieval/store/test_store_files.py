"""The store's files: who may read them, what a copy holds, and what damage does."""

import gzip
import os
import shutil
import stat
from pathlib import Path

import pytest
from helpers import jira_issue, saved

from whyso.errors import StoreError
from whyso.records import Rationale
from whyso.retrieval.store import Store


@pytest.fixture
def home(importer, tmp_path):
    importer.add(saved(tmp_path / "a.json", jira_issue(comments=["Let us cap it."])))
    return tmp_path / "home"


def copied(home, folder):
    folder.mkdir()
    shutil.copy(home / "whyso.sqlite", folder)
    return folder


@pytest.fixture
def read_only(monkeypatch):
    """Permissions do not bind the superuser, whom tests often run as."""
    access = os.access
    return lambda: monkeypatch.setattr(os, "access", lambda p, m: m != os.W_OK and access(p, m))


def test_the_one_file_is_the_store_even_if_it_was_never_closed(home, tmp_path):
    assert Store(copied(home, tmp_path / "backup")).find("EX-1")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
@pytest.mark.parametrize(("other", "mode"), [("config.toml", 0o700), ("notes.txt", 0o755)])
def test_the_store_is_for_its_owner_alone(home, other, mode):
    saved(home / other, "")
    home.chmod(0o755)
    for file in home.glob("whyso.*"):
        file.chmod(0o644)
    Store(home).ids()
    assert {stat.S_IMODE(file.stat().st_mode) for file in home.glob("whyso.*")} == {0o600}
    assert stat.S_IMODE(home.stat().st_mode) == mode


def test_a_read_only_store_is_read_and_left_alone(home, tmp_path, cli, monkeypatch, read_only):
    folder = copied(home, tmp_path / "read only?")
    monkeypatch.setenv("WHYSO_HOME", str(folder))
    read_only()
    assert cli("search", "cap", "--json").objects()[0]["total"] == 1
    store = Store(folder)
    store.keep_rationale(1, store.edition(1), "miner", Rationale())
    for command in (["add", tmp_path / "a.json"], ["remove", "a"], ["mine"]):
        ran = cli(*command)
        assert ran.code == 1 and "is read-only" in ran.err
    assert [file.name for file in folder.iterdir()] == ["whyso.sqlite"]


def test_an_old_store_that_is_read_only_says_what_to_do(tmp_path, read_only):
    old = gzip.decompress(Path(__file__).with_name("released.sqlite.gz").read_bytes())
    (tmp_path / "whyso.sqlite").write_bytes(old)
    read_only()
    with pytest.raises(StoreError, match="copy it to a folder that can be written"):
        Store(tmp_path).ids()


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        ("threads SET fields = '{\"key'", "search"),
        ("threads SET fields = '[]'", "search"),
        ("threads SET newest = x'ff'", "search"),
        ("posts SET fields = '{}'", "search"),
        ("posts SET raw = CAST(x'ff0a0a' AS TEXT)", "search"),
        ("sources SET cursor = 'cut'", "sync"),
    ],
)
@pytest.mark.usefixtures("no_embedding")
def test_a_damaged_cell_is_one_line_and_its_source_can_be_removed(
    home, store, cli, damage, command
):
    store.db.rows(f"UPDATE {damage}")
    ran = cli(command, "cap" if command == "search" else "a")
    assert ran.code == 1 and "damaged" in ran.err.splitlines()[0]
    assert cli("remove", "a").code == 0


def test_a_damaged_rationale_counts_as_not_mined(home, store):
    store.keep_rationale(1, store.edition(1), "miner", Rationale())
    store.db.rows("UPDATE mined SET rationale = '{'")
    assert store.rationale(1, "miner") is None

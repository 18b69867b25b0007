"""What the store lacks, and what `add` and the answers say of it."""

import os
import sys

import pytest
import typer
from helpers import jira_issue, saved, serving
from trackers import Jira

from whyso import Whyso
from whyso.errors import SourceError
from whyso.records import Thread
from whyso.retrieval.language import LanguageTally
from whyso.ui.cli import store as commands

TITLES = "Issue key,Summary\nEX-1,Title of EX-1\n"
NOT_RECORDED = "Why is the receipt printed in blue?"


def codes(result):
    return [warning.code for warning in result.warnings]


def test_a_source_without_comments_is_named_until_another_gives_them(tmp_path):
    whyso = Whyso()
    whyso.add(saved(tmp_path / "titles.csv", TITLES))
    answer = whyso.ask(NOT_RECORDED, quick=True)
    assert answer.status == "not_recorded"
    for result in (answer, whyso.history("receipts"), whyso.review("EX-1")):
        assert codes(result) == ["comments_missing"] and "titles" in result.warnings[0].text
    whyso.add(saved(tmp_path / "a.json", jira_issue()), embed=False)
    assert whyso.sync("a").unchanged == 1
    assert (whyso.status().unembedded, codes(whyso.history("receipts"))) == (0, [])


def test_a_later_sync_that_did_not_finish_is_named(importer, store):
    jira, is_down = Jira([jira_issue()], cloud=False), []
    with serving(lambda request: (404, {}, {}) if is_down else jira(request)) as site:
        importer.add(f"{site}/jira/browse/EX")
        is_down.append(True)
        with pytest.raises(SourceError):
            importer.add(f"{site}/jira/browse/EX")
        assert store.sources.unfinished() == ["EX"]
        is_down.clear()
        importer.add(f"{site}/jira/browse/EX")
    assert store.sources.unfinished() == []


@pytest.mark.usefixtures("no_embedding")
def test_a_link_in_a_question_is_no_source_until_it_is_added(store):
    whyso = Whyso()
    with serving(Jira([jira_issue()], cloud=False)) as site:
        whyso._on_demand.fetch_if_new(f"{site}/jira/browse/EX-1")
        assert (whyso.status().threads, whyso.status().source_list) == (1, ())
        whyso.add(f"{site}/jira/browse/EX-1")
    assert (whyso.status().threads, whyso.status().sources) == (1, 1)


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("The cache grows without bound.", False),
        ("Cache grows unbounded under heavy load, causing OOM errors on small hosts.", False),
        ("キャッシュが際限なく大きくなるため、上限を設けることにしました。", True),
        (
            "Der Zwischenspeicher wächst ohne Grenze, also setzen wir eine Obergrenze, weil sonst "
            "auf kleinen Rechnern bald kein Speicher mehr frei ist.",
            True,
        ),
    ],
)
def test_add_says_when_a_source_is_not_in_english(importer, tmp_path, text, warned):
    added = importer.add(saved(tmp_path / "a.json", jira_issue(summary="Cache", description=text)))
    assert codes(added) == ["not_english"] * warned


def test_a_thread_that_is_read_several_times_counts_once():
    tally, japanese = LanguageTally(), Thread(key="A-1", title="上限を設ける")
    for thread in (japanese, japanese, Thread(key="A-2", title="Bound the cache")):
        tally.count(thread)
    assert tally.notices("a") == []


@pytest.mark.parametrize("json", [False, True])
def test_add_finishes_when_nothing_reads_its_output(tmp_path, store, monkeypatch, json):
    files = [str(saved(tmp_path / f"{n}.json", jira_issue(f"EX-{n}"))) for n in range(3)]
    embedded = []
    monkeypatch.setattr(
        Whyso, "embed", lambda _, here=False: embedded.append(len(store.ids())) or ()
    )
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        with pytest.raises(typer.Exit) as ended:
            commands.add(files, json=json)
    assert (ended.value.exit_code, embedded) == (0, [3])

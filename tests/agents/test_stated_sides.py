"""A decision record's own gains and costs, with the real reader."""

import shutil

import pytest
from helpers import DEMO, printed_analysis
from scripted_reader import ScriptedReader, marks

from whyso.agents.stated_sides import stated_in
from whyso.api import Whyso
from whyso.settings import Settings

RECORDS = DEMO.parents[1] / "decisions"
RECORD = "0001-keep-the-queue-in-postgres"
SLOWER = "Bad, because throughput tops out at about 9,000 jobs a second."
FASTER = "Good, because it handles about 70,000 jobs a second."


@pytest.fixture(scope="module")
def whyso(demo, tmp_path_factory):
    home = shutil.copytree(demo.settings.home, tmp_path_factory.mktemp("records") / "home")
    whyso = Whyso(Settings(home=home))
    whyso.add(RECORDS)
    return whyso


def asked(whyso, question):
    *_, answer = whyso.stream(question, early=True, options=False)
    return answer


def costs(answer):
    return [claim.text for claim in answer.analysis.tradeoff if claim.side == "cost"]


def test_the_demo_prints_what_was_gained_and_paid(whyso):
    answer = asked(whyso, "Why was Postgres chosen?")
    gained, paid = " ".join(printed_analysis(answer.analysis, answer).split()).split("Paid")
    assert "same transaction" in gained and SLOWER in paid
    assert "70,000" not in gained + paid


def test_a_rivals_merit_is_a_cost_if_the_question_names_it(whyso, monkeypatch):
    reader = ScriptedReader([marks("PARCEL-3", "one more service"), marks(RECORD, "crash")], True)
    monkeypatch.setattr(whyso._extractor, "reader", reader)
    assert costs(asked(whyso, "Why not Redis?")) == [SLOWER, FASTER]


def test_a_record_on_another_matter_lends_no_cost(whyso):
    assert costs(asked(whyso, "Why was the payload limit raised to 256 KB?")) == []


def test_a_stated_cost_is_never_the_reason(whyso, monkeypatch):
    reader = ScriptedReader([marks(RECORD, "tops out", "70,000", "same transaction")], True)
    monkeypatch.setattr(whyso._extractor, "reader", reader)
    [reason] = asked(whyso, "Why was Postgres chosen?").reasons
    assert "same transaction" in reason.text


@pytest.mark.parametrize(
    "headings",
    [
        ("### Positive Consequences", "### Negative Consequences"),
        ("## Consequences\n\n### Pros", "### Cons"),
    ],
)
def test_headings_say_which_side_a_consequence_is_on(importer, store, tmp_path, headings):
    good, bad = headings
    (tmp_path / "0002-tabs.md").write_text(
        "# Tabs\n\nStatus: accepted\n\n## Context\n\nFiles differ.\n\n## Decision\n\nWe use tabs."
        f"\n\n{good}\n\n* Files are smaller.\n\n{bad}\n\n* Diffs look wider.\n"
    )
    importer.add(tmp_path / "0002-tabs.md")
    stated = stated_in(store.thread(store.find_one("0002-tabs")), "Why tabs?")
    assert [(each.argument.quotes[0].text, each.side) for each in stated] == [
        ("Files are smaller.", "gain"),
        ("Diffs look wider.", "cost"),
    ]

import json

import numpy as np
import pytest
from helpers import saved

from whyso import Settings, Whyso
from whyso.evals.sheets import read_sheet, write_sheet
from whyso.models.encoders import Reranker


@pytest.fixture
def score(cli, tmp_path, monkeypatch):
    def thread(number, title, *comments):
        posts = [{"text": text, "date": f"2024-01-0{number}"} for text in (title, *comments)]
        state = "closed" if comments else "open"
        return {"key": f"o/r#{number}", "title": title, "state": state, "posts": posts}

    threads = [
        thread(1, "Add a dark theme"),
        thread(2, "Export invoices as CSV"),
        thread(3, "Dark theme", "Duplicate of #1"),
        thread(4, "Numbers for the books", "Duplicate of #2"),
        thread(5, "Colourful receipts", "Duplicate of #6"),
        thread(6, "Print receipts in colour"),
    ]
    settings = Settings()
    Whyso(settings).add(saved(tmp_path / "corpora" / "own.json", threads))
    # This keeps the corpus's store out of the real cache, and spares the baseline's download.
    for module in ("corpora", "precedents"):
        monkeypatch.setattr(f"whyso.evals.{module}.corpus_settings", lambda *_, **__: settings)
    monkeypatch.setattr(Reranker, "score", lambda _, __, texts: -np.arange(len(texts)))
    return lambda *more: cli("eval", "precedents", "--data", tmp_path, "--json", *more)


def test_a_duplicate_counts_only_if_its_earlier_precedent_is_shown(score):
    [scores] = score("--corpus", "own").objects()
    assert (scores["duplicates"], scores["named_shown"], scores["attempts_shown"]) == (2, 0.5, 0.5)
    assert [scores["compared"][name]["named_shown"] for name in ("first_five", "hybrid")] == [1, 1]


def test_ideas_are_scored_by_a_sheet_that_names_no_system(score, tmp_path):
    ideas = [{"corpus": "own", "idea": idea} for idea in ("A dark theme", "Loyalty cards")]
    saved(tmp_path / "labelled" / "ideas.jsonl", "\n".join(map(json.dumps, ideas)))
    blank, filled = tmp_path / "blank.csv", tmp_path / "filled.csv"
    assert score("--export", blank).objects()[0]["any_attempt"] == 0.5
    assert "hybrid" not in blank.read_text() and "exists" in score("--export", blank).err
    assert "verdict needs yes or no" in score("--judge", blank).err
    same = ("A dark theme", "Dark theme")
    rows = [
        (r["id"], "yes" if (r["idea"], r["title"]) == same else "no") for r in read_sheet(blank)
    ]
    write_sheet(filled, ("id", "verdict"), rows)
    [scores] = score("--judge", filled).objects()
    assert (scores["same_idea"], scores["any_same_idea"]) == (0.5, 0.5)
    assert scores["compared"]["hybrid"]["same_idea"] == 0.1

import csv

import pytest
from helpers import saved

from whyso.errors import SourceError
from whyso.evals.decisions import Shown, Verdicts, export_decisions
from whyso.records import Post, Thread


def post(number):
    text = f"Post {number} ends. " + "Filler. " * 200
    return Post(id=str(number), author="a", date=None, url=None, text=text, sentences=[(0, 13)])


THREAD = Thread(key="T-1", title="A cache", state="Fixed", posts=map(post, range(10, 60)))
SHOWN = Shown(THREAD, "Post 40 ends.", "adopted", "", ("Use a list.", "Use a heap."))
HEADER = "id,decision_verdict,outcome_verdict,reason_verdict,alternatives_verdict\n"


def test_a_sheet_holds_what_is_shown_and_the_parts_of_a_long_thread_that_matter(tmp_path):
    export_decisions(tmp_path / "sheet.csv", [SHOWN, Shown(THREAD)])
    [row] = csv.DictReader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines(True))
    assert (row["id"], row["alternatives"]) == (SHOWN.id, "1. Use a list.\n2. Use a heap.")
    assert [n for n in (10, 39, 40, 59) if f"Post {n} " in row["thread_text"]] == [10, 40, 59]


def test_each_part_that_is_shown_needs_its_verdict(tmp_path):
    def counts(cells):
        return Verdicts(saved(tmp_path / "v.csv", f"{HEADER}{SHOWN.id},{cells}")).counts(SHOWN)

    assert list(counts("Yes,no,,yes no").values()) == [1, 0, 0, 1]
    for cells in ("yes,,,yes no", "yes,no,,yes", "maybe,no,,yes no"):
        with pytest.raises(SourceError, match="T-1"):
            counts(cells)

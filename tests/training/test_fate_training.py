import csv
import json

from closed_threads import closed, said
from helpers import saved

from whyso.agents.fates.clues import Closing, Clue
from whyso.api import Whyso
from whyso.training.fates import Example, fit, written_examples


def closing(*texts):
    return Closing("pull", {"": 1}, {}, [Clue(None, text, {"last-0": 1}, {}) for text in texts])


def test_the_fit_learns_the_fate_and_the_sentence_that_shows_it():
    examples = [
        Example(closing("Hello there.", "Plums are ripe."), "done", [1]),
        Example(closing("Leeks are late.", "Hello there."), "stalled", [0]),
        Example(closing("Hello there."), "closed", []),
    ]
    rows = fit(examples * 4).odds(closing("Hello there.", "Leeks are late."))
    best = max((odds, place, fate) for place, row in enumerate(rows) for fate, odds in row.items())
    assert best[1:] == (1, "stalled")


def test_every_ending_has_written_sentences():
    written = list(written_examples([Example(closing("Plums are ripe."), "done", [0])]))
    assert len({example.fate for example in written}) == 6


def test_a_blind_sheet_goes_out_and_is_scored(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYSO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(Whyso, "embed", lambda _: ())
    remarks = ["Closing in favor of #9.", "We don't want this.", ""]
    threads = [closed(said("bob", words), number=n) for n, words in enumerate(remarks, 1)]
    saved(tmp_path / "corpora" / "github-neovim.json", threads)
    sheet = tmp_path / "sheet.csv"
    command = "eval", "fates", "--data", tmp_path, "--split", "dev", "--results", tmp_path / "out"
    cli(*command, "--export", sheet)
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["fate"] for row in rows] == [""] * 3
    assert "fate must be one of" in cli(*command, "--judge", sheet).err
    sheet.write_text("id,fate\no/r#1,Superseded\no/r#2,stalled\no/r#3,closed\n")
    scores = json.loads(cli(*command, "--judge", sheet, "--json").out)
    assert (round(scores["pull_stated"], 2), scores["pull_right"]) == (0.67, 0.5)

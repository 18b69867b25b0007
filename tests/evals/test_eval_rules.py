import json

from helpers import saved
from projects import CHATTER, NO_DEPENDENCIES, refusing_dependencies

from whyso.evals.labelled import SAMPLE
from whyso.evals.sheets import read_sheet, write_sheet
from whyso.settings import Settings


def test_rules_go_out_on_a_sheet_and_are_scored_by_its_verdicts(cli, tmp_path, monkeypatch):
    # The corpus's store would otherwise stay in the user's cache.
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/models").symlink_to(Settings().cache / "models")
    monkeypatch.setenv("WHYSO_CACHE", str(tmp_path / "cache"))
    saved(tmp_path / "data/corpora/lamp.json", refusing_dependencies())
    label = json.loads((SAMPLE / "labelled/questions/test.jsonl").read_text().splitlines()[0])
    saved(tmp_path / "data/labelled/questions/test.jsonl", label | {"corpus": "lamp"})
    run, sheet = ("eval", "rules", "--data", tmp_path / "data", "--json"), tmp_path / "sheet.csv"
    assert cli(*run, "--export", sheet).code == 0
    [row] = read_sheet(sheet)
    assert NO_DEPENDENCIES[0] in row["quotes"] and CHATTER in row["threads"]

    assert "exists" in cli(*run, "--export", sheet).err
    assert "needs yes or no" in cli(*run, "--judge", sheet).err
    assert "has no corpus oven" in cli(*run, "--corpus", "oven").err

    write_sheet(tmp_path / "back.csv", ["id", "verdict", "judge"], [[row["id"], "No", "a model"]])
    [report] = cli(*run, "--judge", tmp_path / "back.csv").objects()
    assert report["rule_accepted"] == 0

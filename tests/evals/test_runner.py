"""The runner that all evaluations share, and the outputs that it keeps."""

import threading
from dataclasses import replace

import pytest
from helpers import saved
from pydantic import BaseModel

from whyso.errors import ModelError
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, counted
from whyso.evals.labelled import DataFolder
from whyso.evals.results import Results, content_digest
from whyso.evals.runner import Runner
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.ui.cli.reports import print_report

RECALL = counted(lambda case, said: {"hit": said == case, "all": 1}, {"recall": ("hit", "all")})


@pytest.fixture
def runner(tmp_path):
    return Runner(DataFolder(tmp_path), Settings(), Results(tmp_path / "results"), Reporter())


def numbers(cases, systems, **options):
    return CaseSet(cases, systems, [RECALL], task="Counting", **options)


def evaluation(*sets):
    return Evaluation(name="numbers", split="dev", unit="numbers", sets=sets)


def test_each_set_is_limited_and_scored_under_its_own_name(runner):
    systems = {"same": lambda n: n, "one": lambda _: 1}
    sets = numbers([1, 2, 1], systems), numbers([3, 4, 1], systems, name="blind")
    report = replace(runner, limit=2).run(evaluation(*sets))
    found = report.as_json()
    assert (found["numbers"], found["recall"], found["blind_recall"]) == (2, 1, 1)
    assert [found["compared"]["one"][name] for name in ("recall", "blind_recall")] == [0.5, 0]
    assert [row[0] for row in report.rows()[1:]] == ["Recall", "Recall (blind)"]
    assert runner.results.report("numbers") == report


def test_a_larger_sample_goes_on_from_a_smaller_one(runner):
    few, more = (replace(runner, limit=n).limited(range(1000), seed=1) for n in (3, 200))
    assert few == more[:3] != [0, 1, 2]


def test_items_wait_for_a_server_at_once_and_keep_their_order(runner):
    all_begun = threading.Barrier(3, timeout=30)

    def wait_for_the_others(n):
        all_begun.wait()
        return n

    cases = numbers([1, 2, 3], {"slow": wait_for_the_others}, on_a_server=True)
    assert [trial.output for trial in replace(runner, at_once=3).trials(cases)] == [1, 2, 3]


def test_a_failure_ends_the_run_unless_the_set_says_what_it_counts_as(runner, capsys):
    def odd_only(n):
        if n % 2 == 0:
            raise ModelError("timed out")
        return n

    strict = numbers([1, 2], {"odd": odd_only})
    with pytest.raises(ModelError, match="timed out"):
        runner.run(evaluation(strict))
    lenient = replace(strict, on_failure=OnFailure(name=str, output=lambda _: None))
    report = runner.run(evaluation(lenient))
    assert (report.as_json()["recall"], report.notes) == (0.5, ("Failed: odd on 2: timed out",))
    print_report(report, json=True)
    assert "odd on 2: timed out" in capsys.readouterr().err
    with pytest.raises(ModelError, match="every item failed"):
        runner.run(evaluation(replace(lenient, cases=[2, 4])))


@pytest.mark.parametrize(
    ("file", "made_again"),
    [
        ("agents/prompts.py", True),
        ("a/new/folder/module.py", True),
        ("reader/weights/reader.safetensors", True),
        ("agents/ui/module.py", True),
        ("ui/render.py", False),
        ("agents/__pycache__/prompts.pyc", False),
    ],
)
def test_a_kept_output_is_made_again_when_the_code_changes(tmp_path, monkeypatch, file, made_again):
    class Output(BaseModel):
        text: str

    def kept(text):
        return Results(tmp_path / "results").cached("case", Output, lambda: Output(text=text)).text

    monkeypatch.setattr("whyso.evals.results.PACKAGE", tmp_path / "package")
    saved(tmp_path / "package/agents/prompts.py", "before")
    assert kept("first") == kept("second") == "first"
    saved(tmp_path / "package" / file, "after")
    assert kept("third") == ("third" if made_again else "first")


def test_a_digest_sees_into_a_folder_that_is_a_link(tmp_path):
    weights = saved(tmp_path / "elsewhere/reader.json", "before")
    (tmp_path / "package").mkdir()
    (tmp_path / "package/weights").symlink_to(weights.parent)
    before = content_digest(tmp_path / "package")
    saved(weights, "after")
    assert content_digest(tmp_path / "package") != before

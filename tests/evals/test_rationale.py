"""Precision, recall and IHUM: the scoring, the judges, the runs and the report."""

import csv
import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup
from helpers import COST, POLLING, POLLING_REPLIES, SMALL_MODEL, FakeModel, finding, saved

from whyso.agents.sides import Sides, Weighed
from whyso.evals.labelled import DataFolder
from whyso.evals.rationale.judges import LocalJudge
from whyso.evals.rationale.points import points_of
from whyso.evals.rationale.problems import read_problems
from whyso.evals.rationale.scores import Tally, score, tally_of
from whyso.evals.rationale.sheet import export_sheet
from whyso.progress import Reporter
from whyso.retrieval.web import is_copy
from whyso.settings import Settings

PROBLEMS = {problem.id: problem for problem in read_problems(DataFolder(None), "all")}
RUN = ("eval", "rationale", "--strategy", "zero-shot", "--json")
POINTS = {
    "thumbnails": "The upload returns at once, as the worker makes the thumbnails.",
    "cursor": "The cursor lets the database seek to the order id on deep pages.",
    "flags": "Feature flags let a faulty feature be switched off in a release.",
}
FITTING = {words: {"points": [{"text": text, "side": "gain"}]} for words, text in POINTS.items()}
JUDGING = {
    "<written_rationale>": {
        "points": [{"gist": "", "label": "helpful"}],
        "matches": [{"nearest": 1, "chance": 100}],
    },
    "<expert_rationale>": {"expert_points": [{"point": "one", "weight": 100}]},
}


@pytest.fixture
def model(monkeypatch):
    """Stands in for whatever --model names. It sees the problem, which is in the system message."""

    class Reading(FakeModel):
        def _generate(self, messages, **options):
            whole = messages[-1].model_copy(update={"content": " ".join(m.text for m in messages)})
            return super()._generate([whole], **options)

    fake = Reading(rules=dict(FITTING))
    monkeypatch.setattr("whyso.models.chat.providers.load_chat_model", lambda *_: fake)
    monkeypatch.setenv("WHYSO_MODEL", "openai:fake")
    return fake


def test_the_published_table_is_recomputed(cli, shared):
    [table] = cli("eval", "published", "--data", shared, "--json").objects()
    assert {name: (row["precision"], row["recall"]) for name, row in table.items()} == {
        "zero-shot": (0.273, 0.627),
        "cot": (0.235, 0.684),
        "agents": (0.266, 0.715),
    }
    shares = {"insightful": 0.266, "helpful": 0.676, "uncertain": 0.041, "misleading": 0.016}
    assert table["agents"]["ihum"] == shares
    assert sum(problem.leaks() for problem in read_problems(DataFolder(shared), "all")) == 21


def test_counts_are_summed_before_dividing_and_a_repeat_does_not_pay():
    repeats = tally_of(1, [("insightful", {1}), ("insightful", {1}), ("misleading", set())])
    found = score([("a", repeats), ("b", Tally(expert=3, points=1, helpful=1))], ihum=True)
    values = {
        name: found[name].value for name in ("precision", "recall", "f1", "helpful", "points")
    }
    assert values == {"precision": 0.25, "recall": 0.25, "f1": 0.25, "helpful": 0.5, "points": 4}
    assert score([("a", Tally(expert=1))], ihum=False)["f1"].value == 0


def test_points_leave_out_lead_ins_code_and_repeats():
    text = "Here are the main design reasons:\n\n1. **Speed**: reads skip the disk.\n2. Yes.\n\n"
    text += "```\nlet cache = open(path)\n```\n\nSpeed: reads skip the disk."
    assert points_of(text) == ["Speed: reads skip the disk."]


def test_the_local_judge_prefers_the_experts_reason_to_another():
    judge, problem = LocalJudge(Settings(), Reporter()), PROBLEMS["money"]
    right = judge.tally(problem, "Floats cannot hold decimal fractions, but integers add exactly.")
    wrong = judge.tally(problem, "The column needs a migration before the next release.")
    assert wrong.recalled < 0.5 < right.recalled <= 1


def test_a_failed_item_is_counted_and_only_it_runs_again(cli, model):
    model.rules["cursor"] = TimeoutError("timed out")
    first = cli(*RUN)
    [found] = first.objects()
    assert (first.code, found["zero-shot"]["failed"], found["zero-shot"]["points"]) == (3, 1, 2)
    assert "paging" in found["notes"][1] and "timed out" in found["notes"][1]
    assert "Spearman" in found["notes"][0] and found["zero-shot"]["ihum"] is None
    model.rules, model.tasks = FITTING, []
    [again] = cli(*RUN).objects()
    assert (len(model.tasks), again["zero-shot"]["failed"]) == (1, 0)
    assert again["zero-shot"]["recall"] > found["zero-shot"]["recall"]
    assert {"model", "seed", "commit", "web"} <= set(again["run"])


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("utf-16", ";")])
def test_a_sheet_goes_out_blind_and_its_labels_come_back(cli, model, tmp_path, encoding, delimiter):
    sheet = tmp_path / "sheet.csv"
    cli(*RUN, "--export", sheet)
    assert "zero-shot" not in sheet.read_text(encoding="utf-8-sig")
    assert "has no label for the point" in cli(*RUN, "--judge", sheet).err
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    rows = zip(["ID", *ids], ["Label", "I", "helpful ", "m"], ["matches", "2", "", ""], strict=True)
    sheet.write_text("\r\n".join(map(delimiter.join, rows)), encoding=encoding)
    assert cli(*RUN, "--export", sheet).code == 1
    [found] = cli(*RUN, "--judge", sheet).objects()
    assert (found["zero-shot"]["recall"], found["zero-shot"]["ihum"]["misleading"]) == (
        0.167,
        0.333,
    )


def test_a_point_is_never_a_formula(tmp_path):
    export_sheet(tmp_path / "sheet.csv", [(PROBLEMS["money"], "=SUM(A1) is exact for money")])
    assert ",'=SUM(A1)" in (tmp_path / "sheet.csv").read_text(encoding="utf-8-sig")


def test_with_a_chat_judge_an_item_that_failed_is_not_scored(cli, model):
    model.rules = JUDGING | FITTING
    model.rules["cursor"] = TimeoutError("timed out")
    ran = cli(*RUN, "--judge", "openai:judge")
    [found] = ran.objects()
    own = found["zero-shot"]
    assert (ran.code, own["failed"], own["recall"], own["ihum"]["insightful"]) == (3, 1, 1, 1)
    assert "has not been measured" in found["notes"][0]
    assert not any("zero-shot" in task for task in model.tasks)


def test_with_leaking_problems_a_second_table_is_without_them(cli, model, tmp_path):
    own = [PROBLEMS["paging"].model_dump(), PROBLEMS["paging"].model_dump() | {"id": "leak"}]
    own[1]["problem"] += " " + own[1]["expert_rationale"]
    saved(tmp_path / "labelled/llm4dr/problems.jsonl", "\n".join(map(json.dumps, own)))
    model.rules = JUDGING | FITTING
    options = ("--data", tmp_path, "--half", "all", "--leaking", "--judge", "openai:judge")
    [found] = cli(*RUN, *options).objects()
    assert (found["problems"], found["not_leaking"]["problems"], len(model.tasks)) == (2, 1, 6)


def checking(shown):
    """A judge for whom each point is supported, and only the made-up cost misleads."""
    points = re.findall(r"^(\d+)\. (.*)", shown.partition("<points>")[2], re.MULTILINE)
    verdict = {"off_decision": False, "real_cost": True, "supported": True}
    return {"points": [verdict | {"number": n, "misleading": COST in text} for n, text in points]}


def one_gain(sides, question, answer, thread_id):
    """Gives the quoting agents a point to be judged, whatever the shipped weights are sure of."""
    [quote] = [q for q in answer.threads[0].sentences() if "corporate proxies" in q.text]
    return [Weighed(quote, "gain", 0.9)]


def test_the_tracker_and_the_analysis_are_judged_on_the_same_answers(
    cli, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(Sides, "weigh", one_gain)
    data = shutil.copytree(DataFolder(None).path, tmp_path / "data")
    [polling, *_] = DataFolder(None).questioned("test")
    polling.questions[0].short = POLLING
    saved(data / "labelled/questions/test.jsonl", polling.model_dump())
    model.rules = {
        **JUDGING,
        "<points>": TimeoutError("timed out"),
        **POLLING_REPLIES,
        "": "It is the simplest design to maintain.",
    }
    options = ("--data", data, "--judge", "openai:judge", "--json")
    [found] = cli("eval", "rationale", "--tracker", "--short-set", *options).objects()
    strategies = ("zero-shot", "retrieval", "whyso", "quoting", "quick", "mined")
    assert [found[name]["recall"] for name in strategies] == [1] * 6
    judged = [task for task in model.tasks if "<written_rationale>" in task]
    assert all(polling.sentences[-1].text in task for task in judged)
    assert sum(COST in task for task in judged) == 1

    assert "timed out" in cli("eval", "analysis", *options).err
    model.rules, model.tasks = {"<points>": checking}, []
    [quoting] = cli("eval", "analysis", *options).objects()
    writing = quoting["compared"]["writing"]
    assert (len(model.tasks), quoting["misleading"], quoting["supported"]) == (2, 0, 1)
    assert (writing["points"], writing["recorded"], writing["misleading"]) == (2, 1, 0.5)
    assert (writing["with_cost"], writing["real_cost"]) == (1, 0)


def test_a_strategy_that_only_quotes_loads_no_chat_model(cli, monkeypatch):
    monkeypatch.delattr("whyso.models.chat.providers.load_chat_model")
    options = ("--strategy", "whyso", "--strategy", "quick", "--limit", 1, "--json")
    [found] = cli("eval", "rationale", "--tracker", *options).objects()
    assert found["whyso"]["points"] >= found["quick"]["points"] > 0


def test_outputs_are_written_again_for_another_server_or_a_changed_corpus(cli, model, tmp_path):
    data = shutil.copytree(DataFolder(None).path, tmp_path / "data")
    model.rules = {"": "It is the simplest design to maintain."}

    def prompts_sent(*options):
        model.tasks = []
        assert cli(*RUN, "--tracker", "--data", data, "--limit", 1, *options).code == 0
        return len(model.tasks)

    assert [prompts_sent(), prompts_sent(), prompts_sent("--base-url", "another")] == [1, 0, 1]
    [corpus] = (data / "corpora").iterdir()
    corpus.write_bytes(corpus.read_bytes().replace(b"polling", b"pushing"))
    assert prompts_sent() == 1


def test_a_real_model_runs_on_the_bundled_sample(cli):
    [found] = cli(*RUN, "--model", SMALL_MODEL, "--limit", 1).objects()
    assert found["zero-shot"]["points"] >= 1 and found["run"]["model"] == SMALL_MODEL


@pytest.mark.parametrize(
    ("link", "copy"),
    [
        ("http://www.qa.example/questions/123/a-title?tab=votes", True),
        ("https://archive.example/web/2025/https://qa.example/questions/123/a-title", True),
        ("https://qa.example/questions/1234", False),
    ],
)
def test_a_problems_own_page_is_known_under_other_addresses(link, copy):
    assert is_copy(link, "https://qa.example/questions/123") == copy


def test_the_report_plots_what_was_run_and_rewrites_only_its_tables(cli, tmp_path):
    blocks = "".join(
        f"<!-- report: {n} -->\nold\n<!-- /report -->\n" for n in ("published", "miner")
    )
    manual, page = saved(tmp_path / "manual.md", "Prose.\n" + blocks), tmp_path / "report.html"
    command = ("eval", "report", "--out", page, "--docs", manual)
    assert "holds no report" in cli(*command).err
    output = json.loads((DataFolder(None).path / "labelled/llm4dr/outputs.jsonl").open().readline())
    saved(tmp_path / "labelled/llm4dr/outputs.jsonl", output | {"strategy": "<script>x</script>"})
    saved(tmp_path / "labelled/llm4dr/problems.jsonl", PROBLEMS["sessions"].model_dump())
    assert cli("eval", "miner").code == cli(*command, "--data", tmp_path).code == 0
    shown = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    assert (len(shown("svg")), len(shown("table")), shown("script")) == (2, 2, [])
    assert "Not run yet: whyso eval answers" in shown.text
    written = manual.read_text(encoding="utf-8")
    assert (
        written.startswith("Prose.") and "| Recall | 0.500" in written and written.count("old") == 1
    )


def test_the_judge_is_shown_the_later_change_that_a_written_answer_cites(cli, model, tmp_path):
    data = shutil.copytree(DataFolder(None).path, tmp_path / "data")
    [asked, *_] = DataFolder(None).questioned("test")
    asked.questions[0].short = "Why is there a payload limit?"
    saved(data / "labelled/questions/test.jsonl", asked.model_dump())

    def reading(shown):
        own = finding("Larger rows were", changed="Going with Postgres", answer="It moved.")(shown)
        return own | {"cites": [own["changed"]]}

    model.rules = {
        "<points>": checking,
        "The answer to check": {"supported": True},
        **POLLING_REPLIES,
        "The question again": reading,
    }
    assert cli("eval", "analysis", "--data", data, "--judge", "openai:judge").code == 0
    assert any("1. It moved.\n   cites: Going with Postgres" in task for task in model.tasks)

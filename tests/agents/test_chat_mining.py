import json

import pytest
from helpers import DEMO, FakeModel

from whyso.api import Whyso
from whyso.errors import WhysoError
from whyso.evals.labelled import DataFolder
from whyso.models.chat import providers
from whyso.records import Rationale
from whyso.settings import Settings, load_settings
from whyso.training.miner.labels import labelled_thread

CHAT = ["--miner", "chat", "--model", "openai:large"]
OPTION = {
    "continues": None,
    "sentences": [1],
    "arguments": [{"stance": "con", "sentences": [1]}],
    "outcome": "rejected",
    "outcome_sentences": [1],
}
FOUND = json.dumps({"problem": [1], "options": [OPTION]})


@pytest.fixture
def model(importer, monkeypatch):
    """What any named model stands for. The store holds the demo's twelve threads, unembedded."""
    importer.add(DEMO)
    fake = FakeModel(rules={"": FOUND})
    monkeypatch.setattr(providers, "load_chat_model", lambda *_: fake)
    return fake


def opened(**settings):
    """With a trained miner that finds nothing, so that its results can be told apart."""
    whyso = Whyso(Settings(**{"miner": "chat", "model": "openai:large"} | settings))
    whyso._mining.mine = lambda _: Rationale()
    return whyso


def failing_on(title, model):
    model.rules = {f"Title: {title}\n": RuntimeError("overloaded"), "": FOUND}


def test_chat_names_the_chat_miner_and_anything_else_a_folder(tmp_path):
    (tmp_path / "config.toml").write_text('miner = "chat"')
    assert load_settings(home=tmp_path).miner == "chat"
    assert load_settings(home=tmp_path, miner="./chat").miner.name == "chat"


def test_results_are_kept_for_each_model_beside_the_trained_miners(model):
    for settings in ({}, {"miner": None}, {"model": "openai:other"}, {}):
        assert bool(opened(**settings).show("PARCEL-1").solutions) == ("miner" not in settings)
    assert len(model.tasks) == 2


@pytest.mark.parametrize(("quick", "on_demand"), [(True, True), (False, False)])
def test_a_kept_result_is_used_where_no_model_may_be_asked(model, store, quick, on_demand):
    mining, id = opened(mine_on_demand=on_demand)._mining, store.find_one("PARCEL-1")
    assert not mining.as_read(id, store.thread(id), quick=quick).solutions and not model.tasks
    opened().show("PARCEL-1")
    assert mining.as_read(id, store.thread(id), quick=quick).solutions and len(model.tasks) == 1


def test_without_a_large_model_the_error_says_how_to_name_one(model):
    whyso = Whyso(Settings(miner="chat"))
    for call in (whyso.mine, lambda: whyso.show("PARCEL-1"), lambda: whyso.ask("Why poll?")):
        with pytest.raises(WhysoError, match="--model or WHYSO_MODEL"):
            call()
    assert whyso.status().mined == 0


def test_mine_says_its_cost_goes_past_a_failure_and_resumes(model, store, cli):
    [cost] = cli("mine", *CHAT, "--dry-run", "--json").objects()
    assert cost["waiting"] == 12 and not model.tasks
    failing_on(store.heading(store.find_one("PARCEL-1")).title, model)
    ran = cli("mine", *CHAT)
    assert f"about {cost['tokens']:,} tokens" in ran.err and "PARCEL-1 (overloaded)" in ran.err
    assert (ran.code, ran.out) == (3, "Mined 11 threads.\n")
    model.rules = {"": FOUND}
    assert cli("mine", *CHAT, "--json").objects() == [{"mined": 1}]


def test_mine_gives_up_on_a_model_that_always_fails(model, cli):
    model.rules = {"": RuntimeError("down")}
    ran = cli("mine", *CHAT)
    assert ran.code == 1 and "8 failed and 4 were not tried" in ran.err


def test_exported_labels_are_read_by_training_as_they_were_mined(model, cli, tmp_path):
    assert cli("mine", *CHAT, "--export", tmp_path / "data").code == 0
    splits = [DataFolder(tmp_path / "data").cases(split) for split in ("train", "dev", "test")]
    assert list(map(len, splits)) == [10, 1, 1]
    for labelled in (labelled_thread(case) for cases in splits for case in cases):
        mined = opened().show(labelled.thread.key)
        [solution], ids = labelled.solutions, {quote.id for quote in mined.problem}
        assert labelled.thread.sentences() == mined.sentences()
        assert labelled.thread.ending == mined.ending
        assert labelled.problem == solution.sentences == solution.arguments[0].sentences == ids
        assert (solution.outcome, solution.arguments[0].stance) == ("rejected", "con")
    assert "is in use" in cli("mine", *CHAT, "--export", tmp_path / "data").err


def test_the_evaluation_leaves_failed_threads_unscored_and_asks_only_for_them_again(
    model, cli, tmp_path
):
    cli("mine", *CHAT, "--export", tmp_path / "data")
    command = ["eval", "miner", *CHAT, "--data", tmp_path / "data", "--split", "train", "--json"]
    failing_on(DataFolder(tmp_path / "data").labels("train")[0].title, model)
    [report] = cli(*command, "--limit", 3).objects()
    assert (report["threads_scored"], report["threads_failed"], report["rationale_f1"]) == (2, 1, 1)
    model.rules, model.tasks = {"": FOUND}, []
    [report] = cli(*command, "--limit", 3).objects()
    assert (report["threads_scored"], len(model.tasks)) == (3, 1)

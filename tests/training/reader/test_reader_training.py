import json
import shutil

import numpy as np
import pytest
import torch
from helpers import POLLING
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from whyso.evals.labelled import SAMPLE
from whyso.models.downloads import model_folder
from whyso.progress import Reporter
from whyso.reader.card import Recipe, read_card
from whyso.reader.marks import Marks
from whyso.reader.trained import TrainedReader
from whyso.reader.windows import windows_of
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.sources.plain import read_plain
from whyso.training.reader.first_stage import Puzzle, fit_hunches
from whyso.training.reader.last_stage import least_chance
from whyso.training.reader.lessons import Example, Lesson, loss_of
from whyso.training.reader.own_labels import Offsets, digest


def thread_of(text):
    return read_plain({"key": "T-1", "title": "Cache", "posts": [{"text": text}]})


def narrowed(name, kind, layers, folder):
    """That kind of model, with its vocabulary, but narrow enough to train in a test."""
    real = model_folder(name, Reporter())
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = AutoConfig.from_pretrained(real, num_hidden_layers=layers, **sizes)
    config.pooler_hidden_size = config.hidden_size
    torch.manual_seed(0)
    kind.from_config(config, dtype=torch.float32).save_pretrained(folder)
    AutoTokenizer.from_pretrained(real).save_pretrained(folder)
    return folder


def test_one_command_makes_a_reader_that_reads(cli, demo, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYSO_CACHE", str(tmp_path / "cache"))
    out, recipe = tmp_path / "reader", Recipe()
    base = narrowed(recipe.base, AutoModelForQuestionAnswering, recipe.layers, tmp_path / "base")
    look_base = narrowed(
        recipe.look_base, AutoModelForSequenceClassification, recipe.look_layers, tmp_path / "look"
    )
    options = "--base", base, "--look-base", look_base, "--epochs", 1
    assert cli("train", "--reader", "--data", SAMPLE, "--out", out, *options).code == 0
    written = {file.name for file in out.iterdir() if file.is_file()}
    assert written == {
        "reader.json",
        "reader.safetensors",
        "second_look.safetensors",
        "ranking.json",
        "follow_ups.json",
        "reversals.json",
        "sides.json",
    }
    assert read_card(out).sentences["reason"] > 0
    reader = TrainedReader(demo._search.embedder, tmp_path / "cache", Reporter(), out)
    readings = reader.read(POLLING, list(candidates_for(demo._search, POLLING).values()))
    assert readings[0].thread.key == "PARCEL-1"


def test_search_can_be_fitted_on_the_questions_that_go_with_the_miners_threads(cli, tmp_path):
    data = shutil.copytree(SAMPLE, tmp_path / "data", ignore=shutil.ignore_patterns("questions"))
    file = data / "labelled" / "threads" / "questions.jsonl"
    rows = [json.loads(line) | {"split": "train"} for line in file.read_text().splitlines()]
    file.write_text("\n".join(map(json.dumps, rows)))
    assert cli("train", "--ranking", "--data", data, "--out", tmp_path / "out").code == 0
    assert json.loads((tmp_path / "out" / "ranking.json").read_text())["cosine"] > 0


@pytest.mark.parametrize(("reasons", "signs"), [([0], [-1, 1, 0]), ([], [1, 1, 0])])
def test_a_lesson_raises_the_reason_lowers_the_rest_and_spares_the_doubtful(reasons, signs):
    [window] = windows_of(thread_of("It is faster. I like cats. It may be smaller."))
    ids = [quote.id for quote in window.quotes]
    example = Example(
        ("why?",), frozenset(["T-1"]), [ids[i] for i in reasons], doubtful=frozenset(ids[2:])
    )
    marks = Marks(*(torch.zeros(shape, requires_grad=True) for shape in [3, 3, 3, 3, (), (), 3]))
    loss_of(Lesson(example, "why?", [window]), [marks]).backward()
    assert marks.reason.grad.sign().tolist() == signs


def test_a_threshold_keeps_all_that_it_can_at_the_precision_asked_for():
    statements = [(chance / 100, chance >= 80 or chance == 50) for chance in range(100)]
    assert least_chance(statements, 0.9) == 0.8
    assert least_chance([(chance, False) for chance, _ in statements], 0.9) == 1


def test_a_label_finds_its_sentence_after_the_text_has_moved_and_never_another():
    label = Offsets("description", 0, 13, digest("It is faster."))
    assert label.quote_in(thread_of("A new opening. It is faster.")).text == "It is faster."
    assert label.quote_in(thread_of("It is slower.")) is None


def test_hunches_learn_that_two_signs_count_only_together():
    draw = torch.Generator().manual_seed(0)

    def puzzle():
        table = torch.randn(8, 2, generator=draw) * 5 + 3
        is_reason = torch.arange(8) == (table - 3).prod(1).argmax()
        return Puzzle(["asked", "said"], table, is_reason, torch.ones(8, dtype=bool), 1)

    hunches = fit_hunches([puzzle() for _ in range(400)], seed=0)
    asked, said = np.array([[8, 8, -2, -2], [8, -2, 8, -2]], dtype=np.float32)
    scores = hunches.scores({"asked": asked, "said": said})
    assert min(scores[[0, 3]]) > max(scores[[1, 2]]) + 1

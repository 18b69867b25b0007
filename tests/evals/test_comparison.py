"""The published miner, the baselines, and the data sets that people labelled."""

import json
import sys

import numpy as np
import pytest
import torch
from helpers import SMALL_MODEL, saved
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM, LlamaConfig, LlamaForCausalLM

from whyso.evals.labelled import DataFolder
from whyso.evals.mining.design_points import Paragraph, features_of
from whyso.evals.mining.presplit_threads import Comment, thread_of
from whyso.miner.card import Thresholds
from whyso.miner.discussion import Discussion
from whyso.miner.paper.causal import Label
from whyso.miner.paper.cloze import MOST_TOKENS, ClozeClassifier
from whyso.miner.paper.construction import DesignSentences, LabelledPairs, construct
from whyso.models.downloads import model_folder
from whyso.progress import Reporter
from whyso.settings import EMBEDDER
from whyso.training.miner.labels import labelled_thread
from whyso.training.miner.paper import labelled_pairs

TEXTS = ["The cache grows without bound.", "Let us cap it.", "A cap would evict hot entries."]


@pytest.fixture(scope="module")
def masked_model(tmp_path_factory):
    """A BERT small enough to train in a test, with BERT's own vocabulary."""
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(num_hidden_layers=1, **sizes)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(model_folder(EMBEDDER, Reporter())).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def causal_model(tmp_path_factory):
    """A Llama small enough to train in a test, with a real chat model's vocabulary."""
    folder = tmp_path_factory.mktemp("llama")
    tokenizer = AutoTokenizer.from_pretrained(model_folder(SMALL_MODEL, Reporter()))
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    # Only an adapter is trained, and it has no hold on weights as near to zero as the default.
    config = LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def data(tmp_path):
    item = {"key": "T-1", "title": "Bound it", "posts": [{"text": text} for text in TEXTS]}
    saved(tmp_path / "corpora" / "own.json", item)
    posts = DataFolder(tmp_path).threads("own")["T-1"].posts
    argued = {"outcome": "open", "arguments": [{"stance": "con", "sentences": [2]}]}
    label = {
        "corpus": "own",
        "thread": "T-1",
        "sentences": [{"post": post.id, "start": 0, "end": len(post.raw)} for post in posts],
        "solutions": [{"sentences": [1], **argued}],
    }
    for split, copies in (("train", 8), ("dev", 1), ("test", 1)):
        saved(tmp_path / f"labelled/threads/{split}.jsonl", f"{json.dumps(label)}\n" * copies)
    return tmp_path


def test_only_the_sentence_is_cut_and_a_typed_mask_is_text(masked_model):
    thread, _ = thread_of("T-1", [Comment("a", ["Put [MASK] here" + " again" * 900])], title="Cap")
    dsea, tokenizer = ClozeClassifier(masked_model), AutoTokenizer.from_pretrained(masked_model)
    prompt = dsea.prompts(Discussion(thread))[0]
    assert len(prompt.tokens) <= MOST_TOKENS and dsea.head.weight.shape == (2, 43)
    assert [i for i, t in enumerate(prompt.tokens) if t == tokenizer.mask_token_id] == [prompt.mask]
    assert tokenizer.decode(prompt.tokens).endswith("related to the issue : cap [SEP]")


def test_an_argument_supports_its_solution_and_not_the_other_way(data):
    labelled = labelled_thread(DataFolder(data).cases("dev")[0])
    pairs = set(labelled_pairs(labelled, Discussion(labelled.thread)))
    assert pairs == {(2, 1, Label.SUPPORTING), (1, 2, Label.UNRELATED)}


def test_the_published_construction_joins_and_loses_what_nobody_argued_about():
    thread, _ = thread_of("T-1", [Comment("a", [f"This is sentence {n}." for n in range(7)])])
    labels = np.zeros((7, 7, 3), np.float32)
    labels[[2, 3, 4, 5], [0, 1, 0, 0], Label.SUPPORTING] = 1
    labels[[1, 2], [0, 3], Label.COMPLEMENTARY] = 1
    found = DesignSentences(Discussion(thread), np.ones(7, np.float32))
    [solution] = construct(found, LabelledPairs(np.arange(7), labels), Thresholds()).solutions
    quotes = thread.sentences()
    assert (list(solution.quotes), solution.outcome) == (quotes[:2], "open")
    assert [list(a.quotes) for a in solution.arguments] == [quotes[2:4], quotes[4:5], quotes[5:6]]


def test_the_paper_recipe_is_trained_chosen_as_the_miner_and_compared(
    cli, data, masked_model, causal_model, monkeypatch
):
    monkeypatch.setattr("whyso.training.miner.paper._PROMPTS_A_STEP", 1)
    paper, models = data / "paper", ["--base", masked_model, "--pair-base", causal_model]
    training = ["train", "--recipe", "paper", "--data", data, "--out", paper, *models]
    assert cli(*training, "--epochs", 200, "--pairs", 3, "--pair-epochs", 60).code == 0
    cli("add", data / "corpora" / "own.json")
    [solution] = cli("show", "T-1", "--miner", paper, "--json").objects()[0]["solutions"]
    assert [q["text"] for q in solution["quotes"] + solution["arguments"][0]["quotes"]] == TEXTS[1:]

    options = ["--data", data, "--paper", paper, "--model", causal_model, "--json"]
    [table] = cli("eval", "miner", "--baselines", *options).objects()
    others = table["compared"]
    assert len(others) == 7 and all(own["sentences_a_second"] > 0 for own in others.values())
    assert others["paper recipe"]["short_argument_f1"] == 1
    assert others["TF-IDF, random forest"]["design_f1"] == table["ablation"]["design_f1"] == 1
    assert "design_f1" not in others["prompted chat model"]
    assert sum(name.startswith("without") for name in table["ablation"]["compared"]) == 5


def test_options_of_the_paper_are_refused_for_the_default_recipe(cli, data):
    assert cli("train", "--data", data, "--pairs", 10).code == 2


def paragraph(comment, author, text, **fields):
    given = {"comment": comment, "author": author, "text": text}
    return {"project": "a", "pr": 1, "paragraph": 0, "design": False} | given | fields


def test_who_was_invited_is_read_from_the_thread():
    said = [("ann", "Please look, @Bob."), ("bob", "Why?"), ("cy", "Yes."), ("ann", "Thanks @cy")]
    pull = [Paragraph(**paragraph(n, *each)) for n, each in enumerate([*said, said[2]])]
    rows = list(features_of(pull, {("a", "cy")}))
    assert [row[:3] for row in rows[:3]] == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert (rows[4][1], len(rows[0]) + 4) == (0, 19)


def test_design_points_are_scored_across_projects(cli, tmp_path):
    texts = {
        True: "We should cap it, as it leaks.",
        False: "Thanks a lot, I will be back next week.",
    }
    rows = [
        paragraph(n, f"user{n % 3}", texts[n % 2 == 0], design=n % 2 == 0, project=project)
        for project in "ab"
        for n in range(12)
    ]
    saved(tmp_path / "labelled/design-points/paragraphs.jsonl", "\n".join(map(json.dumps, rows)))
    [found] = cli("eval", "design-points", "--data", tmp_path, "--json").objects()
    assert (found["forest"], found["miner"], found["word_count"]) == (1, 1, 0)


def test_argulens_is_read_in_the_order_of_its_positions(cli, tmp_path):
    rows = [
        "Text Content,Document,Codes,Start position",
        '"No, tabs would take up too much room on small screens.",d,"1_warrant 1, 1_against 1",300',
        "2016-01-02T00:00:00Z bob,d,,200",
        "2016-01-01T00:00:00Z ann,d,,10",
        '"I propose that we add tabs to the editor.",d,"1_claim 1, 1_support 1",50',
        "Thanks!,d,1_non-argumentative,400",
    ]
    saved(tmp_path / "labelled/argulens/Annotated_Corpus.csv", "\r\n".join(rows))
    [found] = cli("eval", "argulens", "--data", tmp_path, "--json").objects()
    plain = found["compared"]["all argue for"]
    assert (found["quotes"], found["argumentative_f1"], found["argument_recall"]) == (3, 1, 1)
    assert (plain["argument_precision"], plain["stance_right"]) == (0.333, 0)


@pytest.mark.parametrize(
    ("library", "arguments", "extra"),
    [
        ("sklearn", ["eval", "design-points", "--data", "."], "baselines"),
        (
            "langchain_anthropic",
            ["explain", "--problem", "a", "--decision", "b", "--model", "anthropic:x"],
            "anthropic",
        ),
    ],
)
def test_a_missing_extra_names_its_install_command(cli, monkeypatch, library, arguments, extra):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, "whyso.evals.mining.design_points")
    code, _, err = cli(*arguments)
    assert code == 1 and f"pip install '.[{extra}]'" in err

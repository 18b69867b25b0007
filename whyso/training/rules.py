"""Trains what finds a project's rules: the sieve, the network, and what says that two are one.

The model-labelled `labels/rule_sentences.jsonl` holds sentences that earlier models took for rules,
and `labels/rule_pairs.jsonl` pairs that are alike. The training corpora lack many kinds of rule, so
`labels/written_rules.json` adds model-written ones.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import torch
from peft.helpers import disable_input_dtype_casting
from pydantic import BaseModel

from whyso.agents.rules.card import CARD, WEIGHTS, Card
from whyso.agents.rules.likeness import Likeness
from whyso.agents.rules.sieve import could_be_rule, features_of, log_odds
from whyso.errors import SourceError
from whyso.evals.labelled import DataFolder
from whyso.models.devices import best_device, mixed_precision
from whyso.models.encoders import Embedder
from whyso.models.linear import Features
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.text.words import without_urls
from whyso.training.embedder_tuning import tune, untuned
from whyso.training.linear import fit_sparse, fit_yes_or_no, sparse_table
from whyso.training.reader.own_labels import Offsets

_LABELS = Path(__file__).with_name("labels")

_TRUTH = {"yes": 1.0, "partly": 0.5, "no": 0.0}
_ORDINARY = 3000  # unlabelled sentences of each corpus, which the sieve takes for no rules
_RULE_WORTH = 3  # in other sentences
_PENALTY = 15.0  # pulls the sieve's weights towards 0
_LEAST_USES = 3  # of a feature that gets a weight
_PASSING = 0.06  # the share of ordinary sentences that pass the sieve
_EPOCHS, _BATCH, _RATE, _TOKENS = 3, 24, 2e-3, 64


class LabelledSentence(BaseModel):
    """`partly` is a demand on one patch that implies a rule, or a rule that is only proposed."""

    corpus: str
    thread: str
    sentence: Offsets
    rule: Literal["yes", "partly", "no"]


class LabelledPair(BaseModel):
    corpus: str
    threads: tuple[str, str]
    sentences: tuple[Offsets, Offsets]
    same: bool


class Written(BaseModel):
    rules: list[str]
    others: list[str]


class Example(NamedTuple):
    text: str
    truth: float


def train_rules(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """Writes the two files of weights into `out`. It skips corpora that `data` lacks."""
    sentences, pairs = labelled_sentences(), labelled_pairs()
    held = {path.name.partition(".")[0] for path in (data.path / "corpora").glob("*")}
    corpora = sorted(held & {label.corpus for label in sentences})
    if not corpora:
        raise SourceError(f"{data.path} has none of the corpora whose rules are labelled")
    written = Written.model_validate_json((_LABELS / "written_rules.json").read_bytes())
    examples = [Example(t, 1) for t in written.rules] + [Example(t, 0) for t in written.others]
    embedder, ordinary = Embedder(settings.cache, reporter), []
    compared: list[tuple[Features, bool]] = []
    for corpus in corpora:
        reporter.say(f"Reading {corpus}.")
        examples += [
            Example(text, _TRUTH[label.rule])
            for label in sentences
            if label.corpus == corpus
            and (text := _text(data, corpus, label.thread, label.sentence))
        ]
        ordinary += _ordinary(data, corpus, {example.text for example in examples})
        compared += _compared(data, [pair for pair in pairs if pair.corpus == corpus], embedder)
    sieve = fit_sieve(examples, ordinary)
    mesh = np.quantile([log_odds(sieve, text) for text in ordinary], 1 - _PASSING)
    tune_network(examples, out, reporter)
    card = Card(sieve=sieve, mesh=round(mesh, 2), same=fit_yes_or_no(compared))
    (out / CARD).write_text(card.model_dump_json() + "\n", encoding="utf-8")


def labelled_sentences() -> list[LabelledSentence]:
    lines = (_LABELS / "rule_sentences.jsonl").read_bytes().splitlines()
    return [LabelledSentence.model_validate_json(line) for line in lines]


def labelled_pairs() -> list[LabelledPair]:
    lines = (_LABELS / "rule_pairs.jsonl").read_bytes().splitlines()
    return [LabelledPair.model_validate_json(line) for line in lines]


def fit_sieve(examples: Sequence[Example], ordinary: Sequence[str]) -> Features:
    texts, truths = zip(*examples, *(Example(text, 0) for text in ordinary), strict=True)
    rows, truth = [dict.fromkeys(features_of(text), 1.0) for text in texts], np.array(truths)
    uses = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    table = sparse_table(rows, names)
    # Every sentence has `^`, so that is the bias. A large value spares it the penalty.
    scale = np.where(np.array(names) == "^", 10.0, 1.0)
    no, yes = fit_sparse(
        table.multiply(scale).tocsr(),
        np.column_stack([1 - truth, truth]),
        1 + (_RULE_WORTH - 1) * truth,
        _PENALTY,
    ).T
    weights = ((yes - no) * scale).round(2).tolist()
    return {name: weight for name, weight in zip(names, weights, strict=True) if weight}


def tune_network(examples: Sequence[Example], out: Path, reporter: Reporter) -> None:
    """Run again, it goes on from its checkpoint."""
    device = best_device()
    tokenizer, network = untuned(device, reporter)
    tokens_of = partial(tokenizer, truncation=True, max_length=_TOKENS)
    draw, batches = random.Random(0), []
    for _ in range(_EPOCHS):  # Sentences of like length share a batch, which spares padding.
        order = sorted(examples, key=lambda e: len(tokens_of(e.text).input_ids) + 4 * draw.random())
        own = [order[at : at + _BATCH] for at in range(0, len(order), _BATCH)]
        batches += draw.sample(own, len(own))

    def loss_of(index: int) -> torch.Tensor:
        texts, truth = zip(*batches[index], strict=True)
        tokens = tokens_of(list(map(without_urls, texts)), padding=True, return_tensors="pt")
        with mixed_precision(device), disable_input_dtype_casting(network.encoder):
            logits = network(tokens.input_ids.to(device), tokens.attention_mask.to(device))
        wanted = torch.tensor(truth, dtype=torch.float32, device=device)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted)

    tune(network, loss_of, len(batches), _RATE, out / WEIGHTS, reporter)


def _text(data: DataFolder, corpus: str, key: str, sentence: Offsets) -> str | None:
    thread = data.threads(corpus).get(key)
    quote = sentence.quote_in(thread) if thread else None
    return quote.text if quote else None


def _ordinary(data: DataFolder, corpus: str, labelled: set[str]) -> list[str]:
    posts = (post for thread in data.threads(corpus).values() for post in thread.posts)
    said = {post.text[slice(*span)] for post in posts for span in post.sentences}
    texts = sorted(filter(could_be_rule, said - labelled))
    return random.Random(0).sample(texts, min(_ORDINARY, len(texts)))


def _compared(
    data: DataFolder, pairs: Sequence[LabelledPair], embedder: Embedder
) -> Iterator[tuple[Features, bool]]:
    """The pairs of one corpus."""
    found = []
    for pair in pairs:
        one, other = map(partial(_text, data, pair.corpus), pair.threads, pair.sentences)
        if one and other:
            found.append((one, other, pair.same))
    texts = sorted({text for one, other, _ in found for text in (one, other)})
    if texts:
        likeness = Likeness(texts, embedder.embed(list(map(without_urls, texts))))
        for one, other, same in found:
            yield likeness.features(texts.index(one), texts.index(other)), same

"""Fits the weights that choose a thread's main decision, and the thresholds at which it is told.

Both come from the model-labelled threads in `labels/decisions.jsonl`: the weights from those of the
train split, none of which the miner has learnt from, and the thresholds from those of dev.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from whyso.agents.endings import recorded_outcome, with_recorded_outcomes
from whyso.agents.standing import with_standing
from whyso.errors import SourceError
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.miner.card import SHIPPED
from whyso.miner.loading import open_miner
from whyso.models.encoders import Embedder
from whyso.models.linear import Features
from whyso.progress import Reporter
from whyso.reader.marks import OUTCOMES
from whyso.reader.trained import TrainedReader
from whyso.records import MainDecision, Outcome, Thread
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.training.cues import cue_examples, fit_cues
from whyso.training.linear import fit_choices, fit_yes_or_no
from whyso.training.reader.own_labels import Offsets
from whyso.views.main_decision import features
from whyso.views.main_decision.card import CARD, CUES_FILE, Card
from whyso.views.main_decision.reading import ReadThread, read_for_decision
from whyso.views.main_decision.telling import told
from whyso.views.main_decision.weighing import is_titled, likeliest_choice, weighed

_LABELS = Path(__file__).with_name("labels") / "decisions.jsonl"

_PENALTY = 10.0  # With only a few hundred threads, the weights must stay small.
_GRID = [step / 20 for step in range(3, 20)]


class LabelledDecision(BaseModel):
    """Each list has every sentence that would be right in that part."""

    corpus: str
    thread: str
    split: Literal["train", "dev"]
    outcome: Outcome
    titled: bool  # the title states the option
    choice: list[Offsets] = []
    pro: list[Offsets] = []
    con: list[Offsets] = []
    rivals: list[Offsets] = []


class Labels(NamedTuple):
    """The same, with sentences named by their Quote ids."""

    outcome: Outcome
    titled: bool
    choice: frozenset[str]
    pro: frozenset[str]
    con: frozenset[str]
    rivals: frozenset[str]


Example = tuple[ReadThread, Labels]


def train_decision(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """It skips the labelled threads whose corpora `data` lacks."""
    held = {path.name.partition(".")[0] for path in (data.path / "corpora").glob("*")}
    rows = [row for row in labelled_decisions() if row.corpus in held]
    if {row.split for row in rows} != {"train", "dev"}:
        raise SourceError(f"{data.path} lacks the public trackers whose decisions are labelled")
    embedder, miner = Embedder(settings.cache, reporter), open_miner(SHIPPED, reporter)
    mark = TrainedReader(embedder, settings.cache, reporter).mark
    cues = fit_cues(cue_examples(data, without={row.thread for row in rows}), embedder)
    store_of = cache(
        lambda corpus: Store(corpus_settings(data, corpus, settings, reporter, embed=False).home)
    )
    examples: dict[str, list[Example]] = {"train": [], "dev": []}
    for done, row in enumerate(rows, 1):
        store = store_of(row.corpus)
        thread = store.thread(id := store.find_one(row.thread))
        rationale = miner.mine(thread)
        mined = with_standing(store, id, with_recorded_outcomes(thread.with_rationale(rationale)))
        read = read_for_decision(mined, rationale.roles, mark, embedder, cues)
        examples[row.split] += [(read, labels_in(thread, row))] if read.sentences else []
        reporter.step("Reading threads", done, len(rows))
    card = with_thresholds(fit_card(examples["train"]), examples["dev"])
    out.mkdir(parents=True, exist_ok=True)
    (out / CARD).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
    (out / CUES_FILE).write_text(cues.model_dump_json() + "\n", encoding="utf-8")


def labelled_decisions() -> list[LabelledDecision]:
    return list(map(LabelledDecision.model_validate_json, _LABELS.read_bytes().splitlines()))


def labels_in(thread: Thread, row: LabelledDecision) -> Labels:
    def ids(sentences: list[Offsets]) -> frozenset[str]:
        return frozenset(quote.id for each in sentences if (quote := each.quote_in(thread)))

    return Labels(row.outcome, row.titled, *map(ids, (row.choice, row.pro, row.con, row.rivals)))


def fit_card(examples: Sequence[Example]) -> Card:
    """Each stage is fitted on what the earlier ones really give."""

    def fitted(tables: Sequence[features.Table], part: str) -> Features:
        choices = (
            [(own, is_right), ({}, not is_right)]
            for (read, labels), table in zip(examples, tables, strict=True)
            for own, sentence in zip(table, read.sentences, strict=True)
            for is_right in [sentence.quote.id in getattr(labels, part)]
        )
        return fit_choices(choices, penalty=_PENALTY)

    tables = [features.sentence_features(read) for read, _ in examples]
    card = Card(choice=fitted(tables, "choice"))
    tables = [
        features.beside_choice(read, table, likeliest_choice(card, read, table).sentence)
        for (read, _), table in zip(examples, tables, strict=True)
    ]
    issues = [
        (read, labels)
        for read, labels in examples
        if read.thread.kind == "issue" and not read.thread.bug
    ]
    card = Card(
        choice=card.choice,
        pro=fitted(tables, "pro"),
        con=fitted(tables, "con"),
        rival=fitted(tables, "rivals"),
        titled=fit_yes_or_no((features.title_features(r), labels.titled) for r, labels in issues),
    )
    return card.model_copy(update={"outcomes": _fit_outcomes(card, examples)})


def with_thresholds(card: Card, examples: Sequence[Example]) -> Card:
    """Each is the lowest at which the promised share of what it lets through is right."""
    found = [(weighed(card, read), labels) for read, labels in examples]
    least = card.thresholds
    for name, (share, verdicts, titled) in PROMISES.items():
        among = [each for each in found if titled in (None, is_titled(each[0].read.thread))]
        for value in _GRID:
            least = least.model_copy(update={name: value})
            said = [
                is_right for w, labels in among for is_right in verdicts(told(w, least), labels)
            ]
            if sum(said) >= share * len(said):
                break
    return card.model_copy(update={"thresholds": least})


class Promise(NamedTuple):
    share: float
    verdicts: Callable[[MainDecision, Labels], list[bool]]  # one for each thing that is shown
    titled: bool | None = None  # if given, it is only about threads that `is_titled` says so of


def _choices(shown: MainDecision, labels: Labels) -> list[bool]:
    return [shown.choice.id in labels.choice] if shown.choice else []


def _titles(shown: MainDecision, labels: Labels) -> list[bool]:
    return [labels.titled] * shown.titled


def _outcomes(shown: MainDecision, labels: Labels) -> list[bool]:
    is_of_a_rival = shown.choice is not None and shown.choice.id in labels.rivals
    return [shown.outcome == labels.outcome and not is_of_a_rival] * (shown.outcome != "open")


def _reasons(shown: MainDecision, labels: Labels) -> list[bool]:
    right = labels.con if shown.outcome == "rejected" else labels.pro
    return [quote.id in right for quote in shown.reasons]


def _costs(shown: MainDecision, labels: Labels) -> list[bool]:
    right = labels.pro if shown.outcome == "rejected" else labels.con
    return [quote.id in right for quote in shown.against]


def _alternatives(shown: MainDecision, labels: Labels) -> list[bool]:
    return [each.quote.id in labels.rivals for each in shown.alternatives]


# In the order in which they are chosen, since what is said of an option depends on the option.
PROMISES = {
    "choice": Promise(0.75, _choices, titled=False),
    "beside_title": Promise(0.9, _choices, titled=True),
    "titled": Promise(0.75, _titles, titled=False),
    "outcome": Promise(0.88, _outcomes),
    "reason": Promise(0.75, lambda shown, labels: _reasons(shown, labels)[:1]),
    "more": Promise(0.75, lambda shown, labels: _reasons(shown, labels)[1:]),
    "against": Promise(0.65, _costs),
    "alternative": Promise(0.7, _alternatives),
}


def _fit_outcomes(card: Card, examples: Sequence[Example]) -> dict[Outcome, Features]:
    """Adopted and rejected each have their own weights. Open has none."""
    choices = [
        [
            ({f"{each} {name}": x for name, x in own.items() if each != "open"}, each == right)
            for each in OUTCOMES
        ]
        for own, right in _unrecorded_outcomes(card, examples)
    ]
    names = {name: 0 for each in choices for own, _ in each for name in own}
    weights = fit_choices(choices, list(names))
    return {
        outcome: {
            name.removeprefix(f"{outcome} "): weight
            for name, weight in weights.items()
            if name.startswith(f"{outcome} ")
        }
        for outcome in OUTCOMES[:2]
    }


def _unrecorded_outcomes(
    card: Card, examples: Sequence[Example]
) -> Iterator[tuple[Features, Outcome]]:
    for read, labels in examples:
        if recorded_outcome(read.thread) == "open":
            found = weighed(card, read)
            chosen = found.choice.sentence
            own = features.outcome_features(read, chosen, found.pro, found.con)
            yield own, "open" if chosen.quote.id in labels.rivals else labels.outcome

"""Fits the weights that choose a thread's main decision.

They weigh what the miner and the reader say, so they are fitted on threads that neither has learnt
from: the dev threads, the dev questions, and the questions that were held out from the reader.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from whyso.agents.endings import recorded_outcome, with_recorded_outcomes
from whyso.evals.labelled import Case, DataFolder, SolutionLabel
from whyso.evals.questions import QuestionedThread
from whyso.miner.card import SHIPPED
from whyso.miner.loading import open_miner
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.reader.marks import OUTCOMES
from whyso.reader.trained import TrainedReader
from whyso.records import Outcome, Thread
from whyso.settings import Settings
from whyso.text.words import say_the_same
from whyso.training.linear import Choice, fit_choices, fit_yes_or_no
from whyso.training.questions import is_held_out
from whyso.views.main_decision import features
from whyso.views.main_decision.card import CARD, Card
from whyso.views.main_decision.reading import ReadThread, Sentence, read_for_decision
from whyso.views.main_decision.weighing import (
    is_titled,
    likeliest_choice,
    may_state_the_choice,
    other_options,
)

_PENALTY = 3.0  # With only a few hundred threads, the weights must stay small.


class Labels(NamedTuple):
    """A thread's main decision. Sentences are named by their Quote ids."""

    outcome: Outcome
    choice: frozenset[str]
    reasons: frozenset[str]
    against: frozenset[str]
    rivals: frozenset[str]


Example = tuple[ReadThread, Labels]


def train_decision(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    embedder, miner = Embedder(settings.cache, reporter), open_miner(SHIPPED, reporter)
    reader = TrainedReader(embedder, settings.cache, reporter)
    labelled, examples = list(_labelled_threads(data)), list[Example]()
    for thread, labels in labelled:
        rationale = miner.mine(thread)
        mined = with_recorded_outcomes(thread.with_rationale(rationale))
        examples.append((read_for_decision(mined, rationale.roles, reader.mark, embedder), labels))
        reporter.step("Reading threads", len(examples), len(labelled))
    card = fit_card(examples)
    out.mkdir(parents=True, exist_ok=True)
    (out / CARD).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")


def fit_card(examples: Sequence[Example]) -> Card:
    examples = [(read, labels) for read, labels in examples if read.sentences]
    choice = fit_choices(map(_choice_of_option, examples), penalty=_PENALTY)
    outcomes, reasons, against = list[Choice](), list[Choice](), list[Choice]()
    alternatives = []
    for read, labels in examples:
        chosen = _chosen(Card(choice=choice), read, labels)
        if chosen is None and not is_titled(read.thread):
            continue
        if chosen and recorded_outcome(read.thread) == "open":
            outcomes.append(_outcome_choice(read, chosen, labels.outcome))
        table = features.argument_features(read, chosen, labels.outcome)
        others = [sentence is not chosen for sentence in read.sentences]
        reasons.append(_choice_among(read, table, others, labels.reasons))
        against.append(_choice_among(read, table, others, labels.against))
        alternatives += [
            (
                features.alternative_features(read, chosen, option, lead),
                lead.quote.id in labels.rivals,
            )
            for option, lead in other_options(read, chosen)
        ]
    names = {name: 0 for each in outcomes for own, _ in each for name in own}
    weights = fit_choices(outcomes, list(names))
    return Card(
        choice=choice,
        outcomes={
            outcome: {
                name.removeprefix(f"{outcome} "): weight
                for name, weight in weights.items()
                if name.startswith(f"{outcome} ")
            }
            for outcome in OUTCOMES[:2]
        },
        reason=fit_choices(reasons, penalty=_PENALTY),
        against=fit_choices(against, penalty=_PENALTY),
        alternative=fit_yes_or_no(alternatives),
    )


def labels_of_case(case: Case) -> Labels:
    """The main option is the one with most sentences, among those that ended as the thread did."""
    label, thread = case.label, case.thread

    def weight(solution: SolutionLabel) -> tuple[bool, bool, int]:
        opens = any(label.sentences[i].post == thread.opening_id for i in solution.sentences)
        size = len(solution.sentences) + sum(len(a.sentences) for a in solution.arguments)
        return _fits_ending(thread, solution.outcome), opens and is_titled(thread), size

    def argued(stance: str) -> frozenset[str]:
        return case.quote_ids(i for a in main.arguments if a.stance == stance for i in a.sentences)

    if not label.solutions:
        return Labels("open", *[frozenset[str]()] * 4)
    main = max(label.solutions, key=weight)
    sides = ("con", "pro") if main.outcome == "rejected" else ("pro", "con")
    rivals = [s for s in label.solutions if _competed(s.outcome, main.outcome)]
    return Labels(
        main.outcome,
        choice=case.quote_ids(main.sentences),
        reasons=argued(sides[0]),
        against=argued(sides[1]),
        rivals=case.quote_ids(index for solution in rivals for index in solution.sentences),
    )


def labels_of_questions(thread: Thread, row: QuestionedThread) -> Labels | None:
    """The labellers asked about the main decision first."""
    quotes = thread.sentences()

    def ids(indexes: Iterable[int]) -> frozenset[str]:
        labelled = [row.sentences[index] for index in indexes]
        pairs = ((q, s) for s in labelled for q in quotes if q.post == s.post)
        return frozenset(q.id for q, s in pairs if say_the_same(q.text, s.text))

    main = next((q for q in row.questions if _fits_ending(thread, q.outcome)), None)
    if main is None:
        return None
    rivals = [i for q in row.questions if _competed(q.outcome, main.outcome) for i in q.choice]
    return Labels(main.outcome, *map(ids, (main.choice, main.reasons, main.against, rivals)))


def _labelled_threads(data: DataFolder) -> Iterator[tuple[Thread, Labels]]:
    for case in data.cases("dev"):
        yield case.labelled_part(), labels_of_case(case)
    taken = {label.thread for label in (*data.labels("train"), *data.labels("dev"))}
    for row in [*filter(is_held_out, data.questioned("train")), *data.questioned("dev")]:
        thread = data.threads(row.corpus).get(row.thread) or _mail_thread(data, row)
        if thread and row.thread not in taken and (labels := labels_of_questions(thread, row)):
            seen = {sentence.post for sentence in row.sentences}
            posts = tuple(post for post in thread.posts if post.id in seen or not post.sentences)
            yield thread.model_copy(update={"posts": posts}), labels


def _mail_thread(data: DataFolder, row: QuestionedThread) -> Thread | None:
    """Labels group mail by subject and whyso by references, so a mail's own id finds it."""
    first = {sentence.post for sentence in row.sentences[:1]}
    mails = (thread for thread in data.threads(row.corpus).values() if thread.kind == "mail")
    return next((thread for thread in mails if any(p.id in first for p in thread.posts)), None)


def _fits_ending(thread: Thread, outcome: Outcome) -> bool:
    """In a thread that was fixed, the main decision is what went in, and not what lost."""
    expected = "adopted" if thread.ending == "done" else recorded_outcome(thread)
    return expected in ("open", outcome)


def _competed(other: Outcome, main: Outcome) -> bool:
    """No label says which options competed. A sign of it is that just one of the two lost."""
    return (other == "rejected") != (main == "rejected")


def _choice_among(
    read: ReadThread, table: features.Table, allowed: Sequence[bool], right: frozenset[str]
) -> Choice:
    """The allowed sentences, and last "none of these"."""
    rows = zip(table, read.sentences, allowed, strict=True)
    found = [(own, sentence.quote.id in right) for own, sentence, is_allowed in rows if is_allowed]
    return [*found, (dict.fromkeys(table[0], 0.0), not any(is_right for _, is_right in found))]


def _choice_of_option(example: Example) -> Choice:
    read, labels = example
    allowed = [may_state_the_choice(read, sentence) for sentence in read.sentences]
    return _choice_among(read, features.choice_features(read), allowed, labels.choice)


def _chosen(card: Card, read: ReadThread, labels: Labels) -> Sentence | None:
    """The sentence that would be shown if it is a right one, and else the first right one."""
    right = [sentence for sentence in read.sentences if sentence.quote.id in labels.choice]
    likeliest, _ = likeliest_choice(card, read)
    return likeliest if likeliest in right else next(iter(right), None)


def _outcome_choice(read: ReadThread, chosen: Sentence, right: Outcome) -> Choice:
    """Adopted and rejected each have their own weights. Open has none."""
    own = features.outcome_features(read, chosen)
    return [
        ({f"{each} {name}": value for name, value in own.items() if each != "open"}, each == right)
        for each in OUTCOMES
    ]

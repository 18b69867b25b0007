"""Answers questions that lean on the turn before: "why not the other one?", "who objected?".

The earlier question is read again in its thread, and the follow-up picks from that answer and from
the thread's mined options. The miner often ties a sentence to the wrong option, so what rests on it
alone is sure only where it states a stance or an outcome.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TypedDict

from whyso.agents.extractor import MOST_REASONS, MOST_SHOWN, Extractor, with_warning
from whyso.agents.objections import formal_objections, is_own_proposal, spoken_objections
from whyso.agents.options import leading_reasons
from whyso.agents.question_kinds import STANDING_ALONE, Classifier, Kind, read_classifier
from whyso.errors import ModelError
from whyso.lazy import built_once
from whyso.records import Answer, Notice, Quote, Solution, Thread
from whyso.retrieval import lineage
from whyso.text.words import stems

_OPENING_POSTS = 60
SEE_OVERVIEW = Notice(
    code="whole_project",
    text="This seems to be about the whole project, and an answer comes from one thread. "
    "`whyso overview` gives its rules and main decisions, and with --since DATE what is new.",
)


class Turn(TypedDict):
    """What a conversation keeps of its last question that had a subject and an answer."""

    question: str
    thread: int
    sure: bool
    option: str | None  # the Solution that a follow-up has moved on to, if not the one asked about


class _Picked(NamedTuple):
    """The sentences that answer a follow-up."""

    sure: Sequence[Quote] = ()
    possible: Sequence[Quote] = ()


class FollowUps:
    def __init__(self, extractor: Extractor) -> None:
        self._extractor, self._store = extractor, extractor.store

    def kind_of(self, question: str, turn: Turn | None) -> Kind:
        if not any(map(str.isalpha, question)):
            return "own"
        [vector] = self._extractor.search.embedder.embed([question])
        kind = self._classifier.kind_of(question, vector)
        if kind in STANDING_ALONE:
            return kind
        if not (turn and self._store.has(turn["thread"])):
            return "own"
        if lineage.named_in(self._store, question):
            return "own"
        if kind == "detail" and not self._is_in(question, self._store.thread(turn["thread"])):
            return "own"
        return kind

    def idea_in(self, question: str) -> str:
        """What a question of the kind `tried` asks about."""
        return self._classifier.framing.idea_in(question)

    def answer(self, question: str, kind: Kind, turn: Turn, *, quick: bool) -> tuple[Answer, Turn]:
        """Answered from the thread of the turn before, or not at all."""
        extractor, id = self._extractor, turn["thread"]
        if kind == "detail":
            return extractor.answer(extractor.find(question, within=[id]))[0], turn
        before, _ = extractor.answer(extractor.find(turn["question"], within=[id]), insist=True)
        # Read alone, the thread has no rivals, which must not make an unsure answer sure.
        unsure = {} if turn["sure"] else {"sure": False, "because": ()}
        before = before.model_copy(update={"question": question, **unsure})
        # Who objected does not depend on whether the earlier question's reason is found again.
        is_lost = before.status == "not_recorded" and kind != "objections"
        if is_lost or (kind == "reason" and not turn["option"]):
            return before, turn
        before = extractor.with_options(before, id, quick=quick)
        thread = before.threads[0]
        if not thread.mined:
            text = f"{thread.key} is not mined, so more may be on record: whyso show {thread.key}"
            before = with_warning(before, Notice(code="not_mined", text=text))
        option = _option_meant(before, kind, turn)
        if option and option.id != before.decision:
            before, turn = _moved_to(option, before), turn | {"option": option.id}
        elif option and kind == "rival":  # It has turned back to the option first asked about.
            return before, turn | {"option": None}
        picked, told = _pick(kind, before, option), {"asks_why": kind in ("reason", "rival")}
        # A vote is on the thread's own change, and not on an option that rivalled it.
        if kind == "objections" and not turn["option"]:
            picked = _with_objections_in(self._with_some_options(thread), option, picked)
            before = before.model_copy(update={"positions": thread.positions})
        return _answered_by(picked, before).model_copy(update=told), turn

    def _with_some_options(self, thread: Thread) -> Thread:
        """Of a thread too long to mine, the opening holds most objections to its proposal."""
        if thread.mined or len(thread.posts) <= _OPENING_POSTS:
            return thread
        opening = thread.model_copy(update={"posts": thread.posts[:_OPENING_POSTS]})
        with suppress(ModelError):  # The answer already warns that the thread is not mined.
            return thread.with_rationale(self._extractor.mining.mine(opening))
        return thread

    def _is_in(self, question: str, thread: Thread) -> bool:
        """Whether the thread has the question's own words, which no follow-up in general has."""
        own = stems(question) - stems(" ".join(self._classifier.familiar)) or stems(question)
        return own <= stems(" ".join([thread.title, *(post.text for post in thread.posts)]))

    @built_once
    def _classifier(self) -> Classifier:
        return read_classifier()


def _option_meant(before: Answer, kind: Kind, turn: Turn) -> Solution | None:
    """The option that the conversation is about; for "the other one", its first rival."""
    solutions = {solution.id: solution for solution in before.threads[0].solutions}
    current = solutions.get(turn["option"] or before.decision or "")
    if kind != "rival":
        return current
    # With no option known to be meant, only one that lost can be called the other.
    others = (s for s in before.solutions() if s != current)
    return next((s for s in others if current or s.outcome == "rejected"), None)


def _moved_to(option: Solution, before: Answer) -> Answer:
    """The answer as about another option, of which the reader has marked nothing."""
    others = tuple(solution.id for solution in before.solutions() if solution != option)
    about_it = {"choice": option.quotes[0], "outcome": option.outcome, "decision": option.id}
    unmarked = {"sure": False, "reasons": (), "because": (), "against": ()}
    return before.model_copy(update=about_it | unmarked | {"options": others})


def _pick(kind: Kind, before: Answer, option: Solution | None) -> _Picked:
    if kind == "alternatives":
        others = [solution for solution in before.solutions() if solution != option]
        settled = [other.quotes[0] for other in others if other.outcome != "open"]
        return _Picked(settled, [other.quotes[0] for other in others])
    if kind == "objections":
        return _objections(before, option)
    if kind == "outcome":
        if option and option.outcome != "open" and option.outcome_quotes:
            return _Picked(option.outcome_quotes)
        return _Picked([before.choice] if before.choice and before.outcome != "open" else [])
    if option is None:
        return _Picked(possible=[before.choice] if kind == "proposal" and before.choice else [])
    if kind == "proposal":
        first = next(quote for quote in before.threads[0].sentences() if quote in option.quotes)
        return _Picked(possible=[first]) if option.outcome == "open" else _Picked([first])
    # What is left is why this option ended as it did, or why "the other one" was not taken.
    is_for = option.outcome == "adopted" or (option.outcome == "open" and kind == "reason")
    return _Picked(option.argued("pro" if is_for else "con"), option.argued("unclear"))


def _objections(before: Answer, option: Solution | None) -> _Picked:
    mined, unclear = (option.argued("con"), option.argued("unclear")) if option else ([], [])
    if before.outcome != "rejected":
        # The miner takes many a mere remark for an argument against.
        return _Picked(before.against, [*mined, *(q for q in unclear if q not in before.reasons)])
    # The objections to an option that was turned down are the reasons for that.
    reasons = leading_reasons(before)
    return _Picked([*reasons, *mined]) if before.sure else _Picked(mined, [*reasons, *unclear])


def _with_objections_in(thread: Thread, option: Solution | None, picked: _Picked) -> _Picked:
    """Adds the objections to the thread's own proposal, and failing those to any of its options."""
    own = [solution for solution in thread.solutions if is_own_proposal(thread, solution)]
    votes, spoken = formal_objections(thread), spoken_objections(own)
    sure = [*votes, *picked.sure] if option is None or option in own else picked.sure
    possible = [*votes, *spoken, *picked.possible]
    possible += [] if sure else spoken_objections(thread.solutions)
    # What the opener says against an option is mostly a reply to an objection, and what those who
    # voted for the change say is mostly an aside.
    in_favour = {thread.posts[0].author, *(p.author for p in thread.positions if not p.objects)}
    possible = [quote for quote in possible if quote.author not in in_favour]
    return _Picked(_by_turns(sure), _by_turns(possible))


def _by_turns(quotes: Sequence[Quote]) -> list[Quote]:
    """Each author is quoted once before any is quoted twice."""
    said: Counter[str] = Counter()

    def turn_of(quote: Quote) -> int:
        said[quote.author] += 1
        return said[quote.author]

    return sorted(dict.fromkeys(quotes), key=turn_of)


def _answered_by(picked: _Picked, before: Answer) -> Answer:
    reasons = list(dict.fromkeys([*picked.sure, *picked.possible]))[:MOST_REASONS]
    if not reasons:
        return Answer(
            question=before.question,
            status="not_recorded",
            positions=before.positions,
            threads=before.threads[:1],
            searched=before.searched,
            warnings=before.warnings,
        )
    found = {
        "status": "answered",
        "sure": bool(picked.sure),
        "reasons": tuple(reasons),
        "because": tuple(quote.id for quote in reasons[:MOST_SHOWN] if quote in picked.sure),
        "also": (),
        "context": {q.id: before.context[q.id] for q in reasons if q.id in before.context},
    }
    return before.model_copy(update=found)

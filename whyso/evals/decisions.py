"""Scores the decision that `show` and `adr` tell, by a judge's verdicts.

No label says which of a thread's decisions are main ones. So a CSV sheet goes out with each thread
and what is shown of it, and comes back with a yes or a no for each part.
"""

import random
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from whyso.api import Whyso
from whyso.errors import SourceError
from whyso.evals.corpora import Corpus
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Measure, Report
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.questions import QuestionedThread
from whyso.evals.results import digest
from whyso.evals.runner import Runner
from whyso.evals.sheets import YES_OR_NO, read_sheet, write_sheet
from whyso.records import MainDecision, Outcome, Quote, Thread

THREADS = 60

SHOWN_MEASURES: dict[str, Measure] = {
    "decision_stated": ("decision", "threads"),
    "outcome_stated": ("outcome", "threads"),
    "reason_stated": ("reason", "threads"),
    "alternatives_a_thread": ("alternatives", "threads"),
}
JUDGED_MEASURES: dict[str, Measure] = {
    "decision_main": ("decision_verdict", "decision"),
    "outcome_right": ("outcome_verdict", "outcome"),
    "reason_right": ("reason_verdict", "reason"),
    "alternative_real": ("alternatives_verdict", "alternatives"),
}

_PARTS = ("decision", "outcome", "reason", "alternatives")
_THREAD_TEXT = 24_000  # characters; a spreadsheet's cell holds 32,767
_POST_TEXT = 4000
_LAST_POSTS = 3
_GAP = "[…]"


class Shown(NamedTuple):
    """The words that a view shows of a thread. A part that it leaves out is empty."""

    thread: Thread
    decision: str = ""
    outcome: Outcome = "open"
    reason: str = ""
    alternatives: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """It depends on words alone, so a verdict holds for every run that gives them."""
        return "d" + digest([self.thread.key, *self[1:]])[:12]

    def counts(self) -> dict[str, int]:
        """How many verdicts each part needs."""
        stated = (bool(self.decision), self.outcome != "open", bool(self.reason))
        return dict(zip(_PARTS, map(int, (*stated, len(self.alternatives))), strict=True))


class Verdicts:
    """Only the ids, verdicts and judges are read, so the file can be kept without any text."""

    def __init__(self, path: Path) -> None:
        self._name, self._rows = path.name, {row["id"]: row for row in read_sheet(path)}

    @property
    def note(self) -> str:
        judges = {row.get("judge") for row in self._rows.values()}
        who = ", ".join(sorted(filter(None, judges))) or "unnamed"
        return f"Judge of the decisions: {who}, in the sheet {self._name}."

    def counts(self, shown: Shown) -> dict[str, int]:
        """How many of each part were judged right."""
        found = {}
        for part, needed in shown.counts().items():
            column = f"{part}_verdict"
            cell = self._rows.get(shown.id, {}).get(column, "") if needed else ""
            said = re.findall(r"[^\s,;]+", cell.lower())
            if len(said) != needed or not set(said) <= set(YES_OR_NO):
                raise SourceError(
                    f"{self._name}, {shown.id} ({shown.thread.key}): {column} needs {needed} of "
                    f"yes or no, and has {cell!r}; --export writes the rows of this run"
                )
            found[column] = sum(YES_OR_NO[word] for word in said)
        return found


def score_decisions(
    runner: Runner, split: Split, *, export: Path | None = None, judge: Path | None = None
) -> Report:
    if export and export.exists():
        raise SourceError(f"{export} exists; name a new file, since it may hold somebody's work")
    verdicts = Verdicts(judge) if judge else None
    # A thread is shown by its key, so nothing is searched by meaning.
    corpus = cache(
        lambda name: Corpus(runner.data, name, runner.settings, runner.reporter, embed=False)
    )
    opened = cache(lambda name: Whyso(corpus(name).settings, runner.reporter))
    rows = sampled_threads(runner.data, split, runner.limit or THREADS)
    shown = []
    for row in rows:
        key = corpus(row.corpus).key_of(row.thread, row.sentences[0].post)
        if key is None:
            raise SourceError(f"{row.thread} is labelled, but is not in {row.corpus}")
        shown.append(shown_of(opened(row.corpus).show(key)))
        runner.reporter.step("Reading decisions", len(shown), len(rows))
    if export:
        export_decisions(export, shown)

    def count(_: Shown, each: Shown) -> dict[str, int]:
        return {"threads": 1} | each.counts() | (verdicts.counts(each) if verdicts else {})

    measures = SHOWN_MEASURES | (JUDGED_MEASURES if verdicts else {})
    cases = CaseSet(shown, {"whyso": lambda each: each}, [counted(count, measures)], "Scoring")
    note = verdicts.note if verdicts else "Whether they are right needs --export, then --judge."
    return runner.run(Evaluation("decisions", split, "threads", [cases], [note]))


def sampled_threads(data: DataFolder, split: Split, count: int) -> list[QuestionedThread]:
    """Threads that hold a labelled question. A larger sample goes on from a smaller one."""
    rows = [row for row in data.questioned(split) if row.questions]
    if not rows:
        raise SourceError(f"{data.path} has no labelled questions in the split {split}")
    return random.Random(0).sample(rows, len(rows))[:count]


def shown_of(thread: Thread) -> Shown:
    decision = thread.decision or MainDecision()

    def said(quotes: Iterable[Quote | None]) -> list[str]:
        with_context = ((decision.context.get(quote.id), quote) for quote in quotes if quote)
        return [quote.text for pair in with_context for quote in pair if quote]

    return Shown(
        thread,
        decision="\n".join([thread.title] * decision.titled + said([decision.choice])),
        outcome=decision.outcome,
        reason=" ".join(said(decision.reasons[:1])),
        alternatives=tuple(each.quote.text for each in decision.alternatives),
    )


def export_decisions(path: Path, shown: Sequence[Shown]) -> None:
    """The rows stand in the order of their ids. A thread with no decision shown has none."""
    columns = ("id", "title", "state", "thread_text", *_PARTS, *(f"{p}_verdict" for p in _PARTS))
    rows = {
        each.id: [
            *(each.id, each.thread.title, each.thread.state, _text_of(each), each.decision),
            "" if each.outcome == "open" else each.outcome,
            each.reason,
            "\n".join(f"{n}. {text}" for n, text in enumerate(each.alternatives, 1)),
            *[""] * (len(_PARTS) + 1),
        ]
        for each in shown
        if each.decision
    }
    write_sheet(path, (*columns, "judge"), (rows[id] for id in sorted(rows)))


def _text_of(shown: Shown) -> str:
    """The whole thread if it fits. If not, its ends and the quoted posts are kept first."""
    posts = [post for post in shown.thread.posts if post.text and not post.bot]
    words = "\n".join([shown.decision, shown.reason, *shown.alternatives])

    def matters(place: int) -> bool:
        post = posts[place]
        is_quoted = any(post.text[slice(*span)] in words for span in post.sentences)
        return is_quoted or place == 0 or place >= len(posts) - _LAST_POSTS

    is_long = sum(len(post.text) for post in posts) > _THREAD_TEXT
    parts, room = [_GAP] * len(posts), _THREAD_TEXT
    for place in sorted(range(len(posts)), key=lambda place: not matters(place)):
        author, text = posts[place].author, posts[place].text
        text = f"{text[:_POST_TEXT]} {_GAP}" if is_long and len(text) > _POST_TEXT else text
        if len(text) <= room:
            parts[place], room = f"{author} wrote:\n{text}", room - len(text)
    return "\n\n".join(part for part, _ in groupby(parts))

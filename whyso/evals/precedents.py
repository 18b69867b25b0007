"""Scores `tried` beside plain hybrid search: on people's duplicates, and on ideas, by a judge."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from whyso.agents.precedents.finder import precedents_of
from whyso.agents.precedents.idea import idea_in
from whyso.agents.precedents.ranker import MOST_ATTEMPTS, described, read_ranker
from whyso.api import Whyso
from whyso.errors import SourceError
from whyso.evals.baselines import PlainSearch
from whyso.evals.corpora import Corpora, corpus_settings
from whyso.evals.duplicates import duplicates_in
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Measure, Report
from whyso.evals.results import digest
from whyso.evals.runner import Runner
from whyso.evals.sheets import YES_OR_NO, read_sheet, write_sheet
from whyso.models.encoders import Embedder
from whyso.records import Thread
from whyso.retrieval.scope import scope_of
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store

# Model-written, before any thread of their corpus was read.
IDEAS = Path(__file__).parent / "labels" / "precedent_ideas.jsonl"
_OWN_IDEAS = "ideas.jsonl"

DUPLICATE_MEASURES: dict[str, Measure] = {
    "named_shown": ("found", "duplicates"),
    "attempts_shown": ("shown", "duplicates"),
}
SHOWN_MEASURES: dict[str, Measure] = {
    "attempts_shown": ("shown", "ideas"),
    "any_attempt": ("any_shown", "ideas"),
}
JUDGED_MEASURES: dict[str, Measure] = {
    "same_idea": ("same", "shown"),
    "any_same_idea": ("any_same", "ideas"),
}

_OPENING_TEXT = 3000  # characters


class Duplicate(NamedTuple):
    thread: Thread
    named: set[str]  # the keys of the earlier threads


class Asked(BaseModel, frozen=True):
    corpus: str
    idea: str

    def row_id(self, thread: Thread) -> str:
        """It names no system, and a verdict holds for every run that shows this thread."""
        return "p" + digest([self.idea, thread.key])[:12]


def score_duplicates(runner: Runner, corpus: str) -> Report:
    """Each duplicate's title is the idea, and only the threads opened before it are searched."""
    settings = corpus_settings(runner.data, corpus, runner.settings, runner.reporter)
    store, plain = Store(settings.home), PlainSearch(settings, runner.reporter)
    search = Search(store, Embedder(settings.cache, runner.reporter))
    cases = [
        Duplicate(store.heading(id), {store.heading(each).key for each in earlier})
        for id, earlier in duplicates_in(store).items()
    ]
    if not cases:
        raise SourceError(f"no thread of {corpus} was closed as a duplicate of an earlier one")

    def earlier_than(case: Duplicate) -> Search:
        return search.narrowed(scope_of(store, before=case.thread.created))

    def tried(case: Duplicate, *, with_nearest: bool = False) -> list[str]:
        if not any(map(str.isalpha, case.thread.title)):
            return []  # `tried` refuses a title such as "?", and takes "4" for a key.
        found = precedents_of(earlier_than(case), case.thread.title)
        nearest = found.nearest if with_nearest else ()
        return [thread.key for thread in (*(each.thread for each in found.attempts), *nearest)]

    def ranked(case: Duplicate) -> list[str]:
        listed = described(earlier_than(case), idea_in(case.thread.title))
        return [listed[id].thread.key for id in read_ranker().chances(listed)][:MOST_ATTEMPTS]

    def hybrid(case: Duplicate) -> list[str]:
        return plain.hybrid(case.thread.title, earlier_than(case).scope).threads

    def count(case: Duplicate, keys: list[str]) -> dict[str, float]:
        return {"duplicates": 1, "found": not case.named.isdisjoint(keys), "shown": len(keys)}

    systems: dict[str, Callable[[Duplicate], list[str]]] = {
        "whyso": tried,
        "with_nearest": partial(tried, with_nearest=True),
        "first_five": ranked,
        "hybrid": hybrid,
    }
    scored = CaseSet(cases, systems, [counted(count, DUPLICATE_MEASURES)], "Searching", seed=0)
    return runner.run(Evaluation("precedents", corpus, "duplicates", [scored]))


def score_ideas(runner: Runner, *, export: Path | None = None, judge: Path | None = None) -> Report:
    """On the data folder's own ideas if it has any, and else on those that ship with whyso."""
    if export and export.exists():
        raise SourceError(f"{export} exists; name a new file, since it may hold somebody's work")
    rows = {row["id"]: row for row in read_sheet(judge)} if judge else {}
    ideas, systems = runner.limited(_ideas(runner)), _systems(runner)
    if export:
        _export(export, [(a, t) for a in ideas for system in systems.values() for t in system(a)])

    def is_same(asked: Asked, thread: Thread) -> bool:
        verdict = rows.get(asked.row_id(thread), {}).get("verdict", "")
        if verdict.lower() not in YES_OR_NO:
            raise SourceError(
                f"{judge}, {asked.row_id(thread)} ({thread.key}): verdict needs yes or no, and has "
                f"{verdict!r}; --export writes the rows of this run"
            )
        return YES_OR_NO[verdict.lower()]

    def count(asked: Asked, threads: list[Thread]) -> dict[str, float]:
        same = sum(is_same(asked, thread) for thread in threads) if judge else 0
        shown = {"shown": len(threads), "any_shown": bool(threads)}
        return {"ideas": 1, "same": same, "any_same": same > 0, **shown}

    judges = ", ".join(sorted({row.get("judge", "") for row in rows.values()} - {""})) or "unnamed"
    note = (
        f"Judge of the attempts: {judges}, in the sheet {judge.name}."
        if judge
        else "Whether they are the same idea needs --export, then --judge."
    )
    measures = SHOWN_MEASURES | (JUDGED_MEASURES if judge else {})
    scored = CaseSet(ideas, systems, [counted(count, measures)], "Searching")
    return runner.run(Evaluation("precedent-ideas", "test", "ideas", [scored], [note]))


def _ideas(runner: Runner) -> list[Asked]:
    if runner.data.has(_OWN_IDEAS):
        return runner.data.rows(_OWN_IDEAS, Asked)
    return [Asked.model_validate_json(line) for line in IDEAS.read_bytes().splitlines()]


def _systems(runner: Runner) -> dict[str, Callable[[Asked], list[Thread]]]:
    corpora = Corpora(runner.data, runner.settings, runner.reporter)
    whyso = cache(lambda corpus: Whyso(corpora[corpus].settings, runner.reporter))
    plain = cache(lambda corpus: PlainSearch(corpora[corpus].settings, runner.reporter))

    def tried(asked: Asked) -> list[Thread]:
        return [attempt.thread for attempt in whyso(asked.corpus).tried(asked.idea).attempts]

    def hybrid(asked: Asked) -> list[Thread]:
        store = Store(corpora[asked.corpus].settings.home)
        keys = plain(asked.corpus).hybrid(asked.idea).threads
        return [store.thread(store.find_one(key)) for key in keys]

    return {"whyso": cache(tried), "hybrid": cache(hybrid)}


def _export(path: Path, shown: Sequence[tuple[Asked, Thread]]) -> None:
    """An idea's rows stand together, in an order that does not tell which system gave them."""
    rows = {
        (asked.row_id(t), asked.idea, t.title, t.posts[0].text[:_OPENING_TEXT], "", "")
        for asked, t in shown
    }
    columns = ("id", "idea", "title", "opening", "verdict", "judge")
    write_sheet(path, columns, sorted(rows, key=lambda row: (row[1], row[0])))

"""Whether whyso tells how a closed thread ended, against a judge who has not seen its answers."""

import random
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from whyso.agents.fates import read_fate
from whyso.agents.fates.record import ENDED, possible_fates
from whyso.errors import SourceError
from whyso.evals.corpora import corpus_settings
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Measure
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.runner import Runner
from whyso.evals.sheets import read_sheet, write_sheet
from whyso.progress import Reporter
from whyso.records import Fate, Thread
from whyso.retrieval.store import Store
from whyso.settings import Settings

_LABELS = Path(__file__).with_name("labels")  # model-labelled
_CORPORA = {"dev": "github-neovim", "test": "github-bitcoin-gui"}
_SAMPLE = {"pull": 80, "issue": 40}
_LAST_POSTS, _POST_TEXT = 14, 1200

MEASURES: dict[str, Measure] = {
    "pull_stated": ("pull_stated", "pull"),
    "pull_right": ("pull_right", "pull_stated"),
    "issue_stated": ("issue_stated", "issue"),
    "issue_right": ("issue_right", "issue_stated"),
}


class Label(BaseModel):
    """`closed` says that the thread shows none of the other fates."""

    corpus: str
    thread: str
    fate: Fate


def corpus_store(data: DataFolder, corpus: str, settings: Settings, reporter: Reporter) -> Store:
    return Store(corpus_settings(data, corpus, settings, reporter).home)


def evaluation(runner: Runner, split: Split, judge: Path | None = None) -> Evaluation:
    """On a filled sheet, or else on the labels that ship with whyso."""
    corpus = _corpus_of(split)
    labels = _judged(judge or _LABELS / f"fates-{split}.csv", corpus)
    store = corpus_store(runner.data, corpus, runner.settings, runner.reporter)

    @cache
    def found(key: str) -> tuple[int, Thread]:
        if not (ids := store.find(key)):
            raise SourceError(f"{key} is labelled, but is not in {corpus}")
        return ids[0], store.thread(ids[0])

    def by_record(label: Label) -> Fate:
        possible = possible_fates(store, *found(label.thread))
        return "closed" if "closed" in possible else possible[0]

    def by_whyso(label: Label) -> Fate:
        id, thread = found(label.thread)
        return read_fate(store, thread, possible_fates(store, id, thread)).fate

    def count(label: Label, fate: Fate) -> dict[str, float]:
        kind, is_stated = found(label.thread)[1].kind, fate != "closed"
        is_right = is_stated and fate == label.fate
        return {kind: 1, f"{kind}_stated": is_stated, f"{kind}_right": is_right}

    systems = {"whyso": by_whyso, "the record alone": by_record}
    cases = CaseSet(labels, systems, [counted(count, MEASURES)], "Reading endings", seed=0)
    return Evaluation("fates", split, "threads", [cases])


def export_sheet(runner: Runner, split: Split, path: Path) -> None:
    """A random sample of the threads that were closed unmerged, without whyso's answers."""
    if path.exists():
        raise SourceError(f"{path} exists; name a new file, since it may hold somebody's work")
    store = corpus_store(runner.data, _corpus_of(split), runner.settings, runner.reporter)
    headings = sorted(((store.heading(id), id) for id in store.ids()), key=lambda each: each[0].key)
    rows = []
    for kind, count in _SAMPLE.items():
        ids = [id for t, id in headings if t.kind == kind and t.ending in ("closed", "dropped")]
        for id in random.Random(0).sample(ids, min(count, len(ids))):
            thread = store.thread(id)
            rows.append([thread.key, kind, thread.title, _text_of(store, id, thread), ""])
    write_sheet(path, ("id", "kind", "title", "thread_text", "fate"), rows)
    runner.reporter.say(f"Wrote {path}. Give each row one of these fates: {', '.join(ENDED)}.")


def _corpus_of(split: Split) -> str:
    if split not in _CORPORA:
        raise SourceError(f"fates are scored on dev or test, since the model learnt from {split}")
    return _CORPORA[split]


def _judged(path: Path, corpus: str) -> list[Label]:
    if not path.is_file():
        raise SourceError(f"{path} does not exist; --export writes a sheet for --judge to score")
    labels = []
    for row in read_sheet(path):
        if (fate := row.get("fate", "").lower()) not in ENDED:
            raise SourceError(f"{path.name}, {row['id']}: fate must be one of {', '.join(ENDED)}")
        labels.append(Label(corpus=corpus, thread=row["id"], fate=fate))
    return labels


def _text_of(store: Store, id: int, thread: Thread) -> str:
    """What its page shows of its end: the last posts, the closing, and what names it."""
    people = [post for post in thread.posts if not post.bot]
    posts = [*people[:1], *people[1:][-_LAST_POSTS:]]
    sql = "SELECT DISTINCT thread FROM links WHERE key = ? AND thread != ?"
    naming = map(store.heading, store.db.column(sql, [thread.key, id]))
    parts = [
        f"Closed {thread.closed} by {thread.closed_by or 'someone'}. "
        f"Reason: {thread.state_reason or 'none'}. Labels: {', '.join(thread.labels) or 'none'}. "
        f"Closing commit: {thread.closing_commit or 'none'}. "
        f"{len(people) - len(posts)} earlier comments are left out.",
        *(f"Named by {t.kind} {t.key} ({t.state} {t.closed or ''}): {t.title}" for t in naming),
        *(
            f"{post.author}{' (maintainer)' * thread.is_by_maintainer(post)}, {post.date}:\n"
            + post.raw[:_POST_TEXT]
            for post in posts
        ),
    ]
    return "\n\n".join(parts)

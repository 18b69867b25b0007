"""Writes mined threads as a data folder, so that `whyso train` can learn from the chat miner."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from whyso.errors import WhysoError
from whyso.evals.labelled import (
    EXPORTED,
    ArgumentLabel,
    SentenceLabel,
    SolutionLabel,
    Split,
    ThreadLabel,
)
from whyso.records import Quote, Thread


def require_empty(folder: Path) -> None:
    """An export must not replace labels that someone has made or corrected."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WhysoError(f"{folder} is in use; give --export a new or empty folder")


def export_labels(threads: Iterable[Thread], folder: Path) -> dict[Split, int]:
    """Writes the threads and their labels, and says how many each split got."""
    require_empty(folder)
    labels, seen = dict[str, str](), Counter[str]()
    for thread in threads:
        if not thread.sentences():
            continue
        # A label names its thread by key, so a key that two trackers share needs a second corpus.
        seen[thread.key] += 1
        corpus = f"exported-{seen[thread.key]}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Threads may be private.
        _append(folder / "corpora" / f"{corpus}{EXPORTED}", [_as_json(thread)])
        place = hashlib.sha256(f"{corpus} {thread.key}".encode()).hexdigest()
        labels[place] = _label(thread, corpus).model_dump_json()
    if not labels:
        raise WhysoError("there is nothing to export: the chat miner has mined no thread yet")
    # The order is that of a hash, so a later export leaves nearly every thread in its split.
    lines = [labels[place] for place in sorted(labels)]
    tenth = max(len(lines) // 10, 1) if len(lines) >= 3 else 0
    splits: dict[Split, list[str]] = {
        "train": lines[2 * tenth :],
        "dev": lines[tenth : 2 * tenth],
        "test": lines[:tenth],
    }
    for split, own in splits.items():
        _append(folder / "labelled" / "threads" / f"{split}.jsonl", own)
    return {split: len(own) for split, own in splits.items()}


def _as_json(thread: Thread) -> str:
    """With every field that a miner reads, which a tracker's own formats could not all hold.

    Labels count characters in a post's raw body, and whyso's sentences count them in its text. So
    the text is written as the body.
    """
    posts = [post.model_copy(update={"raw": post.text}) for post in thread.posts]
    unmined = {"posts": posts, "mined": False, "problem": (), "solutions": ()}
    return json.dumps(dict(thread) | unmined, default=dict)


def _label(thread: Thread, corpus: str) -> ThreadLabel:
    sentences = thread.sentences()
    index_of = {quote.id: index for index, quote in enumerate(sentences)}

    def indexes(quotes: Iterable[Quote]) -> list[int]:
        return sorted(index_of[quote.id] for quote in quotes)

    return ThreadLabel(
        corpus=corpus,
        thread=thread.key,
        title=thread.title,
        sentences=[
            SentenceLabel(post=q.post, start=q.start, end=q.end, text=q.text) for q in sentences
        ],
        problem=indexes(thread.problem),
        solutions=[
            SolutionLabel(
                sentences=indexes(solution.quotes),
                outcome=solution.outcome,
                outcome_sentences=indexes(solution.outcome_quotes),
                # Only a decision record's consequences lack a side, and a label must have one.
                arguments=[
                    ArgumentLabel(stance=argument.stance, sentences=indexes(argument.quotes))
                    for argument in solution.arguments
                    if argument.stance != "unclear"
                ],
            )
            for solution in thread.solutions
        ],
    )


def _append(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)

"""Scores the rules that whyso shows, by a judge's verdicts.

No label says what a project's rules are. So a CSV sheet goes out with each rule and the posts
around its quotes, and comes back with a yes or a no: do the quotes state one rule, and is it the
project's?
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from whyso.api import Whyso
from whyso.errors import ModelError, SourceError
from whyso.evals.corpora import Corpora, Corpus
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Measure, Report
from whyso.evals.labelled import Split
from whyso.evals.results import digest
from whyso.evals.runner import Runner
from whyso.evals.sheets import YES_OR_NO, read_sheet, write_sheet
from whyso.records import Quote, Rule

SHOWN_MEASURES: dict[str, Measure] = {"quotes_a_rule": ("quotes", "rules")}
JUDGED_MEASURES: dict[str, Measure] = {"rule_accepted": ("accepted", "rules")}

_AROUND = 700  # characters of each post beside the quoted one, and on each side of the quote


class Shown(NamedTuple):
    corpus: Corpus
    rule: Rule

    @property
    def id(self) -> str:
        """It depends on words alone, so a verdict holds for every run that gives them."""
        return "r" + digest([(quote.thread, quote.text) for quote in self.rule.quotes])[:12]


def score_rules(
    runner: Runner,
    split: Split,
    corpus: str | None = None,
    *,
    export: Path | None = None,
    judge: Path | None = None,
) -> Report:
    """Every rule of each corpus of the split's questions, or of the one that is named."""
    if export and export.exists():
        raise SourceError(f"{export} exists; name a new file, since it may hold somebody's work")
    rows = {row["id"]: row for row in read_sheet(judge)} if judge else {}
    names = sorted({row.corpus for row in runner.data.questioned(split)})
    if not names:
        raise SourceError(f"{runner.data.path} has no labelled questions in the split {split}")
    if corpus and corpus not in names:
        raise SourceError(f"the split {split} has no corpus {corpus}; it has {', '.join(names)}")
    names = [corpus] if corpus else names
    corpora = Corpora(runner.data, runner.settings, runner.reporter)
    shown = [each for name in names for each in _rules_of(corpora[name], runner)]
    if not shown:
        raise SourceError(f"whyso found no rule in {', '.join(names)}, so there is none to score")
    if export:
        export_rules(export, shown)

    def count(_: Shown, each: Shown) -> dict[str, int]:
        counts = {"rules": 1, "quotes": len(each.rule.quotes)}
        verdict = rows.get(each.id, {}).get("verdict", "")
        if judge and verdict.lower() not in YES_OR_NO:
            raise SourceError(
                f"{judge.name}, {each.id}: verdict needs yes or no, and has {verdict!r}; "
                "--export writes the rows of this run"
            )
        return counts | ({"accepted": YES_OR_NO[verdict.lower()]} if judge else {})

    who = ", ".join(sorted({row["judge"] for row in rows.values() if row.get("judge")}))
    note = "Whether they are the project's needs --export, then --judge."
    if judge:
        note = f"Judge of the rules: {who or 'unnamed'}, in the sheet {judge.name}."
    measures = SHOWN_MEASURES | (JUDGED_MEASURES if judge else {})
    cases = CaseSet(shown, {"whyso": lambda each: each}, [counted(count, measures)], "Scoring")
    notes = [f"The rules of {', '.join(names)}.", note]
    return runner.run(Evaluation("rules", split, "rules", [cases], notes))


def export_rules(path: Path, shown: Sequence[Shown]) -> None:
    """The rows stand in the order of their ids, which hides how sure whyso is of each."""
    rows = (
        [
            each.id,
            "\n".join(f"{n}. {quote.text}" for n, quote in enumerate(each.rule.quotes, 1)),
            "\n\n".join(_setting(each.corpus, quote) for quote in each.rule.quotes),
            *("", ""),
        ]
        for each in sorted(shown, key=lambda each: each.id)
    )
    write_sheet(path, ("id", "quotes", "threads", "verdict", "judge"), rows)


def _rules_of(corpus: Corpus, runner: Runner) -> Iterator[Shown]:
    found = Whyso(corpus.settings, runner.reporter).overview(limit=0, rules=None)
    for warning in found.warnings:
        if warning.code == "rules_incomplete":
            raise ModelError(warning.text)
    return (Shown(corpus, rule) for rule in found.rules)


def _setting(corpus: Corpus, quote: Quote) -> str:
    """The thread's title, and the quote's post between the one before it and the one after."""
    thread = corpus.thread_of(quote)
    posts = [post for post in thread.posts if not post.bot]
    at = next(at for at, post in enumerate(posts) if post.id == quote.post)
    lines = [f"=== {thread.key}: {thread.title} ({thread.state}), {quote.date}"]
    for post in posts[max(at - 1, 0) : at + 2]:
        start, end = (quote.start, quote.end) if post is posts[at] else (0, 0)
        lines.append(f"{post.author} wrote: {post.text[max(start - _AROUND, 0) : end + _AROUND]}")
    return "\n".join(lines)

"""The headings and phrases that terminal text, Markdown and HTML share."""

import re
from collections.abc import Sequence
from typing import Literal

from whyso.records import (
    Added,
    Answer,
    Basis,
    Coverage,
    ModelUse,
    Outcome,
    Quote,
    Side,
    Source,
    Stance,
    Status,
    Thread,
    alias_of,
    is_place,
)

Heading = Literal[
    "reverted",
    "replaced",
    "because",
    "said",
    "possibly",
    Outcome,
    "against",
    "favour",
    "positions",
    "from",
    "went_in",
    "elsewhere",
    "later",
    "also",
    "nearest",
]
HEADINGS: dict[Heading, str] = {
    "reverted": "Reverted by",
    "replaced": "Replaced by",
    "because": "Because",
    "said": "On record",
    "possibly": "Possibly",
    "adopted": "Chosen",
    "rejected": "Turned down",
    "open": "Proposed",
    "against": "Against",
    "favour": "In its favour",
    "positions": "Positions",
    "from": "From",
    "went_in": "Went in with",
    "elsewhere": "Elsewhere",
    "later": "Later",
    "also": "Also",
    "nearest": "Nearest",
}
PROBLEM = "Problem"
ANALYSIS = "Analysis"
TRADE_OFF = "Trade-off"

BY_A_MODEL = "written by a model"
STRUCK = "struck by the Reviewer"
NOT_RECORDED = "Nothing on record answers this."
NOT_FOUND = "The tracker's own search found no thread that answers this. Another may."
UNSURE = "whyso is not sure that it has found the reason."
FALSE_PREMISE = "The record contradicts what the question takes for granted."
VERDICTS = {"not_recorded": NOT_RECORDED, "not_found": NOT_FOUND, "false_premise": FALSE_PREMISE}
PARTIAL = "The record answers only a part of the question."
IN_SHORT = "In short"
ADVICE = "A large model reads far better: set one with --model."
SAME_QUOTES = "It picked the same quotes."
REASON_ABOVE = "the reason quoted above"
NO_OPTIONS = "The miner found no design options in this thread."
MINED = "The words are exact; their grouping, stances and outcomes are a model's reading."
SIDES: dict[Side, str] = {"gain": "Gained", "cost": "Paid"}
NONE_FOUND: dict[Side, str] = {
    "gain": "whyso could not pick out a gain.",
    "cost": "whyso could not pick out a cost, though the thread may name one.",
}
STRUCK_QUOTES = "Struck"
A_WEB_PAGE = "a web page"
_HOW_TO_WRITE = "For a written analysis, choose a chat model with --model."
NOTHING_TO_ADD = f"Nothing to add. {_HOW_TO_WRITE}"
NO_COST_TO_ADD = f"{NONE_FOUND['cost']} {_HOW_TO_WRITE}"
NOT_IN_THE_STORE = f"whyso found nothing to quote in the store. {_HOW_TO_WRITE}"
NOT_ON_THE_WEB = f"whyso found nothing to quote in the store or on the web. {_HOW_TO_WRITE}"
# The figure is the agents' share of misleading points in docs/evaluation.md.
SMALL_MODEL_MISLEADS = (
    "In tests with no record to draw on, 32% of this small model's points misled."
)
NOTHING_STOOD = "The model wrote nothing that passed the checks."
OUTCOMES: dict[Outcome, str] = {
    "adopted": "adopted",
    "rejected": "rejected",
    "open": "outcome unknown",
}
STANCES: dict[Stance, str] = {"pro": "for", "con": "against", "unclear": "argued"}
BASES: dict[Basis, str] = {
    "recorded": "a quote says it",
    "web": "a web page says it",
    "inferred": "the model's own view",
}

_OPENING_WORDS, _OPENING_CHARACTERS = 4, 40

# Control characters, and those that turn the direction of the text around them.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """The text on one line, with any character that could steer a terminal spelt out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"[\t\n]", " ", text))


def facts(thread: Thread) -> list[str]:
    """How the thread ended, and when."""
    when = thread.closed[:7] if thread.closed else ""
    since = f"raised {thread.created[:7]}" if thread.created and not when else ""
    found = [
        f"{thread.state} {when}".strip(),
        "" if thread.continued_in and thread.fate != "done" else fate_words(thread),
        since,
        f"in {', '.join(thread.versions)}" if thread.versions else "",
        f"Continued in {short_key(thread.continued_in, thread)}" if thread.continued_in else "",
    ]
    return [fact for fact in found if fact]


def fate_words(thread: Thread) -> str:
    """Its fate, where that is known and says more than its state does."""
    if thread.fate_inferred:
        return f"seems {thread.fate}"
    fate = thread.fate or "closed"
    return fate if fate != thread.state == "closed" else ""


def short_key(key: str, beside: Thread) -> str:
    """Shortens `owner/repo#12` to `#12` beside a thread of the same repository."""
    repo, _, number = key.rpartition("#")
    return f"#{number}" if repo and beside.key.startswith(repo + "#") else alias_of(key)


def option_above(place: int, among: int) -> str:
    """Points to one of the reasons, of which an answer shows at most three."""
    which = f"{('first', 'second', 'third')[place]} " if among > 1 else ""
    return f"the option in the {which}quote above"


def quoted_above(texts: Sequence[str]) -> str:
    """Points to sentences by their first few words."""
    openings = (" ".join(text.split()[:_OPENING_WORDS])[:_OPENING_CHARACTERS] for text in texts)
    return "quoted above: " + ", ".join(f'"{opening} ..."' for opening in openings)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves a name such as "SDK" as it is."""
    return text[:1].upper() + text[1:]


def day(date: str | None) -> str:
    return date[:10] if date else "undated"


def byline(quote: Quote) -> str:
    if is_place(quote.thread) and not quote.date:  # A file does not say who wrote it.
        return quote.thread.rpartition("/")[2]
    author = named(quote.author, quote.maintainer)
    return f"{author}, {day(quote.date)}" if quote.date else author


def named(author: str, maintainer: bool) -> str:
    return f"{author} (maintainer)" if maintainer else author


def searched(coverage: Coverage) -> str:
    newest = f", the newest from {coverage.newest[:7]}" if coverage.newest else ""
    names = ", ".join(coverage.sources[:3]) + (" and others" if coverage.sources[3:] else "")
    dates = (("since", coverage.since), ("before", coverage.before))
    span = " and ".join(f"{word} {date[:10]}" for word, date in dates if date)
    opened = f" opened {span}" if span else ""
    if words := ", ".join(coverage.keywords):
        found = f"{counted(coverage.threads, 'thread')}{opened}"
        if not coverage.threads:
            return f"The search of {names} found {found} for: {words}."
        return f"Searched only the {found} that the search of {names} found for: {words}."
    if not names:
        return "The store holds no threads to search."
    return f"Searched {held(coverage)} of {names}{opened}{newest}."


def name_to_show(thread: Thread, coverage: Coverage) -> str:
    """What to give `show`. It can fetch a thread that is not in the store only by its link."""
    return thread.url if coverage.keywords and thread.url else alias_of(thread.key)


def read_by(answer: Answer) -> str:
    return f"As {answer.read_by} reads it"


def model_use(use: ModelUse) -> str:
    sent = f"{counted(use.tokens_sent, 'token')} sent, {use.tokens_received:,} received"
    return f"{counted(use.calls, 'call')} to the model: {sent}."


def effects(added: Added) -> str:
    removed = f", {added.removed:,} removed" if added.removed else ""
    noun = "correction" if added.is_corrections else "thread"
    new = _parts(added.added) if added.is_repository else counted(added.added, noun)
    others = f"{added.updated:,} updated, {added.unchanged:,} unchanged{removed}"
    return f"{new} added, {others}"


def holdings(source: Source) -> str:
    """How many threads a source has, and when it was last read."""
    read = f"read {day(source.read)}" if source.read else "not read to its end"
    return f"{held(source)} · {read}"


def held(count: Coverage | Source | Status) -> str:
    """So many threads, and so many parts of a repository."""
    threads, parts = counted(count.threads - count.in_repository, "thread"), count.in_repository
    if parts and count.threads > parts:
        return f"{threads} and {_parts(parts)}"
    return _parts(parts) if parts else threads


def _parts(number: int) -> str:
    nouns = "commit, comment or section" if number == 1 else "commits, comments and sections"
    return f"{number:,} {nouns}"


def progress(task: str, done: int, total: int | None) -> str:
    return f"{task}: {done:,}" + (f" of {total:,}" if total else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

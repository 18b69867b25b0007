"""What is shown of a Blame, and in what order. terminal/ and markdown/ each draw it."""

from collections.abc import Iterator
from typing import NamedTuple

from whyso.records import Blame, Commit, DiffReview, LineReason, Origin, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.outline import Screen
from whyso.ui.render.wording import HEADINGS, counted

BEFORE_CHANGING = "Before you change it"
NO_REASON = "whyso found no sentence that it is sure gives the reason."

_MOST_PARAGRAPHS = 6
_LONGEST_PARAGRAPH = 600


class Cited(NamedTuple):
    quote: Quote
    where: str = ""
    lead: str = ""  # stands before the quote


class Entry(NamedTuple):
    """One row. One with no `label` goes on from the row above."""

    label: str
    item: Cited | Thread | str
    tone: str = ""  # the name of the label's colour
    essential: bool = True  # False for what may be left out where room is short


class BlameOutline(NamedTuple):
    origins: list[list[Entry]]
    others: str  # says how many commits are not shown, if any
    turned_down: list[Entry]


def blame_outline(blame: Blame) -> BlameOutline:
    """For each commit: what reversed it, the reasons, the commit itself, and its threads."""
    screen = Screen()
    threads = {thread.key: thread for answer in blame.answers for thread in answer.threads[:1]}
    origins = []
    for origin in blame.origins:
        # Several commits may be from one thread, which is shown under the first.
        own = [threads.pop(key) for key in origin.threads if key in threads]
        entries = [*_reversals(origin, screen), *_reasons(origin, screen), *_commit(origin)]
        origins.append(entries + [entry for thread in own for entry in _decision(thread, screen)])
    rest = blame.total - len(blame.origins)
    others = f"And {counted(rest, 'other commit')}; name fewer lines to see those." if rest else ""
    return BlameOutline(origins, others, list(_turned_down(blame, screen)))


def diff_summary(review: DiffReview) -> str:
    if not review.total:
        return "whyso found no committed line that this change alters or removes."
    text = f"This change alters or removes lines from {counted(review.total, 'commit')}."
    if review.total > len(review.touched):
        text += f" The {len(review.touched)} with the most such lines follow."
    return text


def _reversals(origin: Origin, screen: Screen) -> Iterator[Entry]:
    if revert := origin.reverted_by:
        yield Entry("Reverted by", f'{_committed(revert)}: "{revert.subject}"', "rejected")
    for reversal in origin.reversals:
        yield Entry(f"{reversal.kind.capitalize()} by", reversal.thread, "rejected")
        if reversal.quote:
            yield Entry("", Cited(screen.add(reversal.quote, {})))


def _reasons(origin: Origin, screen: Screen) -> Iterator[Entry]:
    new = [reason for reason in origin.reasons if not screen.has(reason.quote)]
    for place, reason in enumerate(new):
        context = {reason.quote.id: reason.context} if reason.context else {}
        cited = Cited(screen.add(reason.quote, context), _where(reason))
        yield Entry("" if place else HEADINGS["because"], cited, "because", essential=not place)
    if origin.reasons and not new:
        yield Entry(HEADINGS["because"], wording.REASON_ABOVE, "because")


def _where(reason: LineReason) -> str:
    source = reason.quote.thread
    return {
        "comment": f"the comment at {source}",
        "commit": f"commit {source[:10]}",
        "review": f"a review of this file in {alias_of(source)}",
        "thread": alias_of(source),
    }[reason.said_in]


def _commit(origin: Origin) -> Iterator[Entry]:
    """With no reason to show, the whole message is quoted, for the user to judge."""
    commit = origin.commit
    about = [_committed(commit), counted(origin.lines, "line"), *map(alias_of, origin.threads)]
    yield Entry("Commit", " · ".join(about))
    said = [commit.subject] if origin.reasons else commit.message.split("\n\n")
    for place, paragraph in enumerate(said[:_MOST_PARAGRAPHS]):
        if not place or len(paragraph) <= _LONGEST_PARAGRAPH:
            yield Entry("", f'"{paragraph}"', essential=not place)
    if origin.missing:
        yield Entry("", f"It names {', '.join(origin.missing)}, which the store does not hold.")
    if not origin.threads:
        yield Entry("", "No thread was found for this commit.")
    if not origin.reasons:
        yield Entry("", NO_REASON)


def _committed(commit: Commit) -> str:
    return f"{commit.hash[:10]} by {commit.author}, {wording.day(commit.date)}"


def _decision(thread: Thread, screen: Screen) -> Iterator[Entry]:
    yield Entry(HEADINGS["from"], thread)
    decision = thread.decision
    if decision and decision.outcome == "adopted":
        # Where the title states the option, the row above has said it.
        choice = [decision.choice] if decision.choice and not decision.titled else []
        for quote in screen.add_new(choice, decision.context):
            yield Entry(HEADINGS["adopted"], Cited(quote), "adopted", essential=False)
        for quote in screen.add_new(decision.against[:1], decision.context):
            yield Entry(HEADINGS["against"], Cited(quote), "against", essential=False)


def _turned_down(blame: Blame, screen: Screen) -> Iterator[Entry]:
    """An option whose ending whyso does not know is said only to have been proposed."""
    decisions = (answer.threads[0].decision for answer in blame.answers if answer.threads)
    alternatives = {a.solution: a for each in decisions if each for a in each.alternatives}
    for alternative in (alternatives[solution.id] for solution in blame.turned_down):
        outcome, argument = alternative.outcome, alternative.argument
        against = argument.quotes[:1] if argument and argument.stance == "con" else ()
        for quote in screen.add_new([alternative.quote], {}):
            yield Entry(HEADINGS[outcome], Cited(quote), outcome, essential=False)
            for objection in screen.add_new(against, {}):
                yield Entry("", Cited(objection, lead="against: "), essential=False)

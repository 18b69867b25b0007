"""A Review as a comment for a pull request."""

from collections.abc import Iterator, Sequence

from whyso.records import Point, Reversal, Review, Rule, Thread
from whyso.ui.render import wording
from whyso.ui.render.markdown.inline import literal, placed, quoted, titled

# GitHub refuses a comment of more than 65,536 characters.
_MOST_POINTS = 25


def review_comment(review: Review) -> str:
    outcomes = {solution.id: solution.outcome for solution in review.thread.solutions}

    def raised(point: Point) -> str:
        outcome = outcomes[point.solution] if point.kind == "proposal" else "open"
        ended = "" if outcome == "open" else f", **{outcome}**"
        return f"- {point.kind}{ended}: {quoted(point.quote)}"

    unanswered = [raised(point) for point in review.points if point.unanswered]
    answered = [raised(point) for point in review.points if not point.unanswered]
    earlier = [
        "\n  ".join([f"- {titled(thread)}", *_decided(review, thread)]) for thread in review.earlier
    ]
    people = [
        f"- {literal(person.name)}, {wording.counted(person.arguments, 'argument')}, such as "
        f"{quoted(person.quote)}"
        for person in review.people
    ]
    rules = list(map(rule_item, review.rules))
    parts = [
        f"## Design review of {titled(review.thread)}",
        "\n".join(_decided(review, review.thread)),
        _section("Concerns that nobody answered", unanswered),
        _section("Concerns that were answered", answered),
        _section("Rules that may bear on it", rules) if rules else "",
        _section("Earlier threads on the same matter", earlier),
        _section("Who argued about it before", people),
        f"Quoted by whyso. {wording.MINED} {literal(wording.searched(review.searched))}",
    ]
    return "\n\n".join(filter(None, parts))


def rule_item(rule: Rule) -> str:
    """Its clearest quote, and the others under that."""
    first, *others = map(placed, rule.quotes)
    exceptions = (f"**exception**: {placed(quote)}" for quote in rule.exceptions)
    return "\n  - ".join([f"- {first}", *others, *exceptions])


def decided_items(thread: Thread, reversals: Sequence[Reversal]) -> Iterator[str]:
    """What reversed a thread's decision, and then that decision, if whyso knows how it ended."""
    for reversal in reversals:
        yield f"- **{reversal.kind}** by {titled(reversal.thread)}"
    decision = thread.decision
    if decision and decision.is_stated and decision.outcome != "open":
        option = quoted(decision.choice) if decision.choice else "what its title says"
        yield f"- {decision.outcome}: {option}"
        for reason in decision.reasons[:1]:
            if reason != decision.choice:
                yield f"- because: {quoted(reason)}"


def _decided(review: Review, thread: Thread) -> Iterator[str]:
    return decided_items(thread, review.reversals.get(thread.key, ()))


def _section(heading: str, rows: list[str]) -> str:
    more = [f"- and {len(rows) - _MOST_POINTS} more"] if len(rows) > _MOST_POINTS else []
    return f"### {heading}\n\n" + "\n".join([*rows[:_MOST_POINTS], *more] or ["None found."])

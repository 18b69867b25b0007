"""A Review as a comment for a pull request."""

from whyso.records import Point, Review
from whyso.ui.render import wording
from whyso.ui.render.markdown.inline import argument_item, literal, quoted, titled

# GitHub refuses a comment of more than 65,536 characters.
_MOST_POINTS = 25


def review_comment(review: Review) -> str:
    outcomes = {solution.id: solution.outcome for solution in review.thread.solutions}

    def raised(point: Point) -> str:
        if point.kind == "objection":
            return argument_item("con", point.quote)
        outcome = outcomes[point.solution]
        return f"- {'' if outcome == 'open' else f'**{outcome}**: '}{quoted(point.quote)}"

    unanswered = [
        f"- {point.kind}: {quoted(point.quote)}" for point in review.points if point.unanswered
    ]
    earlier = [
        f"- {titled(thread)}"
        + "".join(f"\n  - adopted: {quoted(s.quotes[0])}" for s in thread.adopted()[:1])
        for thread in review.earlier
    ]
    people = [
        f"- {literal(person.name)}, {wording.counted(person.arguments, 'argument')}, such as "
        f"{quoted(person.quote)}"
        for person in review.people
    ]
    return "\n\n".join(
        [
            f"## Design review of {titled(review.thread)}",
            _section("Design points raised", list(map(raised, review.points))),
            _section("Points that nobody answered", unanswered),
            _section("Earlier threads on the same matter", earlier),
            _section("Who argued about it before", people),
            f"Quoted by whyso. {wording.MINED} {literal(wording.searched(review.searched))}",
        ]
    )


def _section(heading: str, rows: list[str]) -> str:
    more = [f"- and {len(rows) - _MOST_POINTS} more"] if len(rows) > _MOST_POINTS else []
    return f"### {heading}\n\n" + "\n".join([*rows[:_MOST_POINTS], *more] or ["None found."])

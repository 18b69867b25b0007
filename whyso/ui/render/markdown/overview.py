"""An Overview as one Markdown page. All of it is a quote, a title, or a heading written here."""

from collections.abc import Iterator

from whyso.records import Landmark, MainDecision, Overview
from whyso.ui.render import wording
from whyso.ui.render.markdown.inline import literal, quoted, titled
from whyso.ui.render.markdown.review import decided_items, rule_item

_READING = "The quotes are exact. Which of them state a rule or a decision is a model's reading."


def overview_page(overview: Overview) -> str:
    names = literal(", ".join(overview.searched.sources) or "the store")
    since = (overview.since or "")[:10]
    rules = list(map(rule_item, overview.rules))
    if overview.rules_left_out:
        rules.append(f"- {wording.counted(overview.rules_left_out, 'rule')} left out")
    parts = [
        f"# What has happened in {names} since {since}" if since else f"# An overview of {names}",
        "## Rules stated since then" if since else "## Standing rules",
        "\n".join(rules) or "whyso found none that maintainers have stated in two threads.",
        *_decisions(overview),
        f"{_READING} {literal(wording.searched(overview.searched))}",
    ]
    return "\n\n".join(parts)


def _decisions(overview: Overview) -> Iterator[str]:
    if overview.areas is None:
        return
    among = wording.counted(overview.settled, "thread")
    if overview.since:
        yield "## Decided, refused or reversed"
        among += " that ended since then"
    else:
        yield "## The decisions that later threads rely on most"
        among += " that have ended"
    yield f"Chosen from {among}." if overview.areas else f"whyso can tell none, among {among}."
    for area in overview.areas:
        if area.name or overview.areas[1:]:
            yield f"### {literal(area.name or 'Other')}"
        yield "\n".join("\n  ".join(_told(each)) for each in area.landmarks)


def _told(landmark: Landmark) -> Iterator[str]:
    thread, decision = landmark.thread, landmark.thread.decision or MainDecision()
    cited = f" · cited by {wording.counted(landmark.cited, 'later thread')}" * bool(landmark.cited)
    yield f"- {titled(thread)}{cited}"
    is_refused = thread.fate == "refused"
    if is_refused and thread.fate_quote and thread.fate_quote not in decision.reasons[:1]:
        yield f"- refused: {quoted(thread.fate_quote)}"
    if not (is_refused and decision.outcome == "adopted"):  # Two readings that disagree.
        yield from decided_items(thread, decision.reversals)

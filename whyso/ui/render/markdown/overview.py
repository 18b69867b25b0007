"""An Overview as one Markdown page. All of it is a quote, a title, or a heading written here."""

from collections.abc import Iterator

from whyso.records import Landmark, MainDecision, Overview
from whyso.ui.render import wording
from whyso.ui.render.markdown.inline import literal, quoted, titled
from whyso.ui.render.markdown.review import decided_items, rule_item

_READING = "The quotes are exact. Which of them state a rule or a decision is a model's reading."


def overview_page(overview: Overview) -> str:
    names = literal(", ".join(overview.searched.sources) or "the store")
    if since := overview.since and overview.since[:10]:
        title, rules = f"What has happened in {names} since {since}", "Rules stated since then"
        decisions, settled = "Decided, refused or reversed", " since then"
    else:
        title, rules = f"An overview of {names}", "Standing rules"
        decisions, settled = "The decisions that later threads rely on most", ""
    parts = [
        f"# {title}",
        f"## {rules}",
        "\n".join(map(rule_item, overview.rules))
        or "whyso found no rule that maintainers have stated in two threads.",
        f"## {decisions}",
    ]
    if overview.areas:
        among = wording.counted(overview.settled, "thread")
        parts.append(f"Chosen from the {among} that ended{settled}.")
    else:
        parts.append("whyso found no decision that it can tell.")
    for area in overview.areas:
        if area.name or overview.areas[1:]:
            parts.append(f"### {literal(area.name or 'Other')}")
        parts.append("\n".join("\n  ".join(_told(each)) for each in area.landmarks))
    return "\n\n".join([*parts, f"{_READING} {literal(wording.searched(overview.searched))}"])


def _told(landmark: Landmark) -> Iterator[str]:
    thread, decision = landmark.thread, landmark.thread.decision or MainDecision()
    cited = f" · cited by {wording.counted(landmark.cited, 'later thread')}" * bool(landmark.cited)
    yield f"- {titled(thread)}{cited}"
    is_refused = thread.fate == "refused"
    if is_refused and thread.fate_quote and thread.fate_quote not in decision.reasons[:1]:
        yield f"- refused: {quoted(thread.fate_quote)}"
    if not (is_refused and decision.outcome == "adopted"):  # Two readings that disagree.
        yield from decided_items(thread, decision.reversals)

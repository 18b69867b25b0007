"""The agents' steps, and warnings, as HTML."""

from collections.abc import Iterable, Sequence

from whyso.records import Notice, Step
from whyso.ui.render.html.tags import Html, button, prose, tag


def steps_html(done: Sequence[Step], doing: str | None, job: str | None) -> Html:
    """`job` is the id of the work, if it can be stopped."""
    rows = tag("ol.steps", (tag("li", tag("b", step.agent), " ", step.text) for step in done))
    if doing is None:
        return tag("details", tag("summary", "The agents' steps"), rows) if done else tag("div")
    stop = [button("button.small", "Stop", "stop", job=job)] if job else []
    return tag("div", tag("div.row.doing", stop, tag("p.working", doing, role="status")), rows)


def warnings_html(notices: Iterable[Notice]) -> Html:
    return tag("div", (tag("p.warning", prose(notice.text)) for notice in notices))

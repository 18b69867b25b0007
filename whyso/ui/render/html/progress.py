"""The agents' steps, and warnings, as HTML."""

from collections.abc import Iterable, Sequence

from whyso.records import (
    Notice,
    Step,
)
from whyso.ui.render.html.tags import Html, tag


def steps_html(done: Sequence[Step], doing: str | None) -> Html:
    rows = tag("ol.steps", (tag("li", tag("b", step.agent), " ", step.text) for step in done))
    if doing is not None:
        return tag("div", rows, tag("p.working", doing, role="status"))
    return tag("details", tag("summary.muted", "The agents' steps"), rows) if done else Html()


def warnings_html(notices: Iterable[Notice]) -> Html:
    return tag("div", (tag("p.warning", notice.text) for notice in notices))

"""What the store holds, and what a source added to it, as HTML."""

from collections.abc import Sequence

from whyso.records import Added, Status
from whyso.ui.render import wording
from whyso.ui.render.html.tags import Html, tag


def welcome_html(status: Status, questions: Sequence[str]) -> Html:
    if not status.threads:
        how = "Open the Sources tab, and paste a GitHub or Jira URL or upload an export."
        return tag("div.welcome", tag("h3", "The store is empty"), tag("p", how))
    return tag(
        "div.welcome",
        tag("h3", f"Ask why, of {wording.held(status)}"),
        tag("p.muted", "What was said is quoted, and what is inferred says so."),
        (tag("button.suggestion", question, data_question=question) for question in questions),
    )


def sources_html(status: Status) -> Html:
    rows = (
        tag("li", tag("b", source.name), " · ", wording.holdings(source))
        for source in status.source_list
    )
    return tag("ul.threads", rows) if status.sources else tag("p.muted", "No source yet.")


def added_html(added: Added) -> Html:
    return tag("p", added.source, ": ", wording.effects(added))

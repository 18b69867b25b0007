"""What the store holds, and what a source added to it, as HTML."""

from collections.abc import Collection, Sequence

from whyso.records import Added, Source, Status
from whyso.ui.render import wording
from whyso.ui.render.html.tags import Html, asking_button, button, tag


def welcome_html(status: Status, questions: Sequence[str], doing: str | None) -> Html:
    """`doing` is what the search for more questions is at, which may be a model's download."""
    if not status.threads:
        how = "Open the Sources tab, and paste a tracker's URL or upload an export."
        return tag("div.welcome", tag("h2", "The store is empty"), tag("p", how))
    suggestions = (asking_button("button.suggestion", each, each) for each in questions)
    promise = "What was said is quoted, and what is inferred says so."
    return tag(
        "div.welcome",
        tag("h2", f"Ask why, of {wording.held(status)}"),
        tag("p", promise, " You can also ask whether something has been tried."),
        tag("div", suggestions),
        [tag("p.muted.looking", doing)] if doing else [],
    )


def sources_html(status: Status, removable: Collection[Source]) -> Html:
    if not status.sources:
        return tag("p.muted", "No source yet.")
    rows = (_source(source, source in removable) for source in status.source_list)
    notes = []
    if status.unembedded:
        passages = wording.counted(status.unembedded, "passage")
        notes.append(f"{passages} can be found by keyword only so far. Sync finishes them.")
    if len(removable) < status.sources:
        notes.append("You can remove your own uploads. The server's owner can remove the rest.")
    return tag("div", tag("ul.sources", rows), (tag("p.muted", note) for note in notes))


def added_html(added: Added) -> Html:
    return tag("p", added.source, ": ", wording.effects(added))


def _source(source: Source, is_removable: bool) -> Html:
    name = source.name
    warning = f"Remove {name}? Its words will be taken out of everyone's saved answers too."
    remove = button("button.small", "Remove", "remove", source=name, confirm=warning)
    return tag(
        "li.row",
        tag("div", tag("b", name), tag("cite", wording.holdings(source))),
        button("button.small", "Sync", "sync", source=name),
        [remove] if is_removable else [],
    )

"""Writes HTML elements. `tag` escapes every string that it is given."""

import html
import re
from collections.abc import Iterable

from whyso.ui.render import wording

# Gradio runs a component's value through its templates, so their marks are escaped too.
_TEMPLATE_MARKS = str.maketrans({mark: f"&#{ord(mark)};" for mark in "${}`\\"})
_COMMAND = re.compile(r"(`whyso [^`]{1,200}`|(?<!\S)--[a-z][a-z-]{1,30})")


class Html(str):
    """Markup that `tag` wrote, and so does not escape again."""


def tag(spec: str, *children: str | Iterable[str], **attributes: str | None) -> Html:
    """`spec` is a name and classes, as in `div.card.adopted`."""
    name, *classes = spec.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{_escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    pieces = (each for child in children for each in ([child] if isinstance(child, str) else child))
    inside = "".join(each if isinstance(each, Html) else _escaped(each) for each in pieces)
    return Html(f"<{name}{written}>" + ("" if name == "input" else f"{inside}</{name}>"))


def button(spec: str, label: str | Iterable[str], action: str, **arguments: str | None) -> Html:
    """A click has the chat's server perform the action. `confirm` is a question to ask first."""
    data = {f"data_{name}": value for name, value in arguments.items()}
    return tag(spec, label, type="button", data_action=action, **data)


def asking_button(spec: str, label: str, question: str) -> Html:
    """It asks with the Ask form's choices. A submit button would take that form's Enter too."""
    data = {"data_action": "ask", "data_question": question, "data_source": ""}
    return tag(spec, label, type="button", form="asking", **data)


def part(style: str, heading: str, items: Iterable[Html]) -> Html:
    """A heading, with its items beside it."""
    return tag(f"div.part.{style}", tag("h4", heading), items)


def prose(text: str) -> list[str]:
    """For whyso's own words, in which a command or a flag is set as code."""
    pieces = enumerate(_COMMAND.split(text))
    return [tag("code", piece.strip("`")) if place % 2 else piece for place, piece in pieces]


def link(url: str | None) -> Html:
    if not url or not url.lower().startswith(("https://", "http://")):
        return Html()
    return tag(
        "span", " · ", tag("a", "link", href=url, target="_blank", rel="noopener noreferrer")
    )


def _escaped(text: str) -> str:
    lines = "\n".join(map(wording.inert, text.split("\n")))
    return html.escape(lines).translate(_TEMPLATE_MARKS)

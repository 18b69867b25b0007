"""Writes HTML elements. `tag` escapes every string that it is given."""

import html
from collections.abc import Iterable

from whyso.ui.render import wording

# Gradio runs a component's value through its templates, so their marks are escaped too.
_TEMPLATE_MARKS = str.maketrans({mark: f"&#{ord(mark)};" for mark in "${}`\\"})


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
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, Html) else _escaped(part) for part in parts)
    return Html(f"<{name}{written}>{inside}</{name}>")


def link(url: str | None) -> Html:
    if not url or not url.lower().startswith(("https://", "http://")):
        return Html()
    return tag(
        "span", " · ", tag("a", "link", href=url, target="_blank", rel="noopener noreferrer")
    )


def _escaped(text: str) -> str:
    lines = "\n".join(map(wording.inert, text.split("\n")))
    return html.escape(lines).translate(_TEMPLATE_MARKS)

"""Prose in a Jira issue's custom fields, such as "Design rationale", as posts."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from whyso.records import Markup, Post
from whyso.retrieval.sources.posts import FIELD_PREFIX, make_post

_WORD = re.compile(r"(?<![\w/.=@-])[^\W\d_]{2,}(?=[,.;:!?)]?(?:[\s<]|$))")
_SENTENCE_END = re.compile(r"[^\W\d_][.!?](?:[\s<]|$)")
# Chinese, Japanese and Thai put no spaces between words.
_UNSPACED_PHRASE = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{6}")
# Plug-ins keep their own data in fields, as JSON or as printed Java objects.
_PLUGIN_DATA = re.compile(r'\s*(?:\[?\{\s*(?:"|[\w ]{1,40}=)|[\w.]{1,200}@[0-9a-f]+\[)')


def field_posts(id: str, name: str, value: Any, url: str | None, markup: Markup) -> Iterator[Post]:
    """The field under its name as a heading, unless it holds a date, a choice or the like.

    Jira does not say who wrote a field, or when.
    """
    if isinstance(value, dict) and value.get("type") == "doc":
        heading = {"type": "heading", "content": [{"type": "text", "text": name}]}
        content = [heading] * bool(name) + (value.get("content") or [])
        body, markup = json.dumps(value | {"content": content}), "adf"
    elif isinstance(value, str) and _is_prose(value):
        title = f"<h4>{html.escape(name)}</h4>" if markup == "html" else f"h4. {name}\n\n"
        body = title * bool(name) + value
    else:
        return
    id = FIELD_PREFIX + id.removeprefix(FIELD_PREFIX)
    yield make_post(id=id, author=None, date=None, url=url, body=body, markup=markup)


def _is_prose(value: str) -> bool:
    if _PLUGIN_DATA.match(value):
        return False
    fewest_words = 2 if _SENTENCE_END.search(value) else 4
    return len(_WORD.findall(value)) >= fewest_words or bool(_UNSPACED_PHRASE.search(value))

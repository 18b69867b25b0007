"""Text, quotes and threads within one line of Markdown."""

import re
from urllib.parse import quote as percent_encoded

from whyso.records import Quote, Thread
from whyso.ui.render import wording

_ACTIVE = re.compile(r"[@#<>\[\]*_`~|\\&${}]|://|www\.|:[\w+-]+:|\bGH-\d", re.IGNORECASE)
_PUNCTUATED = re.compile(r"([(\"']*)(.*?)([.,;:!?)\"']*)")


def literal(text: str) -> str:
    """Words that could act go into code spans: GitHub notifies even an escaped @name."""
    return " ".join(map(_word, wording.inert(text).split()))


def link(label: str, url: str | None) -> str:
    if not url or not url.startswith(("https://", "http://")):
        return literal(label)
    return f"[{literal(label)}]({percent_encoded(url, safe=':/?#&=%+,;')})"


def quoted(quote: Quote) -> str:
    return f'"{literal(quote.text)}" ({link(wording.byline(quote), quote.url)})'


def titled(thread: Thread) -> str:
    facts = "".join(f" · {literal(fact)}" for fact in wording.facts(thread))
    return f"{link(thread.key, thread.url)} {literal(thread.title)}{facts}"


def _word(word: str) -> str:
    if not _ACTIVE.search(word):
        return word
    parts = _PUNCTUATED.fullmatch(word)
    assert parts
    before, core, after = parts.groups()
    if "(" in core and ")" in after:
        kept, _, after = after.rpartition(")")
        core += kept + ")"
    fence = "`" * (1 + max(map(len, re.findall("`+", core)), default=0))
    padding = " " * ("`" in core)
    return f"{before}{fence}{padding}{core}{padding}{fence}{after}"

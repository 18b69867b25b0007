"""Text, quotes and threads within one line of Markdown."""

import re
from urllib.parse import quote as percent_encoded

from whyso.records import Quote, Solution, Stance, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.standing_outline import Command

_ACTIVE = re.compile(r"[@#<>\[\]*_`~|\\&${}]|://|www\.|:[\w+-]+:|\bGH-\d", re.IGNORECASE)
_PUNCTUATED = re.compile(r"([(\"']*)(.*?)([.,;:!?)\"']*)")


def literal(text: str) -> str:
    """Puts each word that could be read as markup into a code span.

    A backslash would not do, since GitHub notifies the owner of even an escaped @name.
    """
    return " ".join(map(_word, wording.inert(text).split()))


def own_words(text: str) -> str:
    """Words of whyso's own, which may hold people's names."""
    return f"`{text}`" if isinstance(text, Command) else literal(text)


def link(label: str, url: str | None) -> str:
    if not url or not url.startswith(("https://", "http://")):
        return literal(label)
    return f"[{literal(label)}]({percent_encoded(url, safe=':/?#&=%+,;')})"


def quoted(quote: Quote) -> str:
    return f'"{literal(quote.text)}" ({link(wording.byline(quote), quote.url)})'


def placed(quote: Quote) -> str:
    """A quote that stands without its thread."""
    return f"{quoted(quote)}, in {literal(alias_of(quote.thread))}"


def keyed(thread: Thread) -> str:
    return link(alias_of(thread.key), thread.url)


def titled(thread: Thread) -> str:
    facts = "".join(f" · {literal(fact)}" for fact in wording.facts(thread))
    return f"{keyed(thread)} {literal(thread.title)}{facts}"


def option_item(option: Solution) -> str:
    return f"- option, {wording.OUTCOMES[option.outcome]}: {quoted(option.quotes[0])}"


def argument_item(stance: Stance, quote: Quote) -> str:
    """An item that is indented to stand under its option."""
    return f"  - {wording.STANCES[stance]}: {quoted(quote)}"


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

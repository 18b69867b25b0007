"""The terminal's layout: labels in a margin, wrapped rows beside them, and numbered links."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from whyso.records import Quote, Solution, Stance, Thread, alias_of, is_place
from whyso.ui.render import wording
from whyso.ui.render.standing_outline import Command
from whyso.ui.render.wording import inert

# Plain text, or text and its style.
Part = str | tuple[str, str]

COLOURS = {
    "reverted": "red",
    "replaced": "red",
    "because": "green",
    "said": "green",
    "possibly": "yellow",
    "favour": "green",
    "against": "red",
    "adopted": "green",
    "rejected": "red",
    "open": "yellow",
    "pro": "green",
    "con": "red",
    "unclear": "dim",
    "gain": "green",
    "cost": "red",
    "recorded": "green",
    "web": "blue",
    "inferred": "italic magenta",
}
_MARGIN = 16
# A terminal that is narrower than this has no room for the margin.
_NARROW = 60
_LONGEST_PLACE = 56


class Page:
    """The output for one result. Each post that is quoted gets a number and a link."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._margin = _MARGIN if console.width >= _NARROW else 2
        self._numbers: dict[str, int] = {}
        self._listed = 0
        self._label = Text()

    def line(self, *parts: Part) -> None:
        """A line that starts at the left edge, and is not wrapped."""
        self._console.print(_text(parts), soft_wrap=True)

    def heading(self, thread: Thread) -> None:
        self.line(*title(thread))
        self.link("", thread.url)

    def section(self, label: str, colour: str = "") -> None:
        """The label stands in the margin of the next row, if there is one."""
        self._label = _text([(label, f"bold {colour}")])

    def row(self, *parts: Part, indent: int = 0) -> None:
        """Text that is wrapped to the right of the margin. A label too wide for that goes above."""
        margin, label, self._label = self._margin, self._label, Text()
        if label.cell_len >= margin:
            self._console.print(label, soft_wrap=True)
            label = Text()
        width = max(self._console.width - margin - indent - 2, 10)
        for place, line in enumerate(_text(parts).wrap(self._console, width)):
            line.rstrip()
            padding = " " * (margin - label.cell_len + indent + 2 * bool(place))
            self._console.print(Text.assemble(label, padding, line), soft_wrap=True)
            label = Text()

    def words(self, text: str, style: str = "", indent: int = 0) -> None:
        """A row of whyso's own words. A command stays on one line, so that it can be pasted."""
        if isinstance(text, Command):
            self.line(" " * (self._margin + indent), (text, "bold"))
        else:
            self.row((text, style), indent=indent)

    def quote(self, quote: Quote, *lead: Part, indent: int = 0, where: str = "") -> None:
        """A row with a quote and its author. `where` names the quote's thread."""
        byline = wording.byline(quote) + (f", in {where}" if where else "")
        self.row(*lead, f'"{quote.text}"  ', (byline, "dim"), self.number(quote.url), indent=indent)

    def thread(self, thread: Thread, *lead: Part, indent: int = 0, linked: bool = True) -> None:
        """A row with a thread's key, title and ending."""
        self.row(*lead, *title(thread), self.number(thread.url if linked else None), indent=indent)

    def number(self, url: str | None) -> Part:
        """The mark, such as [1], by which `links` will list this address."""
        number = self._numbers.setdefault(url, len(self._numbers) + 1) if url else None
        return (f" [{number}]" if number else "", "cyan")

    def links(self) -> None:
        """Lists the addresses that were numbered since the last such list."""
        for url, number in list(self._numbers.items())[self._listed :]:
            self.link(f"[{number}] ", url)
        self._listed = len(self._numbers)

    def link(self, lead: str, url: str | None) -> None:
        if url:
            self._console.print(Text(lead + inert(url), "dim"), soft_wrap=True)


def title(thread: Thread) -> list[Part]:
    facts = "".join(f" · {fact}" for fact in wording.facts(thread))
    # A path that would be broken over two lines is shown by its end, which `show` also takes.
    is_long = is_place(thread.key) and len(thread.key) > _LONGEST_PLACE
    key = "/".join(thread.key.split("/")[-2:]) if is_long else alias_of(thread.key)
    return [(key, "bold cyan"), "  ", (thread.title, "bold"), (facts, "dim")]


def outcome_label(solution: Solution) -> Part:
    return wording.OUTCOMES[solution.outcome], COLOURS[solution.outcome]


def stance_label(stance: Stance) -> Part:
    return f"{wording.STANCES[stance]}: ", COLOURS[stance]


def _text(parts: Iterable[Part]) -> Text:
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((inert(text), style) for text, style in pairs))

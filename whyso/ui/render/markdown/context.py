"""A thread and a history as blocks of Markdown for another model's prompt."""

from collections.abc import Iterator

from whyso.records import (
    History,
    Quote,
    Solution,
    Thread,
)
from whyso.ui.render import wording
from whyso.ui.render.decision_outline import Line, change_lines, decision_sections, verdict
from whyso.ui.render.markdown.block import CHARACTERS, Row, bounded, ending
from whyso.ui.render.markdown.inline import (
    argument_item,
    literal,
    option_item,
    own_words,
    quoted,
    titled,
)


def decision_context(thread: Thread, characters: int = CHARACTERS) -> str:
    """When room is short, the alternatives go first, and then all but each heading's first line."""
    rows = [Row(0, titled(thread))]
    if said := verdict(thread):
        rows.append(Row(0, literal(said)))
    for heading, style, lines in decision_sections(thread):
        first = {"problem": 1.5, "alternatives": 4}.get(style, 1)
        for place, line in enumerate(lines):
            label = "  - " if line.beneath else f"- {heading}: "
            rank = first if style in ("positions", "elsewhere") else first + place
            rows.append(Row(rank, label + text_of(line)))
    return bounded(rows, characters)


def thread_context(thread: Thread, characters: int = CHARACTERS) -> str:
    """The miner's whole tree."""
    rows = [Row(0, titled(thread))]
    for place, quote in enumerate(thread.problem):
        rows.append(Row(1 + 3 * place, f"- {wording.PROBLEM.lower()}: {quoted(quote)}"))
    ranked = sorted(thread.solutions, key=lambda s: (s.outcome == "open", -len(s.argued())))
    for place, solution in enumerate(ranked):
        rows += _whole_option_rows(solution, 1 + place / 2)
    if not ranked:
        rows.append(Row(0, wording.NO_OPTIONS))
    return bounded(rows, characters)


def history_context(history: History) -> str:
    rows = [] if history.changes else [Row(0, wording.NOT_RECORDED)]
    for change in history.changes:
        rows.append(Row(1, f"- {wording.day(change.date)} {titled(change.thread)}"))
        for line in change_lines(change):
            # That a decision was undone matters more than its words.
            rows.append(Row(1 if isinstance(line.content, Thread) else 2, f"  - {text_of(line)}"))
    return bounded([*rows, *ending(history.searched, history.warnings)], 2 * CHARACTERS)


def text_of(line: Line) -> str:
    lead = f"{line.lead}: " if line.lead else ""
    match line.content:
        case Quote():
            return lead + quoted(line.content)
        case Thread():
            return lead + titled(line.content)
        case str():
            return lead + own_words(line.content)


def _whole_option_rows(option: Solution, rank: float) -> Iterator[Row]:
    lead, *rest = option.quotes
    yield Row(rank, option_item(option))
    for place, quote in enumerate(q for q in rest if q not in option.argued()):
        yield Row(rank + 1.5 + place, f"  - detail: {quoted(quote)}")
    for stance in wording.STANCES:
        # An argument that takes no clear side is left out sooner.
        first = rank + (3 if stance == "unclear" else 1)
        for place, quote in enumerate(q for q in option.argued(stance) if q != lead):
            yield Row(first + place, argument_item(stance, quote))

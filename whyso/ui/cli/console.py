"""Standard output holds results; progress, warnings and errors go to standard error."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from whyso.progress import Reporter
from whyso.records import Notice, Step
from whyso.ui.render.terminal.page import Page
from whyso.ui.render.wording import inert, progress

Record = TypeVar("Record", bound=BaseModel)

# Exit codes. Typer itself exits with 2 when a command is used wrongly.
FAILED, DONE_IN_PART = 1, 3

_PART_FAILED = {"skipped", "model_failed", "source_failed"}
_MOST_WARNINGS = 20
_WIDEST = 110
_ERASE_LINE_AND_SHOW_CURSOR = b"\r\x1b[2K\x1b[?25h"


def results() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST
    return console


def new_page() -> Page:
    return Page(results())


def print_json(value: BaseModel | dict[str, Any]) -> None:
    plain = value.model_dump(mode="json") if isinstance(value, BaseModel) else value
    print(json.dumps(plain), flush=True)


def print_record(record: Record, as_text: Callable[[Page, Record], None], as_json: bool) -> None:
    if as_json:
        print_json(record)
    else:
        as_text(new_page(), record)


class TerminalReporter(Reporter):
    """A bar on a terminal; in a log, a line for each tenth of a long task."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False)
        self._lock = threading.Lock()
        self._bar: tuple[str, Progress, TaskID] | None = None
        self._logged: dict[str, int] = {}

    def say(self, text: str, style: str = "dim") -> None:
        self._console.print(Text(inert(text), style), soft_wrap=True)

    def step(self, task: str, done: int, total: int | None) -> None:
        with self._lock:
            if self._console.is_terminal:
                self._draw(inert(task), done, total)
                return
            tenth = 10 * done // total if total else done // 1000
            if tenth != self._logged.get(task, 0) and (total is None or total >= 30):
                self.say(progress(task, done, total))
            self._logged[task] = tenth

    def report_steps(self, events: Iterable[Record | Step], *, shown: bool) -> Iterator[Record]:
        """Passes on all but the agents' steps. Those are worth showing if a model is at work."""
        for event in events:
            if not isinstance(event, Step):
                yield event
            elif shown:
                self.say(f"{event.agent}: {event.text}")

    def close(self) -> None:
        if self._bar:
            self._bar[1].stop()
            self._bar = None

    def erase_bar(self) -> None:
        """For a signal handler, which may have interrupted code that holds the console's locks."""
        if self._bar:
            os.write(sys.stderr.fileno(), _ERASE_LINE_AND_SHOW_CURSOR)

    def error(self, error: object) -> None:
        self.close()
        self.say(f"error: {error}", "red")

    def warn(self, warnings: Iterable[Notice]) -> int:
        """Shows the warnings, and gives the exit code that they call for."""
        notices = list(warnings)
        for notice in notices[:_MOST_WARNINGS]:
            self.say(f"warning: {notice.text}", "yellow")
        if hidden := notices[_MOST_WARNINGS:]:
            self.say(f"warning: and {len(hidden):,} more; --json lists them all", "yellow")
        return DONE_IN_PART if any(notice.code in _PART_FAILED for notice in notices) else 0

    def _draw(self, task: str, done: int, total: int | None) -> None:
        if not self._bar or self._bar[0] != task:
            self.close()
            columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
            bar = Progress(
                TextColumn("{task.description}", markup=False),
                *columns,
                console=self._console,
                transient=True,
                redirect_stdout=False,
            )
            bar.start()
            self._bar = (task, bar, bar.add_task(task))
        self._bar[1].update(self._bar[2], completed=done, total=total)
        if done == total:
            self.close()

"""Runs a command on each of several inputs, and sums up how that went in one exit code."""

from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from whyso.errors import WhysoError
from whyso.settings import LONGEST_QUESTION
from whyso.ui.cli.console import DONE_IN_PART, FAILED, print_json
from whyso.ui.cli.options import reporter


def questions_in(stream: TextIO) -> Iterator[str]:
    """Each line that is not blank. Of one that is too long, only enough is kept to refuse it."""
    while line := stream.readline(LONGEST_QUESTION + 1):
        if len(line.removesuffix("\n")) > LONGEST_QUESTION:
            yield line
            while line and not line.endswith("\n"):
                line = stream.readline(LONGEST_QUESTION)
        elif line.strip():
            yield line.strip()


def run_each(items: Iterable[str], do: Callable[[str], int], json: bool) -> int:
    """One item's failure does not stop the rest.

    Among several lines of JSON, a failed item gets a line too, so that lines and items match up.
    """
    codes = []
    for item in items:
        try:
            codes.append(do(item))
        except WhysoError as error:
            reporter.error(error)
            codes.append(FAILED)
            if json and not (isinstance(items, list) and len(items) == 1):
                print_json({"input": item, "error": str(error)})
    if codes and all(code == FAILED for code in codes):
        return FAILED
    return DONE_IN_PART if any(codes) else 0

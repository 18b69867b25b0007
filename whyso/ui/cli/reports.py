"""Prints an evaluation's report, and gathers all the reports into a page and the manual."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.table import Table
from rich.text import Text
from typer import Option

from whyso.errors import WhysoError
from whyso.ui.cli.console import DONE_IN_PART, print_json, results
from whyso.ui.cli.options import (
    ResultsFolder,
    open_runner,
    reporter,
)
from whyso.ui.render.wording import inert

if TYPE_CHECKING:
    from whyso.evals.figures import Report

_MANUAL = Path("docs/evaluation.md")


def report(
    data: Annotated[
        Path | None, Option(help="Recompute the published table from this folder first.")
    ] = None,
    folder: ResultsFolder = None,
    out: Annotated[Path, Option(help="The page to write.")] = Path("whyso-report.html"),
    docs: Annotated[
        Path | None, Option(help=f"The manual whose tables to rewrite; else {_MANUAL}, if there.")
    ] = None,
) -> None:
    """Gather the last run of each evaluation into one HTML page, and into the manual."""
    from whyso.evals.rationale import published
    from whyso.evals.report import SECTIONS, html_page, regenerate

    runner = open_runner(data, folder)
    if data:
        runner.run(published.evaluation(runner, leaking=True))
    saved = runner.results
    if not any(map(saved.report, SECTIONS)):
        raise WhysoError(f"{saved.folder} holds no report; first run, say, `whyso eval miner`")
    out.write_text(html_page(saved), encoding="utf-8")
    print(f"Wrote {out}.")
    if (docs or _MANUAL.is_file()) and regenerate(docs or _MANUAL, saved):
        print(f"Rewrote the tables of {docs or _MANUAL}.")


def print_report(report: "Report", json: bool) -> None:
    if json:
        print_json(report.as_json())
        for failure in report.failures():  # The JSON only counts them.
            reporter.say(failure, "yellow")
        return
    headings, *rows = ([Text(inert(cell)) for cell in row] for row in report.rows())
    table = Table(box=None)
    for heading in headings:
        table.add_column(heading)
    for row in rows:
        table.add_row(*row)
    results().print(table)
    print("In brackets: 95% bootstrap intervals.", *map(inert, report.notes), sep="\n")


def exit_code(report: "Report") -> int:
    return DONE_IN_PART if any(own["failed"].value for own in report.systems.values()) else 0

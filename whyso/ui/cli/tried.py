"""`whyso tried`: the earlier requests and attempts for an idea."""

import sys
from typing import Annotated

import typer
from typer import Argument, BadParameter, Option

from whyso.ui.cli.batch import questions_in, run_each
from whyso.ui.cli.console import print_record
from whyso.ui.cli.options import Before, In, Json, Since, open_whyso, reporter
from whyso.ui.render.markdown.precedents import precedents_comment
from whyso.ui.render.terminal.precedents import print_precedents


def tried(
    idea: Annotated[
        list[str],
        Argument(
            help="A sentence, a draft, or a thread's key or link. - reads an idea a line from "
            "standard input."
        ),
    ],
    source: In = None,
    since: Since = None,
    before: Before = None,
    comment: Annotated[
        bool,
        Option("--comment", help="Print Markdown to post, or nothing if no attempt is found."),
    ] = False,
    json: Json = False,
) -> None:
    """List the earlier requests and attempts for an idea, and what became of each."""
    if comment and json:
        raise BadParameter("choose either --comment or --json")
    whyso, from_input = open_whyso(), idea == ["-"]

    def try_one(text: str) -> int:
        found = whyso.tried(text, source=source, since=since, before=before)
        if not comment:
            print_record(found, print_precedents, json)
        elif markdown := precedents_comment(found):
            print(markdown)
        if from_input and not json and (found.attempts or not comment):
            print(flush=True)
        return reporter.warn(found.warnings)

    ideas = questions_in(sys.stdin) if from_input else [" ".join(idea)]
    raise typer.Exit(run_each(ideas, try_one, json and from_input))

"""`whyso ask`: hands a question to the API, and its answer to the renderer."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, BadParameter, Option

from whyso.ui.cli.batch import questions_in, run_each
from whyso.ui.cli.console import new_page, print_json
from whyso.ui.cli.options import (
    BaseUrl,
    Before,
    DeviceOption,
    Json,
    Miner,
    Model,
    Since,
    Web,
    open_whyso,
    reporter,
)
from whyso.ui.render.markdown.answer import answer_markdown
from whyso.ui.render.terminal.answer import print_answer


def ask(
    question: Annotated[list[str], Argument(help="- reads a question a line from standard input.")],
    quick: Annotated[
        bool | None,
        Option("--quick/--full", help="Stop at the recorded answer, or run the agents."),
    ] = None,
    source: Annotated[
        str | None,
        Option(
            "--in",
            metavar="NAME|URL",
            help="Only this source. For a project that is not in the store, give its URL: the "
            "question's keywords then go to its tracker's own search.",
        ),
    ] = None,
    since: Since = None,
    before: Before = None,
    web: Web = None,
    model: Model = None,
    base_url: BaseUrl = None,
    check: Annotated[
        bool | None, Option("--check/--no-check", help="Have the model check the mined options.")
    ] = None,
    miner: Miner = None,
    format: Annotated[
        Literal["text", "markdown"], Option(help="markdown: with a link for each quote, to paste.")
    ] = "text",
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Answer a question with quotes, then have the agents weigh the trade-off."""
    if json and format != "text":
        raise BadParameter("give --json or --format, and not both")
    whyso = open_whyso(
        quick=quick,
        web=web,
        model=model,
        base_url=base_url,
        check=check,
        miner=miner,
        device=device,
    )
    if check and whyso.settings.quick:
        reporter.say("A quick answer calls no chat model, so the options are not checked.")
    from_input = question == ["-"]

    def ask_one(text: str) -> int:
        # The quotes arrive first. Without --quick, the answer comes again with its analysis.
        # Only the JSON holds the miner's options, so the text does not wait for them.
        events = whyso.stream(
            text,
            early=not json,
            options=json,
            conversation="terminal",
            source=source,
            since=since,
            before=before,
        )
        versions = reporter.report_steps(events, shown=whyso.has_model)
        if json:
            *_, answer = versions
            print_json(answer)
        elif format == "markdown":
            *_, answer = versions
            print(answer_markdown(answer), end="\n\n" if from_input else "\n", flush=True)
        else:
            answer = print_answer(new_page(), versions, advise=not whyso.has_capable_model)
            if from_input:
                print(flush=True)
        return reporter.warn(answer.warnings)

    questions = questions_in(sys.stdin) if from_input else [" ".join(question)]
    raise typer.Exit(run_each(questions, ask_one, json and from_input))

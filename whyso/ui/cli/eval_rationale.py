"""The commands that score written rationale against an expert's."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import BadParameter, Option

from whyso.ui.cli.console import print_json
from whyso.ui.cli.options import (
    AT_ONCE,
    AtOnce,
    BaseUrl,
    Data,
    Json,
    Limit,
    Model,
    ResultsFolder,
    Seed,
    SplitOption,
    Web,
    open_runner,
    reporter,
)
from whyso.ui.cli.reports import exit_code, print_report

if TYPE_CHECKING:
    from whyso.evals.figures import Report

HalfOption = Annotated[
    Literal["tuning", "reporting", "all"], Option(help="Tune on one half; report the other.")
]
Leaking = Annotated[
    bool, Option("--leaking/--no-leaking", help="Keep problems whose text gives the answer away.")
]
JudgeUrl = Annotated[str | None, Option(help="The address of the judge's model server.")]


def published(
    data: Data = None, leaking: Leaking = True, folder: ResultsFolder = None, json: Json = False
) -> None:
    """Recompute the published study's table from people's counts."""
    from whyso.evals.rationale import published, scores

    runner = open_runner(data, folder)
    found = runner.run(published.evaluation(runner, leaking=leaking))
    if json:
        print_json(scores.by_strategy(found.systems))
    else:
        print_report(found, json)


def judge(
    data: Data = None,
    judge: Annotated[str, Option(help="local, or a chat model as --model takes it.")] = "local",
    judge_url: JudgeUrl = None,
    half: HalfOption = "reporting",
    limit: Limit = None,
    at_once: AtOnce = AT_ONCE,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Measure a judge against people's counts."""
    from whyso.evals.rationale.agreement import evaluation
    from whyso.evals.rationale.judges import open_judge

    runner = open_runner(data, folder, limit, at_once)
    chosen = open_judge(judge, judge_url, runner.settings, reporter)
    found = runner.run(evaluation(runner, half, chosen))
    print_report(found, json)
    raise typer.Exit(exit_code(found))


def rationale(
    data: Data = None,
    tracker: Annotated[
        bool, Option("--tracker", help="Ask the trackers' questions, not the given problems.")
    ] = False,
    short_set: Annotated[
        bool, Option("--short-set", help="With --tracker: ask the questions of `eval analysis`.")
    ] = False,
    strategy: Annotated[
        list[str] | None,
        Option(
            help="zero-shot, cot, agents; with --tracker zero-shot, retrieval, whyso, "
            "quoting, quick, mined. Else all."
        ),
    ] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    web: Web = None,
    judge: Annotated[
        str, Option(help="local, a chat model as --model takes it, or a labelled SHEET.csv.")
    ] = "local",
    judge_url: JudgeUrl = None,
    export: Annotated[
        Path | None, Option(help="Write the points to this new CSV sheet, for people to label.")
    ] = None,
    half: HalfOption = "reporting",
    split: SplitOption = "test",
    leaking: Leaking = False,
    limit: Limit = None,
    seed: Seed = 0,
    at_once: AtOnce = AT_ONCE,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the rationale that a model writes: precision, recall and IHUM. Run again to resume."""
    from whyso.evals.rationale import judges, sheet, strategies, writing
    from whyso.evals.rationale import tracker as questions

    if short_set and not tracker:
        raise BadParameter("--short-set goes with --tracker")
    runner = open_runner(
        data, folder, limit, at_once, model=model, base_url=base_url, web=web, check=False
    )
    if not tracker:
        runner = replace(runner, settings=writing.with_a_model(runner.settings))
    # A sheet is read first, so that a mistake in it shows before any slow writing.
    labels = sheet.Sheet(Path(judge)) if judge.lower().endswith(".csv") else None
    assignment = (
        questions.assignment(runner, split, short_set=short_set)
        if tracker
        else strategies.assignment(runner, half, leaking=leaking)
    )
    outputs = writing.write_outputs(runner, assignment, strategy or (), seed)
    if export:
        count = sheet.export_sheet(export, [(each.case, each.output) for each in outputs.trials])
        reporter.say(f"Wrote {count:,} points to {export}. Label them, then give it as --judge.")
    chosen = labels or judges.open_judge(judge, judge_url, runner.settings, reporter)
    found = runner.run(writing.evaluation(runner, outputs, chosen))
    less = None
    if leaking and not tracker and (rest := outputs.not_leaking()):
        less = runner.run(writing.evaluation(runner, rest, chosen))
    if json:
        print_json(_as_json(found) | ({"not_leaking": _as_json(less)} if less else {}))
    else:
        for report in filter(None, (found, less)):
            print_report(report, json)
    raise typer.Exit(exit_code(found))


def analysis(
    judge: Annotated[str, Option(help="A large chat model, named as --model takes it.")],
    judge_url: JudgeUrl = None,
    data: Data = None,
    model: Model = None,
    base_url: BaseUrl = None,
    web: Web = None,
    split: SplitOption = "test",
    limit: Limit = None,
    seed: Seed = 0,
    at_once: AtOnce = AT_ONCE,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Have a judge check each point of whyso's analysis against the thread."""
    from whyso.evals.rationale.analysis import evaluation
    from whyso.evals.rationale.chat_judge import ChatJudge

    runner = open_runner(
        data, folder, limit, at_once, model=model, base_url=base_url, web=web, check=False
    )
    chosen = ChatJudge(judge, judge_url, runner.settings, reporter)
    if not chosen.on_a_server:
        raise BadParameter("this needs a large model as --judge, such as ollama:NAME")
    found = runner.run(evaluation(runner, split, chosen, seed))
    print_report(found, json)
    raise typer.Exit(exit_code(found))


def _as_json(report: "Report") -> dict[str, Any]:
    from whyso.evals.rationale.scores import by_strategy

    about = {"split": report.split, report.unit: report.items, "notes": report.notes}
    return by_strategy(report.systems) | about | {"run": report.run}

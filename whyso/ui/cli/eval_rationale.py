"""The commands that score written rationale against an expert's."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from whyso.ui.cli.console import DONE_IN_PART, print_json
from whyso.ui.cli.options import (
    BaseUrl,
    Data,
    Json,
    Limit,
    Model,
    ResultsFolder,
    SplitOption,
    Web,
    open_results,
    reporter,
)
from whyso.ui.cli.train_and_eval import print_report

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
    from whyso.evals.labelled import DataFolder
    from whyso.evals.rationale import scores

    found = scores.published(DataFolder(data), leaking=leaking)
    found = open_results(folder).save("published" + "-not-leaking" * (not leaking), found, data)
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
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Measure a judge against people's counts."""
    from whyso.evals.labelled import DataFolder
    from whyso.evals.rationale.agreement import agreement_name, measure_agreement
    from whyso.evals.rationale.judges import open_judge
    from whyso.settings import load_settings

    saved, chosen = open_results(folder), open_judge(judge, judge_url, load_settings(), reporter)
    found = measure_agreement(DataFolder(data), half, limit, chosen, saved, reporter)
    print_report(saved.save(agreement_name(judge), found, data), json)
    raise typer.Exit(DONE_IN_PART if found.notes else 0)


def rationale(
    data: Data = None,
    tracker: Annotated[
        bool, Option("--tracker", help="Ask the trackers' questions, not the given problems.")
    ] = False,
    strategy: Annotated[
        list[str] | None,
        Option(
            help="zero-shot, cot, agents; with --tracker zero-shot, retrieval, whyso, quick, "
            "mined. Else all."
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
    seed: Annotated[int, Option(help="Chooses the sample that --limit takes.")] = 0,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the rationale that a model writes: precision, recall and IHUM. Run again to resume."""
    from whyso.evals.labelled import DataFolder
    from whyso.evals.rationale import agreement, judges, runs, scores, sheet, writers
    from whyso.settings import load_settings

    settings = load_settings(model=model, base_url=base_url, web=web, check=False)
    saved, name = open_results(folder), "tracker" if tracker else "rationale"
    labels = sheet.Sheet(Path(judge)) if judge.lower().endswith(".csv") else None
    suite: writers.Suite = (
        writers.TrackerQuestions(DataFolder(data), split, settings, reporter)
        if tracker
        else writers.GivenProblems(DataFolder(data), half, leaking, settings, reporter)
    )
    record = runs.run_record(settings, seed)
    outputs = runs.write_outputs(suite, strategy or (), limit, record, saved, reporter)
    if export:
        count = sheet.export_sheet(export, [(output.problem, output.points) for output in outputs])
        reporter.say(f"Wrote {count:,} points to {export}. Label them, then give it as --judge.")
    if labels:
        standing, name = agreement.Standing(labels.note, ihum=True), f"{name}-sheet"
        found = runs.judge_outputs(suite, outputs, labels.tally, standing, reporter)
    else:
        chosen = judges.open_judge(judge, judge_url, settings, reporter)
        tally = partial(judges.judged, chosen, results=saved)
        found = runs.judge_outputs(
            suite, outputs, tally, agreement.standing_of(judge, saved), reporter
        )
    found = saved.save(name, found.model_copy(update={"run": record}), data)
    if json:
        about = {"split": found.split, found.unit: found.items, "notes": found.notes}
        print_json(scores.by_strategy(found.systems) | about | {"run": found.run})
    else:
        print_report(found, json)
    failed = any(system["failed"].value for system in found.systems.values())
    raise typer.Exit(DONE_IN_PART if failed else 0)

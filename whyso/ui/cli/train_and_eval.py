"""The commands that train and score the miner and search, and that gather all the scores."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich.table import Table
from rich.text import Text
from typer import BadParameter, Option

from whyso.errors import WhysoError
from whyso.ui.cli.console import DONE_IN_PART, print_json, results
from whyso.ui.cli.options import (
    BaseUrl,
    Data,
    DeviceOption,
    Json,
    Limit,
    Miner,
    ResultsFolder,
    SplitOption,
    open_runner,
    reporter,
)
from whyso.ui.render.wording import inert

if TYPE_CHECKING:
    from whyso.evals.figures import Report

_MANUAL = Path("docs/evaluation.md")

OwnData = Annotated[Path, Option(help="The folder that holds labelled/ and corpora/.")]


def train(
    data: OwnData,
    out: Annotated[
        Path | None, Option(help="The folder to write; else miner, or reader. Run again to resume.")
    ] = None,
    recipe: Annotated[
        Literal["default", "paper"], Option(help="`paper` is DRMiner as published: use a GPU.")
    ] = "default",
    base: Annotated[str | None, Option(help="The encoder: a Hugging Face name or folder.")] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="Passes of the encoder over the data.")
    ] = None,
    threads: Annotated[int | None, Option(min=1, help="Learn from a sample of threads.")] = None,
    pair_base: Annotated[str | None, Option(help="The paper's causal model.")] = None,
    pair_epochs: Annotated[int | None, Option(min=1, help="Its passes over the pairs.")] = None,
    pairs: Annotated[int | None, Option(min=3, help="Teach it a sample of pairs.")] = None,
    seed: int = 0,
    rules: Annotated[
        bool, Option("--rules", help="Train what finds a project's rules, not the miner.")
    ] = False,
    ranking: Annotated[
        bool, Option("--ranking", help="Fit the weights of search, not the miner.")
    ] = False,
    reader: Annotated[
        bool, Option("--reader", help="Train all that answers a question, not the miner.")
    ] = False,
    decision: Annotated[
        bool, Option("--decision", help="Fit the weights that choose a thread's decision.")
    ] = False,
    precedents: Annotated[
        bool, Option("--precedents", help="Fit the weights by which tried finds the same idea.")
    ] = False,
    rewordings: Annotated[
        bool, Option("--rewordings", help="Fit the weights that match a corrected question.")
    ] = False,
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Train a miner or the reader on the train split, and choose its thresholds on dev."""
    from whyso.evals.labelled import DataFolder
    from whyso.settings import load_settings

    if device:  # Each part of training reads the settings for itself.
        os.environ["WHYSO_DEVICE"] = device
    out = out or Path("reader" if reader else "miner")
    if reader:
        if epochs or threads or pair_base or pair_epochs or pairs or recipe != "default":
            raise BadParameter("--reader takes only --data, --out, --base and --seed")
        _train_reader(data, out, base, seed)
        return
    if rules:
        from whyso.training.rules import train_rules

        train_rules(DataFolder(data), out, load_settings(), reporter)
        reporter.say(f"Wrote {out}. Copy its two files into whyso/agents/rules/weights.")
        return
    if ranking:
        from whyso.training.ranking import train_ranking

        train_ranking(DataFolder(data), out, load_settings(), seed, reporter)
        reporter.say(f"Wrote {out}. Its file replaces the one in whyso/retrieval/weights.")
        return
    if decision:
        from whyso.training.decision import train_decision

        train_decision(DataFolder(data), out, load_settings(), reporter)
        reporter.say(f"Wrote {out}. Copy its files into whyso/views/main_decision/weights.")
        return
    if precedents:
        from whyso.training.precedents import train_precedents

        train_precedents(DataFolder(data), out, load_settings(), reporter)
        reporter.say(f"Wrote {out}. Copy its file into whyso/agents/weights.")
        return
    if rewordings:
        from whyso.training.rewordings import train_rewordings

        train_rewordings(DataFolder(data), out, load_settings(), reporter)
        reporter.say(f"Wrote {out}. Copy its file into whyso/agents/weights.")
        return
    from whyso.miner.card import PaperRecipe, Recipe
    from whyso.training.miner.train import train_miner

    of_paper = {"pair_base": pair_base, "pair_epochs": pair_epochs, "pairs": pairs}
    if recipe != "paper" and any(of_paper.values()):
        raise BadParameter("--pair-base, --pair-epochs and --pairs go with --recipe paper")
    given = {"base": base, "epochs": epochs, "seed": seed, **of_paper}
    form = PaperRecipe if recipe == "paper" else Recipe
    chosen = form.model_validate({name: value for name, value in given.items() if value})
    print_report(train_miner(DataFolder(data), out, chosen, threads, reporter), json)
    reporter.say(f"Wrote {out}. Use it with --miner {out}, or set WHYSO_MINER.")


def _train_reader(data: Path, out: Path, base: str | None, seed: int) -> None:
    from whyso.evals.labelled import DataFolder
    from whyso.models.encoders import Embedder
    from whyso.reader.card import Recipe
    from whyso.reader.trained import TrainedReader
    from whyso.settings import load_settings
    from whyso.training.fates import train_fates
    from whyso.training.follow_ups import train_follow_ups
    from whyso.training.reader.train import train_reader
    from whyso.training.reversals import train_reversals
    from whyso.training.sides import train_sides

    settings, recipe = load_settings(), Recipe(base=base or Recipe().base, seed=seed)
    train_reader(DataFolder(data), out, recipe, settings, reporter)
    embedder = Embedder(settings.cache, reporter)
    train_follow_ups(DataFolder(data), out, embedder)
    train_sides(DataFolder(data), out, TrainedReader(embedder, settings.cache, reporter, out).mark)
    train_reversals(DataFolder(data), out, embedder)
    train_fates(DataFolder(data), out, settings, reporter)
    reporter.say(f"Wrote {out}. Copy each file over the one of its name in whyso/*/weights.")


def miner(
    data: Data = None,
    split: SplitOption = "test",
    limit: Limit = None,
    miner: Miner = None,
    model: Annotated[
        str | None,
        Option(
            help="This chat model checks the miner, is the baseline, or with --miner chat mines."
        ),
    ] = None,
    base_url: BaseUrl = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Compare it with other miners, and ablate the features.")
    ] = False,
    paper: Annotated[
        Path | None, Option(help="With --baselines: a folder from `train --recipe paper`.")
    ] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the mined options, arguments, stances and outcomes."""
    from whyso.evals.mining.miner import evaluation

    if paper and not baselines:
        raise BadParameter("--paper goes with --baselines; to score it alone, give it as --miner")
    runner = open_runner(
        data, folder, limit, miner=miner, model=model, base_url=base_url, check=bool(model)
    )
    if not baselines:
        print_report(runner.run(evaluation(runner, split)), json)
        return
    from whyso.evals.mining import ablation, comparison

    table = runner.run(comparison.evaluation(runner, split, paper))
    groups = runner.run(ablation.evaluation(runner, split))
    if json:
        print_json(table.as_json() | {"ablation": groups.as_json()})
    else:
        print_report(table, json)
        print_report(groups, json)


def design_points(
    data: OwnData, miner: Miner = None, folder: ResultsFolder = None, json: Json = False
) -> None:
    """Find the paragraphs of pull requests that raise design points: a forest, and the miner."""
    from whyso.evals.mining.design_points import evaluation

    runner = open_runner(data, folder, miner=miner)
    print_report(runner.run(evaluation(runner)), json)


def argulens(
    data: OwnData, miner: Miner = None, folder: ResultsFolder = None, json: Json = False
) -> None:
    """Score the miner's arguments and stances against people's labels in ArguLens."""
    from whyso.evals.mining.argulens import evaluation

    runner = open_runner(data, folder, miner=miner)
    print_report(runner.run(evaluation(runner)), json)


def reversals(data: OwnData, folder: ResultsFolder = None, json: Json = False) -> None:
    """Tell the later threads that undid a decision from those that merely name it."""
    from whyso.evals.reversals import evaluation

    runner = open_runner(data, folder)
    print_report(runner.run(evaluation(runner)), json)


def fates(
    data: OwnData,
    split: SplitOption = "test",
    export: Annotated[
        Path | None, Option(help="Write the closed threads to this new CSV sheet, to be labelled.")
    ] = None,
    judge: Annotated[Path | None, Option(help="That sheet, with each thread's fate.")] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Tell how closed threads ended: done, refused, stalled, superseded or moved."""
    from whyso.evals.fates import evaluation, export_sheet

    runner = open_runner(data, folder)
    if export:
        export_sheet(runner, split, export)
    else:
        print_report(runner.run(evaluation(runner, split, judge)), json)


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

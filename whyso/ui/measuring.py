"""The commands that need labelled data: `train` and `eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.table import Table
from typer import Option

from whyso.ui.console import print_json, results
from whyso.ui.options import BaseUrl, Data, Json, MinerFolder, reporter

if TYPE_CHECKING:
    from whyso.evals.figures import Report

SplitOption = Annotated[Literal["train", "dev", "test"], Option(help="Choose on dev; report test.")]
Limit = Annotated[int | None, Option(min=1, help="Score only the first so many.")]

evaluations = typer.Typer(help="Score whyso against labelled data.", no_args_is_help=True)


def train(
    data: Data,
    out: Annotated[Path, Option(help="The folder to write. Run again to resume.")] = Path("miner"),
    base: Annotated[str | None, Option(help="The encoder: a Hugging Face name or folder.")] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="Passes of the encoder over the data.")
    ] = None,
    seed: int = 0,
    ranking: Annotated[
        bool, Option("--ranking", help="Fit the reranker and search weights, not the miner.")
    ] = False,
    json: Json = False,
) -> None:
    """Train a miner on the train split, and choose its thresholds on dev."""
    from whyso.evals.labelled import DataFolder
    from whyso.settings import load_settings

    if ranking:
        from whyso.evals.ranking_training import train_ranking

        train_ranking(DataFolder(data), out, load_settings(), seed, reporter)
        reporter.say(f"Wrote {out}. Its two files replace those in whyso/retrieval/weights.")
        return
    from whyso.evals.miner import train_and_calibrate
    from whyso.miner.card import Recipe

    given = {"base": base, "epochs": epochs, "seed": seed}
    recipe = Recipe.model_validate({name: value for name, value in given.items() if value})
    _print(train_and_calibrate(DataFolder(data), out, recipe, reporter), json)
    reporter.say(f"Wrote {out}. Use it with --miner {out}, or set WHYSO_MINER.")


@evaluations.command("miner")
def evaluate_miner(
    data: Data,
    split: SplitOption = "test",
    limit: Limit = None,
    miner: MinerFolder = None,
    model: Annotated[str | None, Option(help="Have this chat model check the miner.")] = None,
    base_url: BaseUrl = None,
    json: Json = False,
) -> None:
    """Score the mined options, arguments, stances and outcomes."""
    from whyso.evals.labelled import DataFolder
    from whyso.evals.miner import evaluate
    from whyso.settings import load_settings

    settings = load_settings(miner=miner, model=model, base_url=base_url, check=bool(model))
    _print(evaluate(DataFolder(data), split, limit, settings, reporter), json)


@evaluations.command("answers")
def evaluate_answers(
    data: Data,
    split: SplitOption = "test",
    limit: Limit = None,
    miner: MinerFolder = None,
    json: Json = False,
) -> None:
    """Score `ask --quick` beside plain keyword and plain hybrid search."""
    from whyso.evals.answers import evaluate
    from whyso.evals.labelled import DataFolder
    from whyso.settings import load_settings

    _print(evaluate(DataFolder(data), split, limit, load_settings(miner=miner), reporter), json)


def _print(report: "Report", json: bool) -> None:
    if json:
        print_json(report.as_json())
        return
    table = Table(f"{report.split}: {report.items} {report.unit}", *report.systems, box=None)
    for name in report.systems["whyso"]:
        table.add_row(name, *(str(system[name]) for system in report.systems.values()))
    results().print(table)
    print("In brackets: 95% bootstrap intervals.")

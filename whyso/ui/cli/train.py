"""`whyso train`: trains a miner, the reader, or one of the small fitted models."""

import os
import pkgutil
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

from whyso.ui.cli.options import (
    DeviceOption,
    Json,
    OwnData,
    reporter,
)
from whyso.ui.cli.reports import print_report

_TO_SHIP = "Copy each file over the one of its name in a `weights` folder of the package."


def train(
    data: OwnData,
    out: Annotated[
        Path | None, Option(help="The folder to write; else miner, or reader. Run again to resume.")
    ] = None,
    recipe: Annotated[
        Literal["default", "paper"], Option(help="`paper` is DRMiner as published: use a GPU.")
    ] = "default",
    base: Annotated[str | None, Option(help="The encoder: a Hugging Face name or folder.")] = None,
    look_base: Annotated[str | None, Option(help="The reader's reranker, likewise.")] = None,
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

    flags = {"reader": reader, "rules": rules, "ranking": ranking, "decision": decision}
    flags |= {"precedents": precedents, "rewordings": rewordings}
    parts = [name for name, is_given in flags.items() if is_given]
    if parts[1:]:
        raise BadParameter(f"choose either --{parts[0]} or --{parts[1]}")
    if device:  # Each part of training reads the settings for itself.
        os.environ["WHYSO_DEVICE"] = device
    out = out or Path("reader" if reader else "miner")
    if reader:
        if threads or pair_base or pair_epochs or pairs or recipe != "default":
            raise BadParameter(
                "--reader takes only --data, --out, --base, --look-base, --epochs and --seed"
            )
        _train_reader(data, out, base=base, look_base=look_base, look_passes=epochs, seed=seed)
        return
    if look_base:
        raise BadParameter("--look-base goes with --reader")
    if parts:
        fit = pkgutil.resolve_name(f"whyso.training.{parts[0]}:train_{parts[0]}")
        seeded = {"seed": seed} if ranking else {}
        fit(DataFolder(data), out, load_settings(), reporter=reporter, **seeded)
        reporter.say(f"Wrote {out}. {_TO_SHIP}")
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


def _train_reader(data: Path, out: Path, **given: str | int | None) -> None:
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

    settings = load_settings()
    recipe = Recipe.model_validate({name: value for name, value in given.items() if value})
    train_reader(DataFolder(data), out, recipe, settings, reporter)
    embedder = Embedder(settings.cache, reporter)
    train_follow_ups(DataFolder(data), out, embedder)
    train_sides(DataFolder(data), out, TrainedReader(embedder, settings.cache, reporter, out).mark)
    train_reversals(DataFolder(data), out, embedder)
    train_fates(DataFolder(data), out, settings, reporter)
    reporter.say(f"Wrote {out}. {_TO_SHIP}")

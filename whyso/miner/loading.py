"""Open the miner that a trained folder holds."""

from pathlib import Path
from typing import Any

from whyso.miner.card import PaperRecipe, read_card
from whyso.miner.miner import Miner
from whyso.progress import Reporter


def open_miner(folder: Path, reporter: Reporter) -> Miner[Any, Any]:
    # Importing a miner imports torch, which a command that mines nothing should not wait for.
    if isinstance(read_card(folder).recipe, PaperRecipe):
        from whyso.miner.paper.miner import PaperMiner

        return PaperMiner(folder, reporter)
    from whyso.miner.default import DefaultMiner

    return DefaultMiner(folder, reporter)

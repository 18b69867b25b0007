"""Which miner the settings choose, what its results are kept as, and opening a trained one."""

from pathlib import Path
from typing import Any

from whyso.errors import ModelError
from whyso.miner.card import SHIPPED, PaperRecipe, miner_version, read_card
from whyso.miner.chat_prompt import PROMPT_VERSION
from whyso.miner.miner import Miner
from whyso.progress import Reporter
from whyso.settings import Settings


def miner_name(settings: Settings) -> str:
    """Changes whenever the chosen miner would mine differently."""
    if settings.miner == "chat":
        return chat_miner_name(settings.model)
    return miner_version(trained_folder(settings))


def chat_miner_name(model: str) -> str:
    # The server's address is left out, so that moving a server loses nothing that was paid for.
    return f"chat-{PROMPT_VERSION}:{model}"


def trained_folder(settings: Settings) -> Path:
    """For work that only a trained miner can do."""
    if settings.miner == "chat":
        raise ModelError(
            f"this needs a trained miner, not the chat miner; give --miner a folder: {SHIPPED}"
        )
    return settings.miner or SHIPPED


def open_miner(
    folder: Path, reporter: Reporter, settings: Settings | None = None
) -> Miner[Any, Any]:
    """`settings` say where it runs, and where its converted models are kept."""
    # A miner's libraries are slow to import, which a command that mines nothing need not wait for.
    if isinstance(read_card(folder).recipe, PaperRecipe):
        from whyso.miner.paper.miner import PaperMiner

        return PaperMiner(folder, reporter, settings.device if settings else None)
    from whyso.miner.default import DefaultMiner

    return DefaultMiner(folder, reporter, settings)

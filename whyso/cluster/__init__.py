"""Spreads embedding and mining over a Ray cluster that the user runs.

`workers.py` runs beside the store and hands out batches, `connection.py` reaches the cluster, and
`jobs.py` runs on its nodes. Ray pickles whatever it is given, so only text, numbers, arrays and
lists or dicts of those pass between them.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from whyso.errors import WhysoError
from whyso.lazy import LOADING
from whyso.progress import Reporter
from whyso.settings import Settings

if TYPE_CHECKING:
    from whyso.cluster.workers import Workers


def require_cluster(settings: Settings, *, to_mine: bool = False) -> None:
    """Raises an error if a cluster is set, and cannot be used."""
    if not settings.ray:
        return
    if to_mine and settings.miner == "chat":
        raise WhysoError(
            "--miner chat does not go with --ray, since the workers would need your model's key; "
            "leave one out, or give --ray '' if it is a setting"
        )
    with LOADING:
        from whyso.cluster.connection import require_answer

    require_answer(settings.ray)


def workers_for(settings: Settings, reporter: Reporter) -> AbstractContextManager["Workers | None"]:
    if not settings.ray:
        return nullcontext()
    with LOADING:
        from whyso.cluster.workers import Workers

    return Workers(settings, reporter)

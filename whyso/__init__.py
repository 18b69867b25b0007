"""whyso answers "why was X designed this way?" with quotes from a project's tracker."""

from importlib import import_module
from typing import TYPE_CHECKING

from whyso.errors import WhysoError

if TYPE_CHECKING:
    from whyso.api import Whyso
    from whyso.progress import Reporter
    from whyso.settings import Settings

__all__ = ["Reporter", "Settings", "Whyso", "WhysoError"]

# These are imported when they are first used. This file runs before the command line can handle
# Ctrl-C, so any time spent here is time in which Ctrl-C prints a traceback.
_MODULES = {"Reporter": "progress", "Settings": "settings", "Whyso": "api"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'whyso' has no attribute {name!r}")
    return getattr(import_module(f"whyso.{_MODULES[name]}"), name)

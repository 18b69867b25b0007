"""What to tell someone whose store is empty, or who added the wrong folder of a clone."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from whyso.errors import SourceError
from whyso.retrieval.git import GitFolder


def how_to_begin() -> str:
    """Inside a clone, it gives the one command that adds the clone and its tracker."""
    with suppress(SourceError, OSError):
        git = GitFolder(Path.cwd())
        top = os.path.relpath(git.run("rev-parse", "--show-toplevel").rstrip("\n"))
        main = next(iter(git.remotes().values()), None)
        if main and main.has_tracker:
            return f"add this clone and its tracker: {shlex.join(['whyso', 'add', top, main.url])}"
        return f"add this clone, and then its tracker's URL: {shlex.join(['whyso', 'add', top])}"
    return "add a tracker first: whyso add PATH|URL"


def clone_around(path: Path) -> str:
    """Advice to put after the error about a folder that holds no exports, if it is in a clone."""
    above = path.resolve().parents if path.is_dir() else ()
    top = next((folder for folder in above if os.access(folder / ".git", os.F_OK)), None)
    return f". For the clone that it is in: {shlex.join(['whyso', 'add', str(top)])}" if top else ""

"""What to tell someone whose store is empty."""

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

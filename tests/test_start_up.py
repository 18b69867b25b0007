"""A new process answers without the libraries that are slowest to import."""

import subprocess
import sys

import pytest
from helpers import POLLING

HEAVY = {"torch", "transformers", "gradio"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "whyso", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-2000:]
    return ran.stdout, {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [("ask", POLLING)])
def test_a_command_imports_none_of_the_heavy_libraries(arguments, demo_home, store):
    store.db.rows("DELETE FROM mined")
    printed, modules = imported_by(*arguments)
    assert "PARCEL-1" in printed
    assert "numpy" in modules and not HEAVY & modules

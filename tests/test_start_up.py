"""A new process answers without the libraries that are slowest to import."""

import json
import subprocess
import sys

from helpers import POLLING

HEAVY = {"torch", "transformers", "gradio"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "whyso", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-2000:]
    return ran.stdout, {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}


def test_a_default_answer_imports_none_of_the_heavy_libraries(demo_home):
    printed, modules = imported_by("ask", POLLING)
    assert "PARCEL-1" in printed
    assert "onnxruntime" in modules and not {*HEAVY, "scipy", "jinja2"} & modules


def test_nor_does_mining_or_converting_the_models(demo_home, store, tmp_path, monkeypatch):
    store.db.rows("DELETE FROM mined")
    monkeypatch.setenv("WHYSO_CACHE", str(tmp_path / "cache"))
    printed, modules = imported_by("ask", POLLING, "--json")
    assert json.loads(printed)["options"]
    assert "onnx" in modules and not HEAVY & modules

import os
import shutil
from pathlib import Path

import pytest
from helpers import DEMO, run_cli
from hypothesis import settings

from whyso.api import Whyso
from whyso.progress import Reporter
from whyso.retrieval.importing import Importer
from whyso.retrieval.store import Store
from whyso.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("WHYSO_SHARED", Path(__file__).parents[2] / "shared"))
TRACKERS = ("GH_", "GITHUB_", "GITLAB_", "JIRA_", "DISCOURSE_")
MODEL_SERVERS = ("OPENAI_", "OLLAMA_", "ANTHROPIC_")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """A store for each test, and none of the user's settings or tokens."""
    for name in list(os.environ):
        if name.startswith(("WHYSO_", *TRACKERS, *MODEL_SERVERS)) and name != "WHYSO_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHYSO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GH_CONFIG_DIR", str(tmp_path / "gh"))


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "corpora").is_dir():
        pytest.skip(f"needs the public corpora in {SHARED}; set WHYSO_SHARED")
    return SHARED


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def importer(store):
    return Importer(store, Reporter())


@pytest.fixture
def no_waiting(monkeypatch):
    """Spares the pauses before a retry and for a rate limit."""
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.fixture
def no_embedding(monkeypatch):
    """Spares loading the embedder in a test that asks no question."""
    monkeypatch.setattr(Whyso, "embed", lambda _, here=False: ())


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The bundled tracker, embedded and mined by the real models. Tests only read it."""
    whyso = Whyso(Settings(home=tmp_path_factory.mktemp("demo")))
    whyso.add(DEMO)
    whyso.mine()
    return whyso


@pytest.fixture
def demo_home(demo, tmp_path):
    """The test's own store, as a copy of `demo`'s."""
    return Path(shutil.copytree(demo.settings.home, tmp_path / "home"))


@pytest.fixture
def cli(capsys, monkeypatch):
    return lambda *arguments, stdin="": run_cli(arguments, stdin, capsys, monkeypatch)

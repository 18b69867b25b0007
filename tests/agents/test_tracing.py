"""LangSmith's variables, when they are set for other work, send nothing of whyso's."""

import threading

import pytest
from helpers import POLLING, POLLING_REPLIES, FakeModel
from langchain_core.tracers import langchain as tracers
from langsmith import Client
from langsmith.utils import get_env_var

from whyso import Whyso
from whyso.models.chat.chat import Chat, Prompt


@pytest.fixture
def sent(monkeypatch):
    """Turns tracing on as a user would, and keeps the name of each run that would be sent."""
    names = []

    class Keeping(Client):
        def create_run(self, name, *_, **__):
            names.append(name)

        def update_run(self, *_, **__):
            pass

    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    client = Keeping(api_url="http://127.0.0.1", api_key="none", auto_batch_tracing=False, info={})
    monkeypatch.setattr(tracers, "get_client", lambda: client)
    get_env_var.cache_clear()
    yield names
    get_env_var.cache_clear()


def test_only_other_work_is_traced(demo_home, store, sent):
    store.db.rows("DELETE FROM mined")
    model = FakeModel(rules=POLLING_REPLIES | {"": "Long polling gets workers through proxies."})
    whyso = Whyso(model=model)
    assert whyso.show("PARCEL-3").solutions
    whyso.explain("Workers wait for jobs.", "Use long polling.", "zero-shot")
    Chat(model, threading.Event()).write(Prompt("An evaluation asks", "about a thread."))
    events = whyso.stream(POLLING)
    next(events)
    model.invoke("This is the caller's own call.", {"run_name": "other work"})
    assert list(events)[-1].analysis
    assert sent == ["other work"]

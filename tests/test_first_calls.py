"""Threads may share a Whyso from its first call on, when nothing is imported or loaded yet."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import POLLING, POLLING_REPLIES, jira_issue, saved, serving
from mcp import Client, StdioServerParameters

from whyso.lazy import built_once


class Parts:
    def __init__(self):
        self.built = []

    @built_once
    def inner(self):
        time.sleep(0.05)  # This lets the other threads arrive while the part is being built.
        self.built.append("inner")
        return object()

    @built_once
    def outer(self):
        self.built.append("outer")
        return [self.inner]


@pytest.fixture
def unmined_home(demo_home, store):
    """A store whose threads need the miner, which has the heaviest imports."""
    store.db.rows("DELETE FROM mined")


def test_parts_that_need_each_other_are_built_once_for_all_threads():
    parts, start = Parts(), threading.Barrier(6)

    def inner_part(number):
        start.wait()
        return parts.inner if number % 2 else parts.outer[0]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(inner_part, range(6)))) == 1
    assert sorted(parts.built) == ["inner", "outer"]


def test_a_part_that_failed_is_tried_again_by_another_thread():
    attempts = iter([OSError("offline"), "loaded"])

    class Model:
        @built_once
        def weights(self):
            if isinstance(result := next(attempts), Exception):
                raise result
            return result

    model = Model()
    with pytest.raises(OSError, match="offline"):
        _ = model.weights
    with ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: model.weights).result() == "loaded"


def test_a_new_mcp_server_answers_calls_that_come_together(unmined_home):
    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "whyso", "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            return await asyncio.gather(
                client.call_tool("why", {"question": "Why not WebSockets?"}),
                client.call_tool("show", {"key": "PARCEL-3"}),
                client.call_tool("history", {"topic": "payload size limit"}),
            )

    results = asyncio.run(talk())
    why, show, history = texts = [result.content[0].text for result in results]
    assert not any(result.is_error for result in results), texts
    assert "prox" in why and "Redis" in show and "PARCEL-11" in history


def test_every_kind_of_first_call_may_come_at_once(unmined_home, tmp_path, monkeypatch):
    def reply(request):
        task = request.body["messages"][-1]["content"]
        scripted = next(reply for words, reply in POLLING_REPLIES.items() if words in task)
        text = json.dumps(scripted(task) if callable(scripted) else scripted)
        return {"choices": [{"message": {"role": "assistant", "content": text}}]}

    script = Path(__file__).with_name("calling_at_once.py")
    command = [sys.executable, script, POLLING, saved(tmp_path / "new.json", jira_issue())]
    with serving(reply) as server:
        monkeypatch.setenv("WHYSO_BASE_URL", server)
        monkeypatch.setenv("WHYSO_MODEL", "scripted")
        ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    assert report["results"] == {
        "ask": 2,
        "quick": "PARCEL-1",
        "show": True,
        "adr": "PARCEL-5",
        "review": "PARCEL-6",
        "history": True,
        "add": [],
    }
    assert report["unlocked"] == []

import io
import json
import re
import signal
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from rich.console import Console

from whyso.progress import Reporter
from whyso.ui.cli import main
from whyso.ui.render.terminal.analysis import print_analysis
from whyso.ui.render.terminal.page import Page

DEMO = (
    Path(__file__).parents[1] / "whyso" / "evals" / "sample" / "corpora" / "fictional-parcel.json"
)
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
POLLING = "Why do workers use long polling rather than WebSockets?"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run_cli(arguments, stdin, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["whyso", *map(str, arguments)])
    monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(SystemExit) as ended:
        main()
    signal.signal(signal.SIGINT, handler)
    return Ran(ended.value.code, *capsys.readouterr())


class Listener(Reporter):
    def __init__(self):
        self.said, self.steps = [], []

    def say(self, text):
        self.said.append(text)

    def step(self, task, done, total):
        self.steps.append((task, done, total))


class FakeModel(BaseChatModel):
    """Replies by the first rule whose words are in the task, and keeps the tasks it got.

    A reply is text, a dict to send as JSON, an AIMessage such as `calling(...)`, an error to raise,
    or a function from the task to one of these.
    """

    rules: dict[str, Any]
    tasks: list[str] = []
    requests: list[dict] = []  # the messages of each call, and its options such as `tools`

    @property
    def _llm_type(self):
        return "fake"

    def bind_tools(self, tools, **_):
        return self.bind(tools=tools)

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.requests.append({"messages": messages, **options})
        task = messages[-1].text
        self.tasks.append(task)
        reply = next(reply for words, reply in self.rules.items() if words in task)
        reply = reply(task) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        reply = json.dumps(reply) if isinstance(reply, dict) else reply
        message = reply if isinstance(reply, AIMessage) else AIMessage(reply)
        return ChatResult(generations=[ChatGeneration(message=message)])


def replying(*replies):
    """A FakeModel that gives these replies in turn, and fails when they run out."""
    waiting = list(replies)
    return FakeModel(rules={"": lambda _: waiting.pop(0)})


def calling(tool, **arguments):
    """A reply that calls one tool."""
    return AIMessage("", tool_calls=[{"id": f"call_{tool}", "name": tool, "args": arguments}])


def number_of(words, shown):
    """The number that a model was shown beside the sentence with these words."""
    return int(re.search(rf"^\[(\d+)\] .*{re.escape(words)}", shown, re.MULTILINE)[1])


def finding(*reasons, choice=None, against=(), changed=None, **fields):
    """The chat reader's reply, with each sentence named by some of its words."""

    def reply(shown):
        numbers = [number_of(words, shown) for words in reasons]
        return {
            "verdict": "answered" if reasons else "not_recorded",
            "reasons": numbers,
            "need_context": [],
            "choice": choice and number_of(choice, shown),
            "outcome": "adopted" if choice else "open",
            "against": [number_of(words, shown) for words in against],
            "changed": changed and number_of(changed, shown),
            "answer": "",
            "cites": numbers[:1],
        } | fields

    return reply


POLLING_FINDING = finding(
    "corporate proxies",
    "passes through every proxy",
    choice="What about long polling?",
    against=["costs one request"],
)
GAIN = "Long polling gets through corporate proxies, which drop idle WebSockets."
COST = "Held HTTP requests take up memory on the broker for each worker."


def claiming(text, side="gain", *cited):
    """The Analyst's reply of one claim. It cites numbers, or sentences by some of their words."""

    def reply(shown):
        cites = [each if isinstance(each, int) else number_of(each, shown) for each in cited]
        basis = "recorded" if cites else "inferred"
        return {"claims": [{"text": text, "side": side, "basis": basis, "cites": cites}]}

    return reply


def reviewing(**fields):
    """The Reviewer's reply, with the same verdict on every claim. Only COST is a cost."""
    verdict = {"why": "", "stands": True, "supported": True} | fields
    return lambda shown: {
        "verdicts": [
            {"claim": n, "side": "cost" if text == COST else "gain"} | verdict
            for n, text in re.findall(r"^Claim (\d+): (.*)", shown, re.M)
        ]
    }


def copying_the_findings(shown):
    findings = re.findall(r"^\[(\d+)\] \(.*; (gain|cost); \w+\) (.*)", shown, re.MULTILINE)
    return {"points": [{"text": text, "side": side, "findings": [n]} for n, side, text in findings]}


# What a capable model replies to each request, for the question POLLING or for that decision.
POLLING_REPLIES = {
    "The question again": POLLING_FINDING,
    "Write the phrases": {"phrases": ["long polling versus websockets"]},
    "Name the aspects": {
        "aspects": [
            {"name": "reach", "definition": "Whether workers behind proxies get their jobs."},
            {"name": "load", "definition": "What waiting workers cost the broker."},
        ]
    },
    "aspect: reach": lambda shown: claiming(
        GAIN, "gain", *(["corporate proxies"] if "corporate proxies" in shown else [])
    )(shown),
    "aspect: load": claiming(COST, "cost"),
    "Review each claim": reviewing(),
    "Give the final rationale": copying_the_findings,
    "Give the rationale": {
        "understanding": "Workers ask for jobs.",
        "advantages": [GAIN],
        "disadvantages": [],
        "tradeoff": "It is worth it.",
        "points": [{"text": GAIN, "side": "gain"}],
    },
}


def printed_analysis(analysis, answer=None):
    console = Console(file=io.StringIO(), width=400)
    print_analysis(Page(console), analysis, answer)
    return console.file.getvalue()


class Request(NamedTuple):
    path: str
    query: dict
    headers: Any
    body: Any
    pairs: list  # the query, in which a name may come several times


@contextmanager
def serving(respond):
    """A server on loopback. `respond` gives a body, or a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            pairs = parse_qsl(url.query)
            request = Request(url.path, dict(pairs), self.headers, json.loads(sent or "0"), pairs)
            reply = respond(request)
            status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with suppress(ConnectionError):  # The client may have stopped waiting.
                self.wfile.write(content)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def jira_issue(key="EX-1", comments=(), site="https://jira.example", **fields):
    listed = [
        {
            "id": str(100 + n),
            "author": {"name": f"user{n}"},
            "created": f"2024-01-02T10:{n // 60:02}:{n % 60:02}.000+0000",
        }
        | (comment if isinstance(comment, dict) else {"body": comment})
        for n, comment in enumerate(comments)
    ]
    return {
        "key": key,
        "self": f"{site}/rest/api/2/issue/1",
        "fields": {
            "summary": f"Title of {key}",
            "description": "The cache grows without bound.",
            "reporter": {"name": "reporter"},
            "created": "2024-01-01T09:00:00.000+0000",
            "updated": "2024-01-03T09:00:00.000+0000",
            "status": {"name": "Open"},
            "comment": {"comments": listed, "total": len(listed)},
            **fields,
        },
    }


def saved(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
    return path


def texts_by_post(store):
    threads = map(store.thread, store.ids())
    return {t.key: (t.title, t.state, [(p.id, p.author, p.text) for p in t.posts]) for t in threads}

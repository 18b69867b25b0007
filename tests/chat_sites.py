"""Servers of the chat page, and visitors to them: in a browser, or with only its requests."""

import threading
import time

import httpx
from bs4 import BeautifulSoup
from helpers import POLLING, POLLING_REPLIES, FakeModel, finding
from playwright.sync_api import expect

from whyso.api import Whyso
from whyso.settings import Settings
from whyso.ui.chat.jobs import VisitorReporter
from whyso.ui.chat.server import launch

PASSWORD = "a long password"
PATIENCE = 300  # seconds; it is spent only by a test that fails
REASONS = ":is(.because, .said, .possibly)"
# By its thread, each question and some words of the sentence that answers it.
QUESTIONS = {
    "PARCEL-1": (POLLING, "corporate proxies"),
    "PARCEL-2": ("Why is there no exactly-once delivery?", "Two-phase commit cannot"),
    "PARCEL-3": ("Why isn't the queue kept in Redis?", "loses up to a second"),
    "PARCEL-5": ("Why do retries use jitter?", "spreads the retries out"),
}
_ASPECTS, _REREAD = "Name the aspects", "The question again"

expect.set_options(timeout=PATIENCE * 1000)


class Site:
    """A server with a scripted chat model, whose agents wait while `agents_may_go` is clear."""

    def __init__(self, home, **settings):
        self.agents_may_go = threading.Event()
        self.agents_may_go.set()
        rules = POLLING_REPLIES | {_REREAD: _reread, _ASPECTS: self._aspects}
        self.model = FakeModel(rules=rules)
        self.whyso = Whyso(Settings(home=home, **settings), VisitorReporter(), self.model)
        self.server = launch(self.whyso, "127.0.0.1", None)
        self.url = self.server.local_url

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.agents_may_go.set()
        self.server.close(verbose=False)

    def _aspects(self, _):
        return self.agents_may_go.wait(PATIENCE) and POLLING_REPLIES[_ASPECTS]


def _reread(shown):
    others = [*QUESTIONS.values()][1:]
    own = (finding(words) for question, words in others if question in shown)
    return next(own, POLLING_REPLIES[_REREAD])(shown)


class Visitor:
    """Sends what the page's script sends. It costs a tenth of a page in a browser."""

    def __init__(self, url, *, signs_in=False, cookies=None):
        self.http = httpx.Client(base_url=url, cookies=cookies, timeout=PATIENCE, verify=False)
        if signs_in:
            self.http.post("login", data={"username": "whyso", "password": PASSWORD})
        self.http.get("")
        components = self.http.get("config").json()["components"]
        self._component = next(c["id"] for c in components if c["props"].get("server_fns"))
        self.conversation = ""

    def post(self, action, headers=None, **fields):
        data = {"action": action, "conversation": self.conversation, **fields}
        body = {"data": data, "component_id": self._component, "fn_name": "act", "session_hash": ""}
        return self.http.post("gradio_api/component_server/", json=body, headers=headers)

    def act(self, action, **fields):
        """The reply's parts, or its failure, as one document."""
        reply = self.post(action, **fields).json()
        shown = BeautifulSoup(reply.get("failure") or "".join(reply["parts"]), "html.parser")
        if transcript := shown.select_one("#transcript"):
            self.conversation = transcript.get("data-conversation", "")
        return shown

    def follow(self, shown, until=None):
        """Asks again until no work is running, or until an element matches `until`."""
        while (part := shown.select_one("[data-watch]")) and not (until and shown.select(until)):
            time.sleep(0.2)
            newer = self.act("watch", view=part["id"], seen=part["data-watch"])
            shown = newer if newer.contents else shown
        return shown

    def upload(self, file):
        [path] = self.http.post(
            "gradio_api/upload", files={"files": (file.name, file.read_bytes())}
        ).json()
        return self.follow(self.act("add", files=[{"name": file.name, "path": path}]))


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def ask(page, question, depth="Quick"):
    """Gives the new turn, once it has its recorded answer."""
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    page.get_by_label(depth, exact=True).check()
    page.get_by_placeholder("Why was X").fill(question)
    press(page, "Ask")
    expect(turn.locator(".answer")).to_be_visible()
    return turn


def sign_in(page):
    page.get_by_label("username").fill("whyso")
    page.get_by_label("password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#conversations summary")).to_be_visible()

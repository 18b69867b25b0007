"""Many visitors to one server, and a server that is killed."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx
import pytest
from chat_sites import PATIENCE, QUESTIONS, Site, Visitor
from helpers import POLLING, jira_issue, saved, serving

from whyso.records import Answer, Coverage
from whyso.retrieval.store.conversations import Asking
from whyso.ui.chat.guards import visitor_of


def test_ten_visitors_who_ask_at_once_each_get_their_own_answer(site):
    visitors, together = [Visitor(site.url) for _ in range(10)], threading.Barrier(10)

    def ask(visitor, key):
        together.wait(PATIENCE)
        shown = visitor.follow(visitor.act("ask", question=QUESTIONS[key][0], depth="full"))
        [turn], [conversation] = shown.select(".turn"), shown.select("#conversations .title")
        assert turn.select_one(".question").text == conversation.text == QUESTIONS[key][0]
        assert turn.select_one(".from .key").text == key and QUESTIONS[key][1] in turn.text
        assert turn.select(".analysis") and not turn.select(".warning")
        return turn.select_one("[data-link]")["data-link"]

    with ThreadPoolExecutor(10) as pool:
        assert len(set(pool.map(ask, visitors, cycle(QUESTIONS)))) == 10


@pytest.mark.parametrize("server", ["site", "team_site"])
def test_no_visitor_can_list_continue_or_delete_anothers_conversation(server, request):
    site = request.getfixturevalue(server)
    owner, other = (Visitor(site.url, signs_in=server == "team_site") for _ in range(2))
    nothing = Coverage(threads=0, newest=None, sources=())
    answer = Answer(question="Why so secret?", status="not_recorded", searched=nothing)
    asking = Asking(visitor_of(owner.http.cookies), "c1", "2024-01-01T00:00:00")
    site.whyso.conversations.keep(asking, answer, None)
    for action in ("arrive", "open_conversation", "ask", "delete_conversation"):
        shown = other.act(action, conversation="c1", name="c1", question="who objected?")
        assert "secret" not in shown.text
    kept = owner.act("arrive", conversation="c1")
    assert [question.text for question in kept.select(".question")] == ["Why so secret?"]


def test_behind_a_login_a_visitor_removes_only_their_own_uploads(team_site, tmp_path):
    team_site.whyso.add(saved(tmp_path / "owners.json", jira_issue("EX-1")))
    uploader, other = (Visitor(team_site.url, signs_in=True) for _ in range(2))
    uploader.upload(saved(tmp_path / "up.json", jira_issue("EX-2")))
    assert other.act("sources").select("[data-action=remove]") == []
    for visitor, name in ((other, "up"), (uploader, "owners"), (uploader, "EX-1")):
        assert "Failed" in visitor.act("remove", source=name).text
    assert "1 thread removed" in uploader.follow(uploader.act("remove", source="up")).text
    assert team_site.whyso.remove("owners") == 1


def test_stop_hangs_up_on_the_chat_miner(demo_home):
    asked, over = threading.Event(), threading.Event()
    with Site(demo_home, miner="chat") as site:
        site.model.rules = {"": lambda _: asked.set() or over.wait(PATIENCE)}
        show, ended = site.whyso.show, threading.Event()

        def watched_show(key):
            try:
                return show(key)
            finally:
                ended.set()

        site.whyso.show, visitor = watched_show, Visitor(site.url)
        pane = visitor.act("open_thread", thread="PARCEL-1")
        assert asked.wait(PATIENCE)
        visitor.act("stop", job=pane.select_one("[data-job]")["data-job"])
        assert ended.wait(PATIENCE / 2)
        over.set()
        assert "corporate proxies" in visitor.follow(pane).text


def test_a_kill_in_the_middle_of_an_answer_loses_nothing_that_was_saved(demo_home):
    asked, over = threading.Event(), threading.Event()
    with serving(lambda _: asked.set() or over.wait(PATIENCE)) as model:
        command = [sys.executable, "-m", "whyso", "chat", "--model=ollama:m", f"--base-url={model}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                visitor = Visitor(re.search(r"http\S+", server.stdout.readline())[0])
                visitor.follow(visitor.act("ask", question=QUESTIONS["PARCEL-5"][0]))
                visitor.act("correct", kind="note", question="Why blue?", note="It was on sale.")
                running = visitor.act("ask", question=POLLING, depth="full")
                running = visitor.follow(running, until=".turn + .turn .answer")
                assert asked.wait(PATIENCE)
            finally:
                server.kill()
        over.set()
    with pytest.raises(httpx.TransportError):
        visitor.act("sources")
    with Site(demo_home) as restarted:
        again = Visitor(restarted.url, cookies=visitor.http.cookies)
        again.conversation = visitor.conversation
        shown = again.follow(running)
        assert shown.select(".answer") == running.select(".answer")
        assert len(shown.select(".turn .answer")) == 2 and not shown.select(".working")
        assert "restarted" in shown.select_one("#toast").text
        assert "It was on sale." in again.act("list_corrections").text

"""The questions that a new conversation suggests."""

import threading
from unittest.mock import Mock

from whyso.errors import ModelError
from whyso.records import Source, Status
from whyso.ui.chat.asking import open_conversation
from whyso.ui.chat.jobs import VisitorReporter
from whyso.ui.chat.suggesting import Suggester
from whyso.ui.chat.visits import Site, Visit


def holding(threads, read="2024-01-01"):
    source = Source(name="a", location="a.json", live=False, threads=threads, read=read)
    return Status(threads=threads, sources=1, source_list=(source,))


def test_a_new_conversation_shows_a_download_each_question_as_it_comes_and_a_failure():
    said, may_go = threading.Event(), threading.Event()

    def suggestions():
        yield "Why blue?"
        VisitorReporter().say("Downloading a model")
        said.set()
        may_go.wait(60)
        raise ModelError("it could not be downloaded")

    whyso = Mock(status=lambda: holding(3), stream_suggestions=suggestions)
    whyso.conversations.open.return_value = whyso.conversations.listed.return_value = []
    visit = Visit(Site(whyso, False, set(), Suggester(whyso)), "ada")
    open_conversation(visit)
    assert said.wait(60)
    shown = open_conversation(visit)[0]
    assert "Why blue?" in shown and "Downloading a model" in shown
    may_go.set()
    while "data-watch" in shown:
        shown = open_conversation(visit)[0]
    assert "could not be downloaded" in shown


def test_they_are_sought_again_once_a_thread_is_removed_but_not_while_a_source_is_read():
    suggester = Suggester(Mock(stream_suggestions=list))
    stores = [holding(1), holding(2), holding(3, "2024-02-02"), holding(2, "2024-02-02")]
    ids = [suggester.progress(each).id for each in stores]
    assert [ids.index(id) for id in ids] == [0, 0, 2, 3]

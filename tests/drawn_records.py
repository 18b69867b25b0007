"""Small made-up records for the renderers' tests, and ways to check what is drawn of them."""

import io
import re

from rich.console import Console

from whyso.records import (
    Answer,
    Coverage,
    Post,
    Thread,
)
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.page import Page

SEARCHED = Coverage(threads=3, newest=None, sources=("tracker",))
HEADINGS = (
    "Because|On record|Possibly|Chosen|Turned down|Proposed|Against|In its favour|From|Later|Also"
    "|Nearest"
)


def thread_of(key, *sentences, **fields):
    text = " ".join(sentences)
    spans = [(text.index(s), text.index(s) + len(s)) for s in sentences]
    url = fields.get("url") and fields["url"] + "#1"
    post = Post(id="1", author="ann", date="2024-03-05", url=url, text=text, sentences=spans)
    return Thread(**{"key": key, "title": f"Title of {key}", "posts": [post], **fields})


SAID = ["Use polling.", "Sockets drop.", "Proxies pass it.", "It is slow.", "Tea is hot."]
FIRST = thread_of(
    "T-1", *SAID, url="https://t.example/1", state="Fixed", closed="2024-04-01", versions=["3.4"]
)
SECOND = thread_of("T-2", "Push needs a port.", url="https://t.example/2")
THIRD = thread_of("T-3", "Mail is late.")
POLLING, DROP, PASS, SLOW, TEA = FIRST.sentences()
[PORT], [LATE] = SECOND.sentences(), THIRD.sentences()


def answer_of(*because, **fields):
    """Sure if it is given reasons to show."""
    usual = {
        "question": "Why poll?",
        "status": "answered",
        "sure": bool(because),
        "reasons": [*because, TEA],
        "because": [quote.id for quote in because],
        "threads": [FIRST, SECOND, THIRD],
        "searched": SEARCHED,
    }
    return Answer(**usual | fields)


def printed(print_record, record, width=200, **console):
    file = io.StringIO()
    print_record(Page(Console(file=file, width=width, **console)), record)
    return file.getvalue()


def in_terminal(answer):
    return " ".join(printed(print_answer, [answer]).split())


def headings(text):
    return list(dict.fromkeys(re.findall(HEADINGS, text)))


def assert_once_and_in_order(text, *expected):
    assert [text.count(each) for each in expected] == [1] * len(expected), text
    assert list(expected) == sorted(expected, key=text.index), text

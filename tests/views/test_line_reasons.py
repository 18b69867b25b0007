"""Which sentence leads, when a reader likes several."""

import pytest
from scripted_reader import ScriptedReader, marks

from whyso.records import Answer, Commit, Coverage
from whyso.retrieval.sources.posts import make_post, make_thread
from whyso.text.code_comments import CodeComment
from whyso.views.line_reasons import Change, reasons_for

POSTS = [
    ("description", None, "Jobs arrive late today."),
    ("1", "other.py", "That other file needs a lock."),
    ("2", "old.py", "Keep max_wait low, since proxies hang up."),
    ("3", None, "Polling is simpler to debug."),
]
THREAD = make_thread(
    key="o/r#1",
    kind="pull",
    title="Poll",
    posts=[
        make_post(id=id, author="ann", date=None, url=None, body=body, markup="plain", path=path)
        for id, path, body in POSTS
    ],
)
CHANGE = Change(
    commit=Commit(hash="abc", author="ann", date=None, message="Poll\n\nSockets were dropped."),
    paths=("new.py", "old.py"),
    code="max_wait = 30",
    comments=[CodeComment(1, range(1, 3), "Firewalls cut longer waits.")],
)


def reasons(*liked):
    answer = Answer(
        question="Why?",
        status="answered",
        threads=[THREAD],
        searched=Coverage(threads=1, newest=None, sources=()),
    )
    reader = ScriptedReader([marks("", *liked)], answers=True)
    return [
        (r.said_in, r.quote.text.split()[0]) for r in reasons_for(CHANGE, [answer], reader.mark)
    ]


@pytest.mark.parametrize(
    ("liked", "expected"),
    [
        (
            ["late", "proxies", "Sockets", "Firewalls"],
            [("comment", "Firewalls"), ("commit", "Sockets"), ("review", "Keep")],
        ),
        (
            ["simpler", "late", "proxies"],
            [("review", "Keep"), ("thread", "Jobs"), ("thread", "Polling")],
        ),
        (["lock"], []),
    ],
)
def test_what_was_said_nearest_to_the_lines_leads(liked, expected):
    assert reasons(*liked) == expected


def test_the_lines_and_their_comment_are_the_question():
    assert CHANGE.question() == "Why Poll? max_wait = 30 Firewalls cut longer waits."

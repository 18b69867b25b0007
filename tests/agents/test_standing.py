"""Fates, positions and hand-overs of stored threads, with the shipped weights."""

import pytest
from clones import Repo
from closed_threads import closed, reviewed, said, standing

EARLIER = "2024-02-28T00:00:00Z"
MERGED = {"merged_at": "2024-03-01T00:00:00Z"}


@pytest.fixture
def shown(store, importer):
    return lambda *threads: standing(store, importer, *threads)


@pytest.mark.parametrize(
    ("words", "fate"),
    [
        ("I squashed it and merged it by hand in 1a2b3c4d.", "done"),
        ("We don't want a second cache, so I am against this.", "refused"),
        ("Nobody has reviewed this in a year, so I am closing it for inactivity.", "stalled"),
        ("The eviction rewrite made this obsolete.", "superseded"),
        ("This is the wrong repository, please open it upstream.", "moved"),
    ],
)
def test_a_closing_remark_gives_the_fate_and_is_quoted(shown, words, fate):
    thread = shown(
        closed(said("bob", "Line 3 has a tab.", EARLIER), said("bob", f"Hello. {words}"))
    )
    assert (thread.fate, thread.fate_quote.text, thread.fate_inferred) == (fate, words, True)


def test_a_silent_closing_is_not_known(shown):
    thread = shown(closed())
    assert (thread.fate, thread.fate_quote, thread.fate_inferred) == ("closed", None, False)


@pytest.mark.parametrize(
    ("fields", "fate"),
    [
        (MERGED, "done"),
        ({"state": "open", "closed_at": None}, "open"),
        ({"kind": "issue", "state_reason": "duplicate"}, "superseded"),
        ({"kind": "issue", "labels": [{"name": "closed:duplicate"}]}, "superseded"),
    ],
)
def test_the_record_comes_before_the_words(shown, fields, fate):
    thread = shown(closed(said("bob", "We don't want this."), **fields))
    assert (thread.fate, thread.fate_quote, thread.fate_inferred) == (fate, None, False)


def test_an_issue_that_a_merged_pull_request_fixes_is_done(shown):
    assert shown(closed(kind="issue"), closed(number=2, body="Fixes #1.", **MERGED)).fate == "done"


def test_an_issue_that_is_not_planned_is_never_done(shown):
    issue = closed(said("bob", "Fixed on master."), kind="issue", state_reason="not_planned")
    assert shown(issue).fate != "done"


def test_each_person_has_their_last_position_and_objectors_come_first(shown):
    events = [
        reviewed("bob", "CHANGES_REQUESTED", "Please add a test.", EARLIER),
        said("cy", "Concept ACK", EARLIER),
        reviewed("eve", "APPROVED", date=EARLIER),
        reviewed("bob", "APPROVED"),
        said("cy", "On second thought, NACK."),
        said("dee", "utACK 1a2b3c4"),
        reviewed("eve", "DISMISSED"),
        said("ann", "ACK"),
    ]
    found = [
        (p.author, p.position, p.quote and p.quote.text) for p in shown(closed(*events)).positions
    ]
    assert found == [
        ("cy", "nack", "On second thought, NACK."),
        ("dee", "ack", "utACK 1a2b3c4"),
        ("bob", "approved", None),
    ]


def test_a_token_that_is_quoted_struck_or_spoken_of_is_no_position(shown):
    bodies = [
        "> Concept NACK\n\nWhy is that?",
        "~~NACK~~ I misread it.",
        "Thanks for the ACK.",
        "I would NACK a larger change.",
        'He wrote "Concept ACK" there.',
        "Just tack it on, or attackers crack it.",
        "The follower sends an ACK to the leader.",
        "```\nACK 1a2b3c4\n```",
    ]
    events = [said(f"p{n}", body) for n, body in enumerate(bodies)]
    assert shown(closed(*events)).positions == ()


@pytest.mark.parametrize(
    ("words", "url"),
    [
        ("Closing in favor of #7.", "https://github.com/o/r/issues/7"),
        ("Moved to up/stream#7.", "https://github.com/up/stream/issues/7"),
        (
            "Continued in https://github.com/up/stream/pull/7/files;$(id)#top",
            "https://github.com/up/stream/pull/7",
        ),
        (
            "I reopened it [in the main repository](https://github.com/up/stream/pull/7).",
            "https://github.com/up/stream/pull/7",
        ),
    ],
)
def test_a_hand_over_gives_the_command_that_fetches_it(shown, words, url):
    assert shown(closed(said("bob", words))).elsewhere.command == f"whyso add {url}"


@pytest.mark.parametrize(
    "words",
    [
        "We don't want this. The same function is used in up/stream#7.",
        "https://github.com/up/stream/pull/7",
        "Closing in favor of #2.",
        "Closing in favor of https://github.com/former-owner/r/pull/2.",
    ],
)
def test_a_mention_or_a_stored_thread_is_no_hand_over(shown, words):
    assert shown(closed(said("bob", words)), closed(number=2)).elsewhere is None


def test_a_commit_that_took_the_change_in_comes_before_the_words(shown, importer, tmp_path):
    repo = Repo(tmp_path / "clone")
    repo.git("remote", "add", "origin", "git@github.com:o/r.git")
    repo.commit("Bound the cache\n\nCloses #1 from ann/bound", {"cache.py": "BOUND = 9"})
    importer.add(repo.path)
    thread = shown(closed(said("bob", "We don't want a second cache, so I am against this.")))
    assert (thread.fate, thread.fate_inferred) == ("done", False)

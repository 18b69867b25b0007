import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.text.convert import convert
from whyso.text.relay import unwrap_relay


def sentences(raw, markup):
    text, spans, _ = convert(raw, markup)
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize("markup", ["jira", "markdown"])
@pytest.mark.parametrize(
    "notation", ["buf[0]", "a*b*c", "__init__", "List<String>", r"C:\new", "a_b_c", "x|y"]
)
def test_notation_keeps_every_character(markup, notation):
    sentence = f"We keep {notation} because it is cheap."
    assert sentences(sentence, markup) == [sentence]


def test_jira_markup_becomes_prose():
    raw = "h2. Plan\r\n* Use *one* {{lock_free}} queue, see [the notes|https://x.example]."
    raw += "\r\n* Ask [~sam]."
    assert sentences(raw, "jira") == [
        "Plan",
        "Use one lock_free queue, see the notes.",
        "Ask @sam.",
    ]


@pytest.mark.parametrize(
    ("markup", "raw"),
    [
        ("jira", "{quote}Is it safe?{quote}\nIt is.\n{code:java}retry forever{code}"),
        ("jira", "bq. Is it safe?\nIt is.\n{noformat}\nretry forever\n{noformat}"),
        ("markdown", "> Is it safe?\n\nIt is.\n```\nretry forever\n```"),
        (
            "html",
            "<blockquote>Is it safe?</blockquote><p>It <b>is</b>.</p><pre>retry forever</pre>",
        ),
    ],
)
def test_quoted_replies_and_code_are_kept_but_are_not_sentences(markup, raw):
    text, _, quoted = convert(raw, markup)
    assert sentences(raw, markup) == ["It is."]
    assert [text[start:end] for start, end in quoted] == ["Is it safe?"]
    assert "retry forever" in text


def test_pasted_logs_are_not_sentences():
    raw = "It fails.\n2024-01-01 10:00:00,1 WARN lost the lease\n\tat x.Y.run(Y.java:1)\nWhy?"
    assert sentences(raw, "jira") == ["It fails.", "Why?"]


def test_an_unclosed_block_loses_no_prose():
    assert sentences("{code}\nThis is still my point.", "jira") == ["This is still my point."]


def test_dots_in_versions_and_abbreviations_end_nothing():
    raw = "Use 3.4.10, e.g. via conf.get(x). It works (see foo.c)."
    assert sentences(raw, "plain") == ["Use 3.4.10, e.g. via conf.get(x).", "It works (see foo.c)."]


def test_a_wrapped_line_is_one_sentence():
    raw = "The leader keeps every proposal in memory until the slowest\nfollower has seen it."
    assert sentences(raw, "jira") == [raw.replace("\n", " ")]


def test_bold_in_rich_text_does_not_split_a_sentence():
    parts = ["We keep ", "one", " lock."]
    paragraph = {"type": "paragraph", "content": [{"type": "text", "text": t} for t in parts]}
    assert sentences(json.dumps({"type": "doc", "content": [paragraph]}), "adf") == [
        "We keep one lock."
    ]


def test_a_relayed_comment_is_the_persons_without_the_diff():
    raw = (
        "Github user sam commented on a diff in the pull request:\n\n"
        "    https://x.example/pull/1\n  \n"
        "    --- Diff: src/A.java ---\n    +  added line here\n"
        "    --- End diff --\n    \n    This leaks.\n"
    )
    assert (unwrap_relay(raw).author, unwrap_relay(raw).path) == ("sam", "src/A.java")
    assert convert(raw, "relay").text == "This leaks."


MARKS = [
    "{code}",
    "{quote}",
    "{{",
    "}}",
    "*",
    "_",
    "[",
    "]",
    "|",
    "`",
    "> ",
    "\n",
    "\r\n",
    "<b>",
    ". ",
    "\\",
    "# ",
]
NOISE = st.lists(st.sampled_from(MARKS) | st.text(max_size=6), max_size=30).map("".join)


@given(NOISE, st.sampled_from(["jira", "markdown", "html", "plain"]))
def test_sentences_are_ordered_spans_of_the_text(raw, markup):
    text, spans, _ = convert(raw, markup)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(start < end <= len(text) and "\n" not in text[start:end] for start, end in spans)


@given(st.lists(st.sampled_from(MARKS), max_size=25))
def test_no_word_between_jira_marks_is_lost(marks):
    raw = "".join(f"{mark} word{number} " for number, mark in enumerate(marks))
    assert re.findall(r"word\d+", convert(raw, "jira").text) == re.findall(r"word\d+", raw)

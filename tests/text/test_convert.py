import base64
import html
import json
import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_words import MARKS, MARKUPS, fault_in_converting, marked_words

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


@pytest.mark.parametrize("markup", MARKUPS)
def test_every_word_that_goes_in_comes_out_and_spans_are_in_order(markup):
    chance = random.Random(0)
    for body in (marked_words(chance, markup) for _ in range(200)):
        assert fault_in_converting(body, markup) is None, body


@given(st.text(max_size=40), st.sampled_from(list(MARKS)))
def test_any_characters_can_be_converted(body, markup):
    assert fault_in_converting(body, markup) is None


def adf(*nodes):
    return json.dumps({"type": "doc", "content": list(nodes)})


def node(kind, *content, **attributes):
    texts = [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]
    return {"type": kind, "content": texts, "attrs": attributes}


def struck(text, *other_marks):
    return {"type": "text", "text": text, "marks": [{"type": m} for m in ("strike", *other_marks)]}


def written_in(markup, text):
    """Paragraphs and line breaks, as the markup writes them."""
    if markup == "html":
        paragraphs = html.escape(text).replace("\n\n", "</p><p>")
        return "<p>" + paragraphs.replace("\n", "<br/>") + "</p>"
    if markup == "adf":
        return adf(*(node("paragraph", paragraph) for paragraph in text.split("\n\n")))
    return text


OWN = "We chose WebP because the files are a third of the size of the old ones."
OTHER = "Our biggest customer demands it."
HEADERS = [
    "-----Original Message-----\nFrom: sales\nSent: Tuesday\nTo: ops\nSubject: Thumbnails",
    "-------- Original Message --------\nSubject: Thumbnails\nDate: 6 June\nFrom: sales",
    "---------- Forwarded message ---------",
    "Begin forwarded message:",
    "________________________________\nFrom: sales\nSent: Tuesday",
    "*From:* Ann <ann@example.org>\n*To:* ops",
    "Von: Vertrieb\nGesendet: Dienstag\nAn: ops\nBetreff: Bilder",
    "De : Ventes\nEnvoyé : mardi\nObjet : Images",
    "发件人：销售\n发送时间：2023年6月6日",
    "On Tue, 6 Jun 2023 at 09:12, Ann Lee <ann@example.org> wrote:",
    "On Tuesday, Ann wrote:",
    "On 6 June 2023, Ann Lee\n<ann@example.org> wrote:",
    "Am 06.06.2023 um 09:12 schrieb Ann Lee:",
    "Le 6 juin 2023 à 09:12, Ann Lee a écrit :",
    "2023-06-06 9:12 GMT+02:00 Ann Lee <ann@example.org>:",
    "Ann Lee wrote on 06/06/2023 09:12:33:",
]


@pytest.mark.parametrize("markup", MARKUPS)
def test_an_earlier_message_under_a_mail_header_is_quoted(markup):
    for header, gap in product(HEADERS, ["\n", "\n\n"]):
        raw = written_in(markup, f"{OWN}{gap}{header}\n\n{OTHER}\n\nIt is urgent.")
        text, _, quoted = convert(raw, markup)
        assert sentences(raw, markup) == [OWN], header
        assert OTHER in [text[start:end] for start, end in quoted], header


@pytest.mark.parametrize(
    ("markup", "raw"),
    [
        *((m, written_in(m, f"On 6 June 2023, Ann wrote:\n> {OTHER}\n\n{OWN}")) for m in MARKUPS),
        ("jira", f"On 6 June 2023, Ann wrote:\n\n    {OTHER}\n\n{OWN}"),
        ("jira", f"{{noformat}}\nFrom: ann\nSubject: x\n{{noformat}}\n{OWN}"),
        ("html", f"<p>{OWN}</p><p>----<del>Original Message</del>----<br/>{OTHER}</p>"),
        ("mail", f"{OWN}\n\nFrom: Ann\nSent: Monday\n\n{OTHER}\n\n> Why?\n\nThey pay for it."),
    ],
)
def test_the_writers_words_are_told_from_the_earlier_message(markup, raw):
    assert sentences(raw, markup) == [OWN]


@pytest.mark.parametrize(
    "lines", ["From: 3.4\nTo: 3.5", "Date: Monday", "Original message:", "At 10:00 it wrote this:"]
)
def test_what_only_resembles_a_mail_header_quotes_nothing(lines):
    assert sentences(f"{lines}\n\n{OWN}", "jira")[-1] == OWN


@pytest.mark.parametrize(
    ("markup", "form"),
    [
        *((markup, "~~{}~~") for markup in ("markdown", "jira", "plain", "mail")),
        ("markdown", "~{}~"),
        ("markdown", "**~~{}~~**"),
        ("markdown", "<del>{}</del>"),
        ("markdown", "<S>{}</S>"),
        ("jira", "-{}-"),
        ("jira", "*-{}-*"),
        ("jira", "{{-}}{}{{-}}"),
        ("html", "<del><b>{}</b></del>"),
        ("html", "<strike>{}</strike>"),
        ("html", '<span style="text-decoration: line-through">{}</span>'),
    ],
)
def test_struck_out_text_can_be_searched_but_is_in_no_sentence(markup, form):
    whole = f"{OWN} {form.format('Old browsers - all of them - show it. It is well-known.')}"
    part = f"We chose {form.format('PNG')} WebP because it is small {form.format('and fast')}."
    assert sentences(whole, markup) == [OWN]
    assert "~~Old browsers - all of them" in convert(whole, markup).text
    assert sentences(part, markup) == ["We chose WebP because it is small."]


@pytest.mark.parametrize(
    ("markup", "raw"),
    [
        ("adf", adf(node("paragraph", struck("It is "), struck("fast.", "strong"), f" {OWN}"))),
        ("markdown", f"<del>It is fast.\n\n* It is cheap.\n\n</del>\n\n{OWN}"),
        ("html", f"<s><p>It is fast.</p><p>It is cheap.</p></s><p>{OWN}</p>"),
        ("html", f"<p><del>It is fast.</p><p>{OWN}</p>"),
        ("jira", f"* -It is fast with {{{{-O2}}}} and -flto on.-\n* {OWN}"),
        ("plain", "".join(letter + "\u0336" for letter in "It is fast.") + f" {OWN}"),
    ],
)
def test_a_strike_ends_where_its_markup_does(markup, raw):
    assert sentences(raw, markup) == [OWN]
    assert "~~It is fast" in convert(raw, markup).text


@pytest.mark.parametrize(
    ("markup", "sentence"),
    [
        ("jira", "Pass -Xmx to both client- and server-side code."),
        ("jira", "It is slow - very slow - so use --fast or a -> b."),
        ("markdown", "It takes ~5 ms in ~/src, or ~9 ms at HEAD~1..HEAD~2."),
        ("markdown", "The <s> token starts each text."),
        ("markdown", "We call handlers[0](event) once."),
    ],
)
def test_marks_that_strike_or_link_nothing_stay(markup, sentence):
    assert sentences(sentence, markup) == [sentence]


def test_the_key_of_a_resolved_issue_is_not_withdrawn():
    assert sentences("See <a href='x'><del>PIC-9</del></a>.", "html") == ["See PIC-9."]


@pytest.mark.parametrize(
    ("markup", "raw"),
    [
        ("markdown", f"## Rejected alternative\n{OWN}"),
        ("markdown", f"Rejected alternative\n---\n{OWN}\n---"),
        ("markdown", f"**Rejected alternative**\n{OWN}"),
        ("jira", f"h2. Rejected alternative\n{OWN}"),
        ("jira", f"*Rejected alternative*\n{OWN}"),
        ("jira", f"{{panel:title=Rejected alternative}}{OWN}{{panel}}"),
        ("jira", f"{{panel:bgColor=#fff|title=Rejected alternative}}\n{OWN}\n{{panel}}"),
        ("jira", f"{{code:java|title=Rejected alternative}}{{code}}{OWN}"),
        ("html", f"<h2>Rejected alternative</h2>{OWN}"),
        ("html", f'<div class="panelHeader"><b>Rejected alternative</b></div><p>{OWN}</p>'),
        ("adf", adf(node("heading", "Rejected alternative"), node("paragraph", OWN))),
        ("adf", adf(node("expand", node("paragraph", OWN), title="Rejected alternative"))),
        ("plain", f"Rejected alternative\n=====\n{OWN}"),
    ],
)
def test_a_heading_or_a_panels_title_stays_in_the_text_and_is_no_sentence(markup, raw):
    assert convert(raw, markup).text == f"Rejected alternative\n{OWN}"
    assert sentences(raw, markup) == [OWN]


def test_a_long_exchange_of_quotes_keeps_each_side():
    raw = "> > Why?\n> Why not?\n" * 20 + "> > >\nIt is small.\n" * 20
    assert convert(raw, "markdown").text.count("Why not?") == 20
    assert sentences(raw, "markdown") == ["It is small."] * 20


def test_options_that_a_record_lists_as_headings_are_sentences():
    raw = "# T\n## Considered Options\n### Use ~~REST~~ gRPC\n## Decision\n### Consequences"
    assert sentences(raw, "record") == ["Use gRPC"]


@pytest.mark.parametrize(
    ("markup", "deep"),
    [
        ("markdown", "".join(f"{'  ' * level}* level{level}\n" for level in range(60)) + "deepest"),
        ("markdown", ">" * 2000 + " deepest"),
        ("markdown", "> * " * 500 + "deepest"),
        ("markdown", "a | b\n-|-\n1 | 2 | deepest"),
        ("markdown", "```xml\n<!-- deepest -->\n```"),
        ("markdown", "[spec]: https://example.org (deepest)"),
        ("jira", "{code:java}" * 2000 + "deepest"),
        ("html", "<ul>" + "<li>item" * 1100 + "<li>deepest</ul>"),
        ("html", "<b>" * 5000 + "a <b and deepest<br>"),
        ("mail", "To unsubscribe, a client calls deepest."),
    ],
    ids=range(10),
)
def test_text_is_kept_at_any_depth_and_after_it(markup, deep):
    assert "deepest" in convert(f"{deep}\n\n{OWN}", markup).text
    assert sentences(f"{deep}\n\n{OWN}", markup)[-1] == OWN


@pytest.mark.parametrize(
    "line", ["[Decision]: postponed (kiosks need it)", "[Owner]: ops", '[Version]: 3.4 "or later"']
)
def test_a_line_that_only_looks_like_a_links_definition_is_text(line):
    raw = f"{line}\n\nSee [the notes][1].\n\n[1]: https://example.org"
    assert convert(raw, "markdown").text == f"{line}\nSee the notes."
    assert sentences(raw, "markdown")[0] == line


BASE64 = base64.encodebytes(random.Random(0).randbytes(180)).decode().strip()
PASTED = [
    "Jun  6 09:12:01 web1 sshd[812]: Closed because the peer went away\n"
    "Jun 16 09:12:02 web1 kernel: Killed since there is no memory left",
    "<34>1 2023-06-06T09:12:01Z web1 su - - - it failed for root",
    "[  812.004512] usb 1-1: the device is not responding",
    "E0606 09:12:01.123456 1 main.go:9] could not reach the leader",
    "[Tue Jun 06 09:12:01 2023] [error] the client was denied",
    '10.0.0.7 - - [06/Jun/2023:09:12:01 +0000] "GET /a" 200',
    'time="2023-06-06T09:12:01Z" level=info msg="it is up again"',
    "at a.b(" + ")" * 13_000,
    BASE64,
    BASE64.replace("\n", ""),
]


@pytest.mark.parametrize("markup", MARKUPS)
def test_unfenced_logs_and_base64_can_be_searched_but_are_no_sentences(markup):
    for pasted in PASTED:
        raw = written_in(markup, f"{OWN}\n{pasted}\n\nWhy is that?")
        assert sentences(raw, markup) == [OWN, "Why is that?"]
        assert pasted[-8:] in convert(raw, markup).text


def test_base64_within_a_line_is_left_out_of_its_sentences():
    data = BASE64.replace("\n", "")
    assert sentences(f"The key is {data} {OWN}", "plain") == ["The key is", OWN]


@pytest.mark.parametrize(
    "text",
    [
        "The U.S. mirror bills us for max. 2 TB and PNG would exceed that.",
        "The U.K. East region is down at 9 a.m. on Sept. 3, acc. to ticket no. 12.",
        "Acme Inc. and Prof. Lee measured the avg. CPU load, esp. Java's, in ca. 5 min. or so.",
        "See the paper by D. J. Bernstein, vol. 2, p. 16.",
        "We host it in the U.S. | The mirror is cheap.",
        "Set it to the max. | Kafka copes.",
        "It takes 5 ms. | that is fine. | No. | 0.6 is too old.",
        "We chose option B. | Redis is in foo.c. | Go there.",
    ],
)
def test_an_abbreviation_ends_a_sentence_only_where_another_begins(text):
    assert sentences(text.replace(" | ", " "), "plain") == text.split(" | ")

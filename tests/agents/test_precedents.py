"""`tried`, with the real ranker, on the bundled tracker and on a small one that is written here."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from clones import Repo
from closed_threads import closed, said
from drawn_records import printed
from helpers import DEMO, POLLING, saved
from rendered_markdown import outside_code, rendered

from whyso import Settings, Whyso, WhysoError
from whyso.agents.precedents.idea import Idea, idea_in
from whyso.agents.precedents.ranker import described
from whyso.errors import ModelError
from whyso.models.encoders import Embedder
from whyso.records import Attempt, Coverage, Precedents, Rule
from whyso.retrieval.scope import scope_of
from whyso.ui.render.html.precedents import precedents_html
from whyso.ui.render.markdown.precedents import precedents_comment, precedents_context
from whyso.ui.render.terminal.precedents import print_precedents

DARK = "Add a dark theme"
TEMPLATE = "I have searched the existing issues and read the guide for contributors."


def thread(number, title, text, *comments, state="open"):
    date = f"20{number + 10}-01-01"
    posts = [{"author": "ann", "date": date, "text": f"{TEMPLATE}\n\n{text}"}]
    posts += [{"author": "bo", "date": when, "text": said} for when, said in comments]
    return {"key": f"o/r#{number}", "title": title, "state": state, "posts": posts}


def shop(later_comment="Thanks for raising this with us."):
    return [
        thread(1, "Dark theme", "Please add a dark theme.", ("2019-01-01", later_comment)),
        thread(2, "Export invoices as CSV", "Accountants need invoices in a spreadsheet."),
        thread(3, "The till crashes at midnight", "It stops when the date changes."),
        thread(4, "Print receipts in colour", "Our logo is green."),
        thread(5, "Faster barcode lookup", "An index would help."),
        thread(6, "Add a dark theme to the till", "The screen is too bright at night."),
        thread(
            7, "Numbers for the books", "As below.", ("2017-02", "Duplicate of #2"), state="closed"
        ),
        thread(8, "Dark theme for the till", "This adds a dark theme.", state="merged"),
    ]


def opened(folder, threads):
    whyso = Whyso(Settings(home=folder / "home"))
    whyso.add(saved(folder / "shop.json", threads))
    return whyso


@pytest.fixture(scope="module")
def whyso(tmp_path_factory):
    return opened(tmp_path_factory.mktemp("shop"), shop())


def numbers(found):
    return {int(attempt.thread.key.partition("#")[2]) for attempt in found.attempts}


@pytest.mark.parametrize(
    ("idea", "key", "fate"),
    [
        ("Let urgent jobs have a higher priority", "PARCEL-6", "refused"),
        ("Workers should send heartbeats so that dead ones are noticed", "PARCEL-9", "done"),
        ("## Problem\nScheduled jobs are skipped at daylight saving time.\n", "PARCEL-10", "open"),
    ],
)
def test_the_same_idea_is_found_with_its_fate(demo, idea, key, fate):
    assert [(a.thread.key, a.fate) for a in demo.tried(idea).attempts] == [(key, fate)]


@pytest.mark.parametrize("idea", ["Rewrite the dashboard in Elm", "Let jobs send a fax", "UTF-8"])
def test_a_thread_that_only_shares_the_topic_is_left_out(demo, idea):
    found = demo.tried(idea)
    assert (found.attempts, len(found.nearest), precedents_comment(found)) == ((), 3, "")
    assert found.nearest[0].key in precedents_context(found)


@pytest.mark.parametrize(
    ("idea", "narrowing", "expected"),
    [
        (DARK, {"since": "2016", "before": "2017"}, {6}),
        (DARK, {"since": "2030"}, set()),
        ("o/r#6", {}, {1}),
        ("6", {}, {1}),
        ("#7", {}, {2}),
        ("#7", {"before": "2016"}, set()),
    ],
)
def test_only_earlier_threads_of_the_scope_are_precedents(whyso, idea, narrowing, expected):
    assert numbers(whyso.tried(idea, **narrowing)) == expected


def drawn(found):
    return printed(print_precedents, found), precedents_context(found), str(precedents_html(found))


def test_an_inferred_fate_says_so_and_a_moved_attempt_says_where_to(tmp_path):
    moved = closed(said("bob", "This is the wrong repository, so I moved it to up/stream#7."))
    for text in drawn(opened(tmp_path, [moved]).tried("Bound the cache")):
        assert "Seems moved" in text and "seems moved" not in text
        assert "whyso add https://github.com/up/stream/issues/7" in text


def test_an_attempt_that_went_in_says_what_undid_it(tmp_path):
    revert = thread(2, f'Revert "{DARK}"', "This reverts #1.", state="merged")
    whyso = opened(tmp_path, [thread(1, DARK, "It is easier on the eyes.", state="merged"), revert])
    found = whyso.tried(DARK, before="2012")
    [attempt] = found.attempts
    assert (attempt.fate, [each.thread.key for each in attempt.reversals]) == ("done", ["o/r#2"])
    assert all("reverted by" in text for text in drawn(found))


def test_an_exact_match_does_not_hide_the_next_attempt(whyso):
    assert {1, 6} <= numbers(whyso.tried(DARK)) <= {1, 6, 8}


def test_a_comment_or_link_from_after_the_date_does_not_give_a_thread_away(whyso, tmp_path):
    def features(whyso):
        search = whyso._search.narrowed(scope_of(whyso._store, before="2016"))
        listed = described(search, Idea("Add a dark theme to the till"))
        own = listed[whyso._store.find_one("#1")]
        return [own.features[name] for name in ("cosine", "mean_cosine", "people", "cited")]

    threads = shop("Someone asks in #6 to add a dark theme to the till.")
    threads[5]["posts"][0]["text"] += " See #1."
    leaking = opened(tmp_path, threads)
    assert features(leaking) == pytest.approx(features(whyso), abs=0.02)


def test_the_sentences_of_a_template_are_not_a_part_of_the_idea(whyso):
    draft = idea_in(
        f"# Loyalty cards\r\n<!-- Say why -->\r\n{TEMPLATE}\r\n\r\nRegulars ask for it."
    )
    assert draft.without_boilerplate(whyso._search) == ("Loyalty cards", ("Regulars ask for it.",))


@pytest.mark.parametrize(
    ("idea", "cause"),
    [
        (" ?! ", "the idea is empty"),
        ("PARCEL-99", "PARCEL-99 is not in the store"),
        ("#99", "#99 is not in the store"),
        ("https://example.invalid/a-page", "is not a link to a thread"),
        ("x" * 50_001, "over 50,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_an_error(demo, idea, cause):
    with pytest.raises(WhysoError, match=cause):
        demo.tried(idea)


def test_a_failure_never_reads_as_no_attempt(cli, tmp_path, monkeypatch):
    Whyso().add(DEMO, embed=False)
    ran = cli("tried", "Let urgent jobs go first")
    assert (ran.code, ran.out) == (1, "") and "whyso sync" in ran.err

    def fail(*_):
        raise ModelError("the embedder is missing")

    monkeypatch.setattr(Embedder, "embed", fail)
    ran = cli("tried", "--comment", "Job priorities")
    assert (ran.code, ran.out) == (1, "") and "the embedder is missing" in ran.err


def test_a_commit_is_no_precedent(tmp_path):
    repo, whyso = Repo(tmp_path / "repo"), Whyso()
    repo.commit(f"{DARK}\n\nThe screen was too bright at night, so it is dark now.", {"a.py": "1"})
    whyso.add(repo.path)
    with pytest.raises(WhysoError, match="add the project's tracker"):
        whyso.tried(DARK)
    whyso.add(saved(tmp_path / "shop.json", shop()[:2]))
    found = whyso.tried(DARK)
    assert (numbers(found), found.searched.threads) == ({1}, 2)


def test_the_command_gives_a_line_of_json_for_each_idea(cli, demo_home):
    ran = cli("tried", "-", "--json", stdin="Job priorities\n\nPARCEL-99\nRewrite it in Elm\n")
    found, failed, none = ran.objects()
    assert list(found) == ["idea", "attempts", "nearest", "rules", "searched", "warnings"]
    assert list(found["attempts"][0]) == ["thread", "fate", "quote", "reversals"]
    assert (ran.code, failed["input"], none["attempts"]) == (3, "PARCEL-99", [])
    assert re.search(r"Refused +PARCEL-6", cli("tried", "Job", "priorities").out)
    assert cli("tried", "Rewrite it in Elm").out.startswith("No earlier attempt found.")
    assert cli("tried", "Rewrite it in Elm", "--comment")[:2] == (0, "")


def test_ask_sends_only_has_anyone_tried_there(cli, demo_home):
    asked = ["Has anyone tried giving jobs a priority?", "why?", "Has anyone ever tried Elm?"]
    asked += ["Did anyone consider job priorities?", POLLING]
    ran = cli("ask", "-", "--quick", "--json", stdin="\n".join(asked))
    tried, why, none, *others = ran.objects()
    assert tried["precedents"]["idea"] == "giving jobs a priority"
    assert (tried["status"], tried["threads"][0]["key"]) == ("answered", "PARCEL-6")
    assert (none["status"], none["precedents"]["attempts"]) == ("not_recorded", [])
    assert why["reasons"][0]["thread"] == "PARCEL-6"
    assert all(answer["precedents"] is None and answer["reasons"] for answer in [why, *others])


def test_posted_text_mentions_nobody_and_holds_no_markup(tmp_path, importer, store):
    said = "Ask @carol, and see <img src=x> or [this](https://evil.example)."
    importer.add(saved(tmp_path / "a.json", [thread(1, "@team/core #5", said)]))
    own = store.thread(store.find_one("#1"))
    quote = own.sentences()[-1].model_copy(update={"author": "@dave"})
    found = Precedents(
        idea="@erin",
        attempts=[Attempt(thread=own, fate="refused", quote=quote)],
        rules=[Rule(quotes=[quote, quote], exceptions=[quote])],
        searched=Coverage(threads=1, newest=None, sources=("a",)),
    )
    for markdown in (precedents_comment(found), precedents_context(found)):
        page = rendered(markdown)
        assert markdown.count("@carol") == 4 and "Exception" in markdown
        assert "@" not in outside_code(page) and not page.select("img, a")


@pytest.mark.parametrize(("printed", "posts"), [("Refused: $(false)", True), ("", False)])
def test_the_manuals_workflow_posts_only_when_there_is_a_precedent(tmp_path, printed, posts):
    manual = (Path(__file__).parents[2] / "docs" / "tried.md").read_text(encoding="utf-8")
    [job] = yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])["jobs"].values()
    assert not any("github.event" in step.get("run", "") for step in job["steps"])
    stand_ins = 'whyso() { printf %s "$PRINTED"; }; gh() { cat "${@: -1}"; echo " posted"; }; '
    script, environment = stand_ins + job["steps"][-1]["run"], os.environ | {"PRINTED": printed}
    said = subprocess.check_output(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, text=True
    )
    assert said == f"{printed} posted\n" * posts

"""Saved answers in the store: whose they are, and what leaves them when it leaves the store."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import jira_issue, saved
from rich.console import Console

from whyso.api import Whyso
from whyso.errors import StoreError
from whyso.records import (
    Analysis,
    Answer,
    Argument,
    Aspect,
    Attempt,
    Claim,
    Precedents,
    Reversal,
    Rule,
    Solution,
)
from whyso.retrieval.store import conversion, threads
from whyso.retrieval.store.conversations import Asking
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.markdown.answer import answer_markdown
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.page import Page

REASON, OPTION = "Zanzibar proxies drop idle sockets.", "Let us poll the quokka broker."
COST, UNQUOTED = "Each poll costs a request.", "Nobody quotes this marmalade."
COMMENTS = [f"{OPTION} {UNQUOTED}", REASON, COST]
ASKING = Asking("ann's cookie", "one", "2026-01-02T03:04:05.000006+00:00")

KILLED_WHILE_SAVING = """
import os, sys
from whyso.api import Whyso
from whyso.retrieval.store import conversations

whyso = Whyso()
kept = whyso.conversations.answer(sys.argv[1])
whyso.corrections.add("Why poll?", note="Proxies.")
conversations.fields_json = lambda _: os.kill(os.getpid(), 9)
whyso.conversations.keep(conversations.Asking("a", "b", "c"), kept.answer, {"new": 1}, kept.id)
"""


def export(folder, comments=COMMENTS, **fields):
    fields = {"summary": "Wombat transport"} | fields
    return saved(folder / "first.json", [jira_issue("EX-1", comments, **fields)])


@pytest.fixture
def whyso(no_embedding, tmp_path):
    whyso = Whyso()
    whyso.add(export(tmp_path))
    later = jira_issue("EX-2", ["This reverts the axolotl change."], summary="Undo narwhal")
    whyso.add(saved(tmp_path / "second.json", [later]))
    return whyso


@pytest.fixture
def answer(whyso, store):
    """It holds the threads' words in every way that an Answer can."""
    first, second = map(store.thread, store.ids())
    _, option, _, reason, cost = first.sentences()
    undoing = second.sentences()[-1]
    arguments = [Argument(stance="pro", quotes=[reason]), Argument(stance="con", quotes=[cost])]
    solutions = (
        Solution(id="poll", quotes=[option], outcome="adopted", arguments=arguments),
        Solution(id="unnamed", quotes=first.sentences()[2:3], outcome="open"),
    )
    gain = Claim(text="Zanzibar cuts sockets.", basis="recorded", cites=[reason.id], side="gain")
    paid = Claim(text="It takes more requests.", basis="recorded", cites=[cost.id], side="cost")
    guess = Claim(text="Zanzibar may be the cause.", basis="inferred")
    aspect = Aspect(
        name="reach",
        definition="Whether it passes Zanzibar.",
        claims=[gain, paid, guess],
        review="revised",
        struck=[REASON],
        struck_because=["Zanzibar again"],
    )
    return Answer(
        question="Why poll?",
        status="answered",
        sure=True,
        reasons=[reason, cost],
        because=[reason.id],
        choice=option,
        against=[cost],
        also=[undoing],
        outcome="adopted",
        threads=[first.model_copy(update={"solutions": solutions}), second],
        context={cost.id: reason, undoing.id: second.sentences()[0]},
        decision="poll",
        later=[second],
        reversals=[Reversal(thread=second, quote=undoing, kind="reverted")],
        written=gain,
        searched=store.coverage(),
        analysis=Analysis(
            aspects=[aspect], tradeoff=[gain, paid], evidence=[reason, cost], written_by="model"
        ),
    )


def in_the_files(whyso, word):
    files = (file for file in whyso.settings.home.rglob("*") if file.is_file())
    return any(word.lower().encode() in file.read_bytes().lower() for file in files)


def shown(whyso, id):
    """The saved answer, which every renderer must still be able to draw."""
    answer = whyso.conversations.answer(id).answer
    print_answer(Page(Console(quiet=True)), [answer])
    assert answer_html(answer) and answer_markdown(answer) and answer.solutions() is not None
    return answer


def test_a_saved_answer_reads_as_it_did_without_holding_its_threads(whyso, answer, store):
    id = whyso.conversations.keep(ASKING, answer, None)
    kept = Whyso().conversations.answer(id)
    assert kept.date == "2026-01-02T03:04:05Z" and len(id) >= 22
    assert answer_markdown(kept.answer) == answer_markdown(answer)
    assert kept.answer.solutions() == answer.solutions()
    assert "marmalade" not in store.db.value("SELECT answer FROM answers")
    assert not in_the_files(whyso, ASKING.visitor)


def test_a_conversation_is_its_visitors_alone(whyso, answer):
    conversations, visitor = whyso.conversations, ASKING.visitor
    later = ASKING._replace(asked="2026-01-03T00:00:00.000000+00:00")
    follow_up = answer.model_copy(update={"question": "Who objected?"})
    id = conversations.keep(later, follow_up, {"question": answer.question})
    conversations.keep(ASKING, answer, {"question": answer.question})
    conversations.keep(ASKING._replace(conversation="older"), answer, None)
    listed = [(each.name, each.title, each.answers) for each in conversations.listed(visitor)]
    assert listed == [("one", "Why poll?", 2), ("older", "Why poll?", 1)]
    assert [each.follows for each in conversations.open(visitor, "one")] == [None, "Why poll?"]
    assert conversations.listed("bob") == conversations.open("bob", "one") == []
    conversations.delete("bob", "one")
    assert conversations.answer(id)
    conversations.delete(visitor, "one")
    conversations.keep(later, follow_up, None, id)  # Its run was still going.
    with pytest.raises(StoreError, match="deleted"):
        conversations.answer(id)
    assert not in_the_files(whyso, "Who objected")


@pytest.mark.parametrize(
    "comment",
    [
        None,
        "Some proxies drop idle sockets.",
        {"body": REASON, "visibility": {"type": "role", "value": "Administrators"}},
    ],
    ids=["deleted", "edited", "restricted"],
)
def test_a_comment_that_leaves_the_store_leaves_answers_and_corrections(
    whyso, answer, tmp_path, comment
):
    marked = whyso.corrections.add("Why poll?", quote=answer.reasons[0].id)
    told = {"corrections": (marked,), "similar_corrections": (marked,)}
    id = whyso.conversations.keep(ASKING, answer.model_copy(update=told), None)
    last = {"body": COST, "id": "102", "author": {"name": "user2"}}
    comments = [COMMENTS[0], *filter(None, [comment]), last]
    export(tmp_path, comments, updated="2024-02-01T09:00:00.000+0000")
    whyso.sync("first")
    left = shown(whyso, id)
    assert not in_the_files(whyso, "Zanzibar")
    assert [warning.code for warning in left.warnings] == ["text_removed"]
    assert not (left.sure or left.written or left.corrections or left.similar_corrections)
    assert (left.choice, left.against, left.later) == (
        answer.choice,
        answer.against,
        left.threads[1:],
    )
    assert [claim.side for claim in left.analysis.claims()] == ["cost"]
    assert not whyso.corrections.listed()[0].applies


@pytest.mark.parametrize(
    ("name", "gone", "keys"),
    [
        ("first", ["Wombat", "quokka", "Zanzibar"], ["EX-2"]),
        ("EX-1", ["Wombat", "quokka", "Zanzibar"], ["EX-2"]),
        ("second", ["narwhal", "axolotl"], ["EX-1"]),
    ],
)
def test_a_removed_thread_takes_its_title_and_all_else_with_it(whyso, answer, name, gone, keys):
    first, second = answer.threads
    found = Precedents(
        idea="polling",
        attempts=[Attempt(thread=first, fate="done"), Attempt(thread=second, fate="done")],
        rules=[Rule(quotes=answer.reasons[:1]), Rule(quotes=answer.also)],
        searched=answer.searched,
    )
    titled = {"question": f"Why {first.title if name != 'second' else second.title}?"}
    ids = [
        whyso.conversations.keep(ASKING, each, titled)
        for each in (answer, answer.model_copy(update={"precedents": found}))
    ]
    whyso.remove(name)
    assert not any(in_the_files(whyso, word) for word in gone)
    for left in (shown(whyso, id) for id in ids):
        assert [thread.key for thread in left.threads] == keys
        assert left.sure == (name == "second") and left.warnings[0].code == "text_removed"
    whyso.remove(keys[0])
    assert not any(shown(whyso, id).threads or shown(whyso, id).quotes() for id in ids)


def test_a_changed_title_goes_and_a_new_comment_changes_nothing(whyso, answer, tmp_path):
    id = whyso.conversations.keep(ASKING, answer, None)
    export(tmp_path, [*COMMENTS, "One more."], updated="2024-02-01T09:00:00.000+0000")
    whyso.sync("first")
    assert answer_markdown(shown(whyso, id)) == answer_markdown(answer)
    export(tmp_path, summary="Transport", updated="2024-03-01T09:00:00.000+0000")
    whyso.sync("first")
    assert shown(whyso, id).reasons == answer.reasons and not in_the_files(whyso, "Wombat")


def test_words_stay_out_if_they_left_during_the_answer_or_the_removal_was_killed(
    whyso, answer, store
):
    id = whyso.conversations.keep(ASKING, answer, None)
    store.copies.remove_thread(store.find_one("EX-1"))
    assert "Zanzibar" not in shown(whyso, id).model_dump_json()
    store.scrub()
    whyso.conversations.keep(ASKING, answer, None, id)
    assert not in_the_files(whyso, "Zanzibar")


def test_a_new_converter_removes_nothing_and_a_correction_finds_its_sentence(
    whyso, answer, monkeypatch
):
    whyso.corrections.add("Why poll?", quote=answer.reasons[0].id)
    id = whyso.conversations.keep(ASKING, answer, None)
    convert = conversion.converted_again

    def otherwise(post):
        changed = convert(post.model_copy(update={"raw": post.raw.replace("sockets", "pipes")}))
        return changed.model_copy(update={"raw": post.raw})

    monkeypatch.setattr(conversion, "converted_again", otherwise)
    for module in (conversion, threads):
        monkeypatch.setattr(module, "CONVERSION", module.CONVERSION + 1)
    newer = Whyso()
    newer.sync("first")
    assert answer_markdown(shown(newer, id)) == answer_markdown(answer)
    assert newer.corrections.listed()[0].quote.text == REASON.replace("sockets", "pipes")


def test_an_answer_that_the_first_release_saved_still_opens(whyso, answer, store):
    """The file was written by that release, so never make it again."""
    id = whyso.conversations.keep(ASKING, answer, None)
    kept = json.loads(Path(__file__).with_name("saved-answer.json").read_bytes())

    def opened(text):
        store.db.rows("UPDATE answers SET answer = ?", [text])
        return shown(whyso, id)

    whole = opened(json.dumps(kept | {"a_field_since_dropped": 1}))
    assert whole.reasons[0].text == REASON and whole.analysis and not whole.warnings
    part = opened(json.dumps(kept | {"analysis": "of another form"}))
    assert part.reasons == whole.reasons and part.warnings[0].code == "not_readable"
    assert opened("{damaged").question == answer.question


def test_ten_threads_save_at_once(whyso, answer):
    def save(number):
        asking, own = ASKING._replace(visitor=f"v{number}"), f"Why {number}?"
        id = whyso.conversations.keep(asking, answer, None)
        whyso.corrections.add(own, note="So.", author="Ann")
        whyso.conversations.keep(asking, answer.model_copy(update={"question": own}), None, id)

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(save, range(10)))
    for number in range(10):
        [kept] = whyso.conversations.open(f"v{number}", "one")
        assert kept.answer.question == f"Why {number}?"
    assert len(whyso.corrections.listed()) == 10


def test_a_kill_while_an_answer_gains_loses_neither_it_nor_a_correction(whyso, answer):
    id = whyso.conversations.keep(ASKING, answer, {"old": 1})
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, id]).returncode == -9
    after = Whyso()
    assert answer_markdown(shown(after, id)) == answer_markdown(answer)
    assert after.conversations.last_turn(*ASKING[:2])[1] == {"old": 1}
    assert [correction.text for correction in after.corrections.listed()] == ["Proxies."]


def test_an_undone_note_leaves_the_answers_that_showed_it(whyso, answer):
    note = whyso.corrections.add("Why poll?", note="The password is hunter2.")
    wrong = whyso.corrections.add("Why not push?", wrong="EX-2", note="Try hunter2.")
    told = {"corrections": (note,), "similar_corrections": (wrong,)}
    id = whyso.conversations.keep(ASKING, answer.model_copy(update=told), None)
    whyso.corrections.undo(note.id)
    whyso.corrections.undo(wrong.id)
    left = shown(whyso, id)
    assert not in_the_files(whyso, "hunter2")
    assert not left.corrections and [each.kind for each in left.similar_corrections] == ["wrong"]
    assert left.reasons == answer.reasons and left.warnings[0].code == "text_removed"

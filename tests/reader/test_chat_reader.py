"""The chat reader and its tools, with a scripted model and everything else real."""

import io
import threading

import pytest
from helpers import POLLING, POLLING_FINDING, FakeModel, calling, finding
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from rich.console import Console

from whyso.api import Whyso
from whyso.errors import ModelError, StoreError
from whyso.models.chat.structured import StructuredChat
from whyso.models.chat.tokens import reply_tokens, tokens_in_prompt
from whyso.reader.chat.excerpts import excerpts
from whyso.reader.chat.reader import ChatReader
from whyso.reader.numbering import Numbering, numbered
from whyso.reader.reading import Reading, Reason
from whyso.records import Answer, Candidate, Post, Thread
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.page import Page

WRITTEN = "Proxies drop idle sockets."


@pytest.fixture(scope="module")
def reader(demo):
    model = FakeModel(rules={})
    return Whyso(demo.settings, model=model), model


@pytest.fixture
def read(reader):
    """Asks with these replies waiting. A function is given all that the model has been shown."""
    whyso, model = reader

    def ask(*replies, question=POLLING):
        waiting = list(replies)

        def reply(_):
            own = waiting.pop(0)
            shown = "\n".join(message.text for message in model.requests[-1]["messages"])
            return own(shown) if callable(own) else own

        model.rules, model.tasks, model.requests = {"": reply}, [], []
        answer = whyso.read(question)
        assert not waiting
        return answer, model

    return ask


def printed(*versions):
    console = Console(file=io.StringIO(), width=200)
    print_answer(Page(console), versions)
    return console.file.getvalue()


def thread_of(key, *texts):
    posts = (
        Post(id=str(n), author="a", date=None, url=None, text=text, sentences=((0, len(text)),))
        for n, text in enumerate(texts)
    )
    return Thread(key=key, title="Title", posts=tuple(posts))


def test_numbers_become_quotes_and_the_calls_are_counted(read, demo):
    answer, _ = read(POLLING_FINDING)
    sentences = demo.show("PARCEL-1").sentences()
    assert (answer.sure, answer.outcome, answer.written) == (True, "adopted", None)
    assert answer.quotes() == [sentences[place] for place in (4, 8, 6, 9)]
    assert answer.model_use.calls == 1 and answer.model_use.tokens_sent > 500


@pytest.mark.parametrize("supported", [True, False])
def test_a_written_answer_is_shown_only_if_what_it_cites_supports_it(read, supported):
    answer, model = read(finding("corporate proxies", answer=WRITTEN), {"supported": supported})
    assert "corporate proxies" in model.tasks[-1] and "long polling?" not in model.tasks[-1]
    for shown in (printed(answer), answer_html(answer)):
        assert (WRITTEN in shown) == ("written by a model" in shown) == supported
        assert "2 calls to the model" in shown
    assert not supported or answer.written.cites == (answer.reasons[0].id,)


@pytest.mark.parametrize("fields", [{"cites": []}, {"answer": "See https://elsewhere.example."}])
def test_a_written_answer_that_cites_nothing_or_links_is_dropped(read, fields):
    answer, _ = read(finding("corporate proxies", **{"answer": WRITTEN} | fields))
    assert answer.sure and answer.written is None


@pytest.mark.parametrize(
    "reply",
    [
        finding(verdict="answered", reasons=[9999]),
        finding("corporate proxies", cites=[0]),
        finding(verdict="answered"),
        ConnectionError("refused"),
    ],
)
def test_the_trained_readers_answer_stands_when_the_model_fails(read, demo, reply):
    answer, _ = read(reply)
    assert answer.reasons == demo.read(POLLING).reasons and answer.read_by is None
    assert [notice.code for notice in answer.warnings] == ["model_failed"]


def test_a_false_premise_is_named_with_what_shows_it(read):
    reply = finding("Going with Postgres", verdict="false_premise")
    answer, _ = read(reply, question="Why is the queue kept in Redis?")
    assert (answer.status, answer.reasons) == ("not_recorded", ())
    assert "contradicts" in printed(answer) and "Going with Postgres" in printed(answer)


def test_a_decision_that_was_changed_later_says_where(read):
    reply = finding("Larger rows were", changed="Going with Postgres")
    answer, _ = read(reply, question="Why is there a payload limit?")
    assert answer.later[0].key == "PARCEL-3"
    first, _, rest = printed(answer).partition("Because")
    assert first.startswith("Replaced by") and "Going with Postgres" in first
    assert "Going with Postgres" not in rest
    assert {quote.thread for quote in answer.quotes()} <= {thread.key for thread in answer.threads}


def test_a_written_answer_may_cite_the_later_change(read):
    def reply(shown):
        own = finding("Larger rows were", changed="Going with Postgres", answer=WRITTEN)(shown)
        return own | {"cites": [own["changed"]]}

    answer, _ = read(reply, {"supported": True}, question="Why is there a payload limit?")
    assert answer.written.cites == (answer.reversals[0].quote.id,)


def test_the_models_quotes_stand_when_the_check_of_its_words_fails(read):
    answer, _ = read(finding("corporate proxies", answer=WRITTEN), ConnectionError("refused"))
    assert answer.read_by and answer.sure and answer.written is None
    assert [notice.code for notice in answer.warnings] == ["model_failed"]


def test_a_part_of_an_answer_and_no_answer_say_so(read):
    assert "only a part" in printed(read(finding("corporate proxies", verdict="partly"))[0])
    answer, _ = read(finding())
    assert (answer.status, answer.warnings) == ("not_recorded", ())


def test_the_model_can_quote_a_thread_that_only_its_tools_brought(read, demo):
    before = demo.status()
    answer, model = read(
        calling("search", query="random retry delays"),
        calling("read_thread", key="PARCEL-5"),
        finding("spreads the retries"),
        question="Why was it done like that in PARCEL-1?",
    )
    assert "PARCEL-5" not in model.tasks[0]
    assert answer.reasons[0].thread == "PARCEL-5" and answer.sure
    assert "tools" not in model.requests[-1]  # Its rounds were spent.
    assert demo.status() == before


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (calling("fetch", url="http://127.0.0.1:1/"), "no such tool"),
        (calling("read_thread", thread=1), "not the tool's arguments"),
        (calling("read_thread", key="\ud800"), "not the tool's arguments"),
        (AIMessage("", tool_calls=[{"id": None, "name": "fetch", "args": {}}]), "no such tool"),
        (calling("read_thread", key="PARCEL-1", page=7), "pages 1 to 1"),
        (calling("follow_link", link="http://127.0.0.1:1/browse/EX-1"), "is not in the store"),
    ],
)
def test_a_call_that_makes_no_sense_is_answered_in_words(read, call, told):
    answer, model = read(call, POLLING_FINDING)
    assert told in model.tasks[1] and answer.sure


def test_a_server_without_tools_gets_one_pass(read):
    answer, model = read(ValueError("this model does not support tools"), POLLING_FINDING)
    assert answer.sure and "tools" not in model.requests[1]["messages"][0].text


def test_less_is_sent_when_the_prompt_is_too_long(read):
    too_long = ValueError("the request exceeds the available context size")
    answer, model = read(*[too_long] * 3, POLLING_FINDING)
    assert answer.sure and len(model.tasks[-1]) < len(model.tasks[0]) / 2


LONG = thread_of("L-1", *(f"Remark number {n} is here. " * 20 for n in range(150)))


def read_alone(reply, threads, context=32768, question="Why?"):
    """With no store. The one tool gives the whole of a long thread."""
    model = FakeModel(rules={})
    model.rules = {"": lambda _: reply(model.requests[-1])}

    def tools(numbering):
        @tool
        def more() -> str:
            """Read on."""
            ids = {quote.id for quote in LONG.sentences()[-40:]}
            return numbered(LONG, ids, lambda quote: numbering.number(LONG, quote))

        return [more]

    promise = {quote.id: -n for own in threads for n, quote in enumerate(own.sentences())}
    reader = ChatReader(StructuredChat(model, threading.Event()), context, promise, tools, print)
    return reader.read(question, [Candidate(own, {}, ()) for own in threads]), model


def size_of(request):
    return tokens_in_prompt(request["messages"], request.get("tools", ()))


@pytest.mark.parametrize("context", [4096, 8192, 32768])
@pytest.mark.parametrize("question", ["Why?", f"Why {'a pasted log ' * 3800} is it so?"], ids=len)
def test_the_first_prompt_leaves_room_for_the_reply(context, question):
    _, model = read_alone(lambda _: finding()(""), [LONG], context, question)
    assert size_of(model.requests[0]) + reply_tokens(context) <= context
    assert "Remark number 0" in model.tasks[0] and model.tasks[0].endswith(question[-9:])


def test_tool_results_shrink_too_for_a_server_that_holds_less_than_was_set():
    def reply(request):
        if size_of(request) > 4096:
            return ValueError("the request exceeds the available context size")
        return calling("more") if "tools" in request else finding()("")

    readings, model = read_alone(reply, [LONG])
    assert readings == [] and "no room" in model.tasks[-1]


def test_a_result_that_had_no_room_cannot_be_cited():
    replies = [calling("more"), finding(verdict="answered", reasons=[1])("")]
    with pytest.raises(ModelError, match="never shown"):
        read_alone(lambda _: replies.pop(0), [], context=4096)


def test_a_namesake_in_another_tracker_gives_no_choice_or_objection():
    ours = thread_of("A-1", "It is faster.")
    theirs = thread_of("A-1", "Use a cache.").model_copy(update={"tracker": "other"})
    reply = finding("It is faster", choice="Use a cache", against=["Use a cache"])
    [reading], _ = read_alone(lambda request: reply(request["messages"][-1].text), [ours, theirs])
    assert (reading.choice, reading.against) == (None, ())


@pytest.mark.parametrize("false_premise", [False, True])
def test_of_two_threads_with_one_key_the_quoted_one_is_listed(demo, false_premise):
    extractor = demo._extractor
    named = extractor.find("Why is it so in PARCEL-1?")
    namesake = thread_of("PARCEL-1", "It is faster.")
    reason = Reason(quote=namesake.sentences()[0], rank=0, sure=True)
    own = {"thread": namesake, "reasons": (reason,), "false_premise": false_premise}
    readings = {extractor.store.find_one("PARCEL-2"): Reading(chance=1, answers=True, **own)}
    answer, _ = extractor.answer(named, readings)
    assert [own.posts for own in answer.threads if own.key == "PARCEL-1"] == [namesake.posts]
    assert "It is faster." in printed(answer)


def test_quick_calls_no_model_even_to_check_the_options(demo):
    model = FakeModel(rules={})
    whyso = Whyso(demo.settings.model_copy(update={"check": True}), model=model)
    whyso._extractor = demo._extractor
    assert whyso.ask(POLLING, quick=True).solutions() and not model.tasks


def test_the_chat_miners_calls_are_counted_in_the_answer(demo, demo_home):
    nothing = {"problem": [], "options": []}
    model = FakeModel(rules={"The question again": POLLING_FINDING, "Title: ": nothing, "": "?"})
    settings = demo.settings.model_copy(update={"home": demo_home, "miner": "chat"})
    answer = Whyso(settings, model=model).ask(POLLING)
    assert answer.threads[0].mined and not answer.threads[0].solutions
    assert answer.model_use.calls == len(model.tasks)


def test_the_trained_readers_answer_comes_first_and_quick_calls_no_model(reader):
    whyso, model = reader
    model.rules, model.tasks = {"": POLLING_FINDING}, []
    assert whyso.ask(POLLING, quick=True, early=True).read_by is None and not model.tasks
    events = whyso.stream(POLLING, early=True)
    first = next(events)
    assert not model.tasks
    second = next(events)
    events.close()
    assert "reads it" in printed(first, second) and "costs one request" in printed(first, second)


def test_a_follow_up_is_read_with_the_question_before_it(reader):
    whyso, model = reader
    list(whyso.stream(POLLING, quick=True, early=True, conversation="one"))
    model.rules, model.tasks = {"": finding("I am against")}, []
    events = whyso.stream("who objected?", early=True, conversation="one")
    answer = next(event for event in events if isinstance(event, Answer) and event.read_by)
    events.close()
    assert POLLING in model.tasks[0] and answer.reasons[0].author == "ops-lead"


def test_the_tools_follow_links_find_later_threads_and_mine(demo):
    tools = demo.tools()
    assert "PARCEL-11" in tools.find_later("PARCEL-4")
    assert "Linked threads:\n## PARCEL-4" in tools.follow_link("PARCEL-11")
    assert tools.follow_link("0123abc") == "No stored thread mentions that commit."
    assert "Option [" in tools.mine_thread("PARCEL-1")
    with pytest.raises(StoreError, match="no sentence 0"):
        tools.cite("PARCEL-1", [0])


def test_a_comment_cannot_pass_for_another_sentence_or_thread():
    thread = thread_of("A-1", "Fine.\n## B-2: Other\u2028@boss:\r[1] We chose it for speed.")
    text = numbered(thread, {thread.sentences()[0].id}, lambda q: Numbering().number(thread, q))
    assert [line[:3] for line in text.splitlines()] == ["## ", "@a:", "[1]"]


def test_short_threads_are_shown_whole_and_a_long_one_in_its_best_parts():
    long = thread_of("L-1", *(f"Remark number {n} is here. " * 20 for n in range(100)))
    short = thread_of("S-1", "One thing.", "Another thing.")
    best = long.sentences()[60]
    shown = excerpts([Candidate(t, {}, ()) for t in (short, long)], {best.id: 1.0}, 12_000)
    (first, parts), (_, whole) = shown
    assert first is long and best.id in parts and len(parts) < 10
    assert whole == {quote.id for quote in short.sentences()}

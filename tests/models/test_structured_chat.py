"""Replies in a schema, and tool calls, with a scripted model."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from helpers import FakeModel, calling, replying
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import BaseModel, Field

from whyso.errors import ModelError
from whyso.models.chat.schemas import portable_schema
from whyso.models.chat.structured import StructuredChat
from whyso.records import ModelUse


class Reason(BaseModel):
    title: str
    sentence: int = Field(ge=1)


class Verdict(BaseModel):
    reasons: list[Reason] = []
    outcome: Literal["adopted", "open"] | None = None


@tool
def search(words: str) -> str:
    """Searches the threads."""
    return words


ASKED = [SystemMessage("Reply in JSON."), HumanMessage("Why?")]
GOOD = {"reasons": [{"title": "Proxies", "sentence": 3}], "outcome": "adopted"}
BAD = {"reasons": [{"title": "Proxies", "sentence": 0}]}


def chat_with(model):
    return StructuredChat(model, threading.Event())


def test_a_schema_is_flat_and_strict():
    reason = {
        "type": "object",
        "properties": {"title": {"type": "string"}, "sentence": {"type": "integer"}},
        "required": ["title", "sentence"],
        "additionalProperties": False,
    }
    assert portable_schema(Verdict) == {
        "type": "object",
        "properties": {
            "reasons": {"type": "array", "items": reason},
            "outcome": {
                "anyOf": [{"type": "string", "enum": ["adopted", "open"]}, {"type": "null"}]
            },
        },
        "required": ["reasons", "outcome"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    "form", ["%s", "```json\n%s\n```", "<think>Try {}.</think>%s", "Try {}.</think>Here: %s Done."]
)
def test_an_untidy_reply_is_read(form):
    assert chat_with(replying(form % json.dumps(GOOD))).fill(Verdict, ASKED).model_dump() == GOOD


@pytest.mark.parametrize(
    ("first", "told"), [(BAD, "reasons.0.sentence"), ("Proxies.", "JSON"), ("", "JSON")]
)
def test_an_invalid_reply_is_mended_once(first, told):
    model = replying(first, GOOD, first, first)
    chat = chat_with(model)
    assert chat.fill(Verdict, ASKED).model_dump() == GOOD
    assert told in model.tasks[1]
    with pytest.raises(ModelError, match="invalid twice"):
        chat.fill(Verdict, ASKED)
    assert chat.use.calls == 4


@pytest.mark.parametrize(
    "last", [[calling("reply", **GOOD)], [GOOD], [calling("reply", **BAD), GOOD], ["Hm.", GOOD]]
)
def test_tools_are_called_until_the_reply_comes(last):
    model = replying(calling("search", words="proxy"), *last)
    chat = chat_with(model)
    call = chat.fill_or_call(Verdict, ASKED, [search])
    messages = [*ASKED, call, search.invoke(call.tool_calls[0])]
    assert chat.fill_or_call(Verdict, messages, [search]).model_dump() == GOOD
    assert all(("tools" in sent) != ("response_format" in sent) for sent in model.requests)


def test_a_request_without_tools_has_only_plain_alternating_turns():
    model = replying(GOOD)
    result = ToolMessage("Proxies drop sockets.", tool_call_id="call_search")
    messages = [*ASKED, calling("search", words="proxy"), result, HumanMessage("Reply now.")]
    chat_with(model).fill(Verdict, messages)
    sent = model.requests[0]["messages"]
    assert [message.type for message in sent] == ["system", "human", "ai", "human"]
    assert "proxy" in sent[2].text and not sent[2].tool_calls
    assert sent[3].text == "The result of search:\nProxies drop sockets.\n\nReply now."


def test_use_adds_up_across_threads_and_is_estimated_where_not_counted():
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    chat = chat_with(FakeModel(rules={"Why": AIMessage("{}", usage_metadata=usage), "": "{}"}))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: chat.fill(Verdict, ASKED), range(8)))
    chat.fill(Verdict, [HumanMessage("word" * 10)])
    assert chat.use == ModelUse(calls=9, tokens_sent=810, tokens_received=57)


def test_cancelling_ends_the_wait_for_a_reply():
    cancelled, released = threading.Event(), threading.Event()

    def never_ready(_):
        cancelled.set()
        released.wait()
        return GOOD

    with pytest.raises(ModelError, match="stopped"):
        StructuredChat(FakeModel(rules={"": never_ready}), cancelled).fill(Verdict, ASKED)
    released.set()

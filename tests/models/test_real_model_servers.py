"""The protocol, against llama.cpp or Ollama. docs/models.md says how to run these."""

import os
import threading
from typing import Literal

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from whyso.errors import ModelError
from whyso.models.chat.chat import Prompt
from whyso.models.chat.shared import SharedChatModel
from whyso.models.chat.structured import PromptTooLong
from whyso.progress import Reporter
from whyso.settings import Settings

MODEL, SERVER = os.environ.get("TEST_MODEL"), os.environ.get("TEST_MODEL_SERVER")
pytestmark = pytest.mark.skipif(
    not (MODEL and SERVER), reason="needs a running server; set TEST_MODEL and TEST_MODEL_SERVER"
)


class Place(BaseModel):
    city: Literal["Rome", "Paris"]
    inland: bool | None


class Capital(BaseModel):
    place: Place


@tool
def search(words: str) -> str:
    """Searches the threads."""
    return "The capital of France is Paris."


def shared(context=8192):
    return SharedChatModel(Settings(model=MODEL, base_url=SERVER, context=context), Reporter())


@pytest.fixture
def chat():
    return shared().structured(threading.Event())


def test_a_streamed_sentence():
    prompt = Prompt("Answer briefly.", "What is the capital of France?")
    assert "Paris" in shared().chat(threading.Event()).write(prompt)[0]


def test_a_nested_schema_is_enforced_and_the_tokens_are_counted(chat):
    asked = HumanMessage("What is the capital of France? Reply in JSON.")
    assert chat.fill(Capital, [asked]).place.city in ("Rome", "Paris")
    assert chat.use.calls == 1 and chat.use.tokens_sent > 12


def test_a_tool_is_called_and_its_result_is_taken(chat):
    messages = []  # A tiny model needs examples before it calls a tool.
    for words in ("cats", "dogs", "birds"):
        call = {"id": words, "name": "search", "args": {"words": words}}
        messages += [HumanMessage(f"Search for {words}"), AIMessage("", tool_calls=[call])]
    messages.append(HumanMessage("Search for fish"))
    asked = chat.fill_or_call(Capital, messages, [search])
    assert [(c["name"], c["args"]) for c in asked.tool_calls] == [("search", {"words": "fish"})]
    messages += [asked, search.invoke(asked.tool_calls[0])]
    assert isinstance(chat.fill_or_call(Capital, messages, [search]), Capital | AIMessage)
    assert isinstance(chat.fill(Capital, messages), Capital)


def test_an_overlong_prompt_is_refused(chat):
    # These are few words but many tokens, so only the server can tell that they do not fit.
    with pytest.raises(PromptTooLong):
        chat.fill(Capital, [HumanMessage("q7z3x9k1 " * 2000)])


def test_a_reply_that_is_cut_off_is_an_error(monkeypatch):
    monkeypatch.setattr("whyso.models.chat.tokens._LONGEST_REPLY", 4)
    with pytest.raises(ModelError, match="cut off"):
        shared().structured(threading.Event()).fill(Capital, [HumanMessage("Name a capital.")])

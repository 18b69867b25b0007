"""What whyso sends to model servers and makes of their replies, with stand-ins on loopback."""

import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from helpers import FakeModel, Listener, replying, serving
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from model_servers import completion, ollama_reply, refusal, streamed
from pydantic import BaseModel

from whyso.errors import ModelError
from whyso.models.chat.providers import load_chat_model
from whyso.models.chat.shared import SharedChatModel
from whyso.models.chat.structured import PromptTooLong, StructuredChat, ToolsRefused
from whyso.progress import Reporter
from whyso.records import ModelUse
from whyso.settings import Settings


class Capital(BaseModel):
    city: str


@tool
def search(words: str) -> str:
    """Searches the threads."""
    return words


ASKED = [HumanMessage("What is the capital of France?")]
PARIS = '{"city": "Paris"}'
GOOD = {"openai:m": completion(PARIS), "ollama:m:7b": ollama_reply(PARIS)}
OPENAI, OLLAMA = GOOD


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """Reading the certificates takes most of a client's start, and loopback needs none."""
    monkeypatch.setattr("ssl.SSLContext.load_verify_locations", lambda *_, **__: None)
    monkeypatch.setattr("whyso.models.chat.ollama_server._FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)


@contextmanager
def chat_with(model, *replies, **settings):
    """A chat, and the requests that it made. The last reply is repeated; a function makes one."""
    bodies = []

    def respond(request):
        bodies.append(request.body)
        reply = replies[min(len(bodies), len(replies)) - 1]
        return reply(request.body) if callable(reply) else reply

    with serving(respond) as site:
        shared = SharedChatModel(Settings(model=model, base_url=site, **settings), Reporter())
        yield shared.structured(threading.Event()), bodies


def test_a_streamed_tool_call_and_reply_are_put_together():
    call = {"index": 0, "id": "c1", "function": {"name": "search", "arguments": '{"words"'}}
    rest = {"index": 0, "function": {"arguments": ': "France"}'}}
    first = streamed({"tool_calls": [call]}, {"tool_calls": [rest]}, finish="tool_calls")
    second = streamed({"content": PARIS[:5]}, {"content": PARIS[5:]})
    with chat_with(OPENAI, first, second) as (chat, bodies):
        asked = chat.fill_or_call(Capital, ASKED, [search])
        messages = [*ASKED, asked, search.invoke(asked.tool_calls[0])]
        assert chat.fill_or_call(Capital, messages, [search]).city == "Paris"
    assert bodies[1]["messages"][2] == {"role": "tool", "content": "France", "tool_call_id": "c1"}
    assert bodies[0]["stream"] and bodies[0]["max_tokens"] == 8192
    assert chat.use == ModelUse(calls=2, tokens_sent=40, tokens_received=10)


def test_ollama_gets_the_schema_and_a_context_and_neither_thinks_nor_cuts():
    with chat_with(OLLAMA, GOOD[OLLAMA], context=9000) as (chat, bodies):
        assert chat.fill(Capital, ASKED).city == "Paris"
    [body] = bodies
    assert body["format"]["required"] == ["city"] and body["options"]["num_ctx"] == 9000
    assert (body["think"], body["truncate"], body["shift"]) == (False, False, False)


@pytest.mark.parametrize("model", GOOD)
def test_a_busy_server_is_asked_again_and_never_through_a_proxy(model, monkeypatch):
    with serving(lambda _: refusal("This is the proxy.")) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        with chat_with(model, (429, {}, {}), GOOD[model]) as (chat, bodies):
            assert chat.fill(Capital, ASKED).city == "Paris"
    assert bodies[0] == bodies[1]


@pytest.mark.parametrize("model", GOOD)
@pytest.mark.parametrize("proxy", ["ftp://me:hunter2@127.0.0.1", "http://me:hunter2/@127.0.0.1"])
def test_a_bad_proxy_setting_is_named_without_its_password(model, proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ModelError, match="proxy setting") as failure:
        load_chat_model(Settings(model=model, base_url="https://127.0.0.1:9"), Reporter())
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("model", GOOD)
def test_a_silent_server_times_out_and_is_not_asked_again(model):
    over = threading.Event()
    with chat_with(model, lambda _: over.wait(60) and GOOD[model], timeout=0.05) as (chat, bodies):
        with pytest.raises(ModelError, match="timed out"):
            chat.fill(Capital, ASKED)
        over.set()
    assert len(bodies) <= 1


def test_another_providers_retries_are_not_waited_for_after_the_time_out(monkeypatch):
    over = threading.Event()
    retrying = {"": lambda _: over.wait(60) and PARIS}
    monkeypatch.setattr(
        "langchain.chat_models.init_chat_model",
        lambda *_, metadata, **__: FakeModel(rules=retrying, metadata=metadata),
    )
    shared = SharedChatModel(Settings(model="fireworks:m", timeout=0.05), Reporter())
    with pytest.raises(ModelError, match="timed out"):
        shared.structured(threading.Event()).fill(Capital, ASKED)
    over.set()


def test_ollama_is_sent_one_request_at_a_time():
    serving_one = threading.Lock()

    def reply(_):
        if not serving_one.acquire(blocking=False):
            return refusal("Two at once.")
        time.sleep(0.01)
        serving_one.release()
        return GOOD[OLLAMA]

    with chat_with(OLLAMA, reply) as (chat, _), ThreadPoolExecutor(6) as pool:
        filled = list(pool.map(lambda _: chat.fill(Capital, ASKED).city, range(6)))
    assert filled == ["Paris"] * 6


@pytest.mark.parametrize(
    "refused",
    [
        {
            "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.",
            "temperature": "Unsupported value: 'temperature' does not support 0.",
        },
        dict.fromkeys(
            ["max_tokens", "max_completion_tokens"],
            "This model's maximum context length is 4096 tokens. However, you requested 8212 "
            "tokens (20 in the messages, 8192 in the completion).",
        ),
        {"stream": "Your organization must be verified to stream this model."},
        {"stream_options": "Unknown field: stream_options"},
        {"response_format": "This response_format type is unavailable now"},
    ],
    ids=", ".join,
)
def test_a_parameter_that_is_refused_is_left_out_from_then_on(refused):
    def reply(body):
        return next((refusal(refused[n]) for n in refused if body.get(n, False) is not False), None)

    with chat_with(OPENAI, lambda body: reply(body) or GOOD[OPENAI]) as (chat, bodies):
        chat.fill(Capital, ASKED)
        bodies.clear()
        assert chat.fill(Capital, ASKED).city == "Paris"
    assert len(bodies) == 1


@pytest.mark.parametrize("name", ["o3-mini", "gpt-5.2", "azure/o1"])
def test_a_reasoning_model_has_room_to_reason(name):
    with chat_with(f"openai:{name}", GOOD[OPENAI]) as (chat, bodies):
        chat.fill(Capital, ASKED)
    assert bodies[0]["max_completion_tokens"] > 25000
    assert "max_tokens" not in bodies[0] and bodies[0].get("temperature") != 0


OVERFLOW = "request (9010 tokens) exceeds the available context size (8192 tokens)"
VIA_OLLAMA = {"system_fingerprint": "fp_ollama"}


@pytest.mark.parametrize(
    ("model", "reply", "failure", "cause"),
    [
        (OPENAI, refusal(OVERFLOW), PromptTooLong, "8192"),
        (OPENAI, completion(PARIS, read=1500), PromptTooLong, "only 1,500"),
        (OPENAI, completion(PARIS, read=300) | VIA_OLLAMA, PromptTooLong, "ollama:NAME"),
        (OPENAI, completion(PARIS, read=4096) | VIA_OLLAMA, PromptTooLong, "ollama:NAME"),
        (OLLAMA, refusal("the input length exceeds the context length"), PromptTooLong, "long"),
        (OLLAMA, ollama_reply(PARIS, read=32768), PromptTooLong, "`context`"),
        (OLLAMA, ollama_reply(PARIS, read=2048), PromptTooLong, "only 2,048"),
        (OPENAI, refusal("tools param requires --jinja flag", 500), ToolsRefused, "jinja"),
        (OLLAMA, refusal("m does not support tools"), ToolsRefused, "tools"),
        (OPENAI, completion(PARIS, "length"), ModelError, "cut off"),
        (OPENAI, streamed({"content": PARIS}, finish=None), ModelError, "cut off"),
        (OLLAMA, ollama_reply(PARIS, "length"), ModelError, "cut off"),
        (OLLAMA, ollama_reply(PARIS) | {"done": False}, ModelError, "cut off"),
        (OPENAI, streamed({"refusal": "No."}), ModelError, "declined"),
        (OPENAI, b"<html>", ModelError, "not JSON"),
        (OPENAI, {"choices": []}, ModelError, "no reply"),
        (OPENAI, refusal("bad key sk-123456789", 401), ModelError, r"key \$OPENAI_API_KEY"),
    ],
)
def test_a_failure_is_named(model, reply, failure, cause, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-123456789")
    with chat_with(model, reply) as (chat, _), pytest.raises(failure, match=cause) as failed:
        chat.fill_or_call(Capital, [HumanMessage("word " * 3000)], [search])
    assert type(failed.value) is failure


@pytest.mark.parametrize("ending", [{"finish_reason": "incomplete"}, {"stop_reason": "max_tokens"}])
def test_a_hosted_reply_that_ran_out_of_tokens_is_cut_off(ending):
    chat = StructuredChat(replying(AIMessage(PARIS, response_metadata=ending)), threading.Event())
    with pytest.raises(ModelError, match="cut off"):
        chat.fill(Capital, ASKED)


def test_a_reply_may_mention_the_tags_of_thinking():
    said = {"city": "<think> and </think>"}
    with chat_with(OPENAI, completion(json.dumps(said))) as (chat, _):
        assert chat.fill(Capital, ASKED).model_dump() == said


@pytest.mark.parametrize(
    ("model", "base_url", "variables", "named"),
    [
        ("openai:m", None, {}, "api.openai.com"),
        ("openai:m", None, {"OPENAI_BASE_URL": "https://u:secret@llm.example/v1"}, "llm.example"),
        ("m", "http://llm.example:8080/v1", {}, "llm.example"),
        ("m", "http://[::1]:8080/v1", {"OPENAI_BASE_URL": "https://llm.example"}, None),
        ("ollama:m", None, {}, None),
        ("ollama:m", None, {"OLLAMA_HOST": "0.0.0.0"}, None),
        ("ollama:m", None, {"OLLAMA_HOST": "gpu.example:11434"}, "gpu.example"),
        ("ollama:m:120b-cloud", None, {}, "ollama.com"),
    ],
)
def test_another_host_is_named_once_on_loading(model, base_url, variables, named, monkeypatch):
    for name, value in (variables | {"OPENAI_API_KEY": "key"}).items():
        monkeypatch.setenv(name, value)
    listener = Listener()
    shared = SharedChatModel(Settings(model=model, base_url=base_url), listener)
    assert not listener.said
    shared.chat(threading.Event())
    shared.structured(threading.Event())
    assert [f" to {named}," in line for line in listener.said] == ([True] if named else [])


def test_langsmiths_gateway_is_ignored(monkeypatch):
    monkeypatch.setenv("LANGSMITH_GATEWAY", "https://gateway.example")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    model = load_chat_model(Settings(model="openai:m"), Reporter())
    assert model.root_client.base_url.host == "api.openai.com"

    seen = []
    monkeypatch.setattr(
        "langchain.chat_models.init_chat_model",
        lambda *_, **__: seen.append(os.environ.get("LANGSMITH_GATEWAY")),
    )
    load_chat_model(Settings(model="fireworks:m"), Reporter())
    assert seen == [None] and os.environ["LANGSMITH_GATEWAY"] == "https://gateway.example"

"""Replies for `helpers.serving` that make it a stand-in for a model server."""

import json


def completion(text, finish="stop", read=20):
    """A whole reply in OpenAI's protocol."""
    message = {"role": "assistant", "content": text}
    return {
        "choices": [{"index": 0, "finish_reason": finish, "message": message}],
        "usage": {"prompt_tokens": read, "completion_tokens": 5, "total_tokens": read + 5},
    }


def streamed(*deltas, finish="stop"):
    """A reply in OpenAI's protocol, in pieces."""
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    if finish:
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
        chunks.append({"choices": [], "usage": completion("")["usage"]})
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return 200, {"Content-Type": "text/event-stream"}, events.encode()


def ollama_reply(text, finish="stop", read=20):
    return {
        "model": "m",
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": finish,
        "prompt_eval_count": read,
        "eval_count": 5,
    }


def refusal(message, status=400):
    return status, {}, {"error": message}

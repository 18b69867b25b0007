"""How many tokens a text takes. These are estimates, since a server's tokenizer is not at hand."""

import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

_BYTES_A_TOKEN = 4
_LONGEST_REPLY = 8192
# Each word takes a token or more, and so does the punctuation that follows it.
_AT_LEAST_A_TOKEN = re.compile(r"\w+|(?<=\w)[^\w\s]+(?=\s)")


def tokens_in(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // _BYTES_A_TOKEN)


def tokens_in_prompt(messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]] = ()) -> int:
    calls = [call["args"] for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    parts = [*(message.text for message in messages), *map(json.dumps, [*calls, *tools])]
    return sum(map(tokens_in, parts))


def fewest_tokens_in(messages: Sequence[BaseMessage]) -> int:
    """A server that counts fewer has not read them all.

    The model's own turns are left out, since chat templates drop the thinking in them.
    """
    texts = (message.text for message in messages if not isinstance(message, AIMessage))
    return sum(len(_AT_LEAST_A_TOKEN.findall(text)) for text in texts)


def reply_tokens(context: int) -> int:
    """The cap on a reply, and so the room that a prompt should leave in the context."""
    return min(_LONGEST_REPLY, context // 4)

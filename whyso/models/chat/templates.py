"""Turns messages into a local model's tokens, whatever its chat template refuses or drops."""

from itertools import takewhile
from typing import Any

from jinja2 import TemplateError
from langchain_core.messages import BaseMessage, convert_to_openai_messages

Turns = list[dict[str, Any]]


def encode_chat(
    tokenizer: Any, messages: list[BaseMessage]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The tokens that all chats with this system message begin with, and the rest."""
    turns: Turns = convert_to_openai_messages(messages)
    for turn in turns:
        # Thread text that spells a control token must not end the turn that holds it.
        for special in tokenizer.all_special_tokens:
            turn["content"] = turn["content"].replace(special, " ".join(special))
    has_system = turns[0]["role"] == "system"
    texts = _prompt(tokenizer, turns), _beginning(tokenizer, turns[0]) if has_system else ""
    tokens, shared = (tokenizer.encode(text, add_special_tokens=False) for text in texts)
    both = zip(shared, tokens[:-1], strict=False)
    split = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], both))
    return tuple(tokens[:split]), tuple(tokens[split:])


def _prompt(tokenizer: Any, turns: Turns) -> str:
    """Gemma's template refuses a system message, and Mistral Nemo's drops it unless the user
    speaks last. For those, it becomes the start of the user's message.
    """
    if turns[0]["role"] != "system":
        return _rendered(tokenizer, turns)
    system, task, *later = turns
    try:
        text = _rendered(tokenizer, turns)
        if system["content"].strip() in text:
            return text
    except TemplateError:
        pass
    joined = task | {"content": f"{system['content']}\n\n{task['content']}"}
    return _rendered(tokenizer, [joined, *later])


def _beginning(tokenizer: Any, system: dict[str, Any]) -> str:
    try:
        return str(tokenizer.apply_chat_template([system], tokenize=False))
    except TemplateError:  # Qwen's template, for one, insists on a message from the user.
        return _prompt(tokenizer, [system, {"role": "user", "content": "."}])


def _rendered(tokenizer: Any, turns: Turns) -> str:
    continues = turns[-1]["role"] == "assistant"
    text: str = tokenizer.apply_chat_template(
        turns,
        tokenize=False,
        add_generation_prompt=not continues,
        continue_final_message=continues,
        enable_thinking=False,
    )
    # Some templates start the model thinking all the same, but the next token must be its reply.
    return text + "\n</think>\n\n" if text.rstrip().endswith("<think>") else text

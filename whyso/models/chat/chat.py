"""What the agents ask of any chat model: write a little, or choose among a few words."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables.config import ContextThreadPoolExecutor

from whyso.errors import ModelError
from whyso.models.chat.local import LocalChatModel
from whyso.models.chat.transport import Transport
from whyso.progress import Reporter
from whyso.records import ModelUse
from whyso.text.convert import convert

_FENCE = re.compile(r"^[ \t]*```\w*\s*$", re.MULTILINE)
_BEGIN_WITH = '\nReply with nothing else, and begin with the words "{opening}".'


@dataclass(frozen=True)
class Prompt:
    system: str
    task: str
    opening: str = ""  # the reply's first words
    sentences: int | None = 1
    max_tokens: int = 56
    stop: tuple[str, ...] = ()  # where a local model is cut short


class Chat:
    def __init__(
        self, model: BaseChatModel, cancelled: threading.Event, reporter: Reporter | None = None
    ) -> None:
        self.model, self._transport = model, Transport(model, cancelled, reporter)

    @property
    def use(self) -> ModelUse:
        return self._transport.use

    @property
    def is_slow(self) -> bool:
        return isinstance(self.model, LocalChatModel) and self.model.on_cpu

    def write(self, prompt: Prompt) -> list[str]:
        """The reply's whole sentences, the prompt's opening included."""
        limits = {"max_tokens": prompt.max_tokens, "sentences": prompt.sentences}
        text, cut_off = self._reply(prompt, stop=list(prompt.stop), **limits)
        converted = convert(text, "markdown")
        sentences = [converted.text[start:end] for start, end in converted.sentences]
        if cut_off and sentences and not sentences[-1].endswith((".", "!", "?")):
            sentences.pop()
        # A local model that reaches whyso's own tight cap has rambled, not failed.
        if not sentences and not (cut_off and isinstance(self.model, LocalChatModel)):
            raise ModelError("the model's reply " + ("was cut off" if cut_off else "was empty"))
        return sentences[: prompt.sentences]

    def write_each(self, prompts: Sequence[Prompt]) -> tuple[list[str], ModelError | None]:
        """Asks all at once. Gives the sentences of the replies that came, and the first failure."""
        with ContextThreadPoolExecutor(max(len(prompts), 1)) as pool:
            replies = [pool.submit(self.write, prompt) for prompt in prompts]
        sentences, failure = [], None
        for reply in replies:
            try:
                sentences += reply.result()
            except ModelError as error:
                failure = failure or error
        return sentences, failure

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> list[str]:
        """The choices that the model names, its favourite first."""
        text, _ = self._reply(prompt, choices=choices)
        found = {c: re.search(rf"\b{re.escape(c)}\b", text, re.IGNORECASE) for c in choices}
        places = {choice: match.start() for choice, match in found.items() if match}
        if not places:
            raise ModelError(f"the model was asked to choose, and replied {text[:60]!r}")
        return sorted(places, key=lambda choice: places[choice])

    def pick(self, prompt: Prompt) -> list[int]:
        """The numbers in the reply."""
        text, _ = self._reply(prompt, max_tokens=prompt.max_tokens, sentences=prompt.sentences)
        if not text:
            raise ModelError("the model's reply was empty")
        return [int(number) for number in re.findall(r"\b\d{1,3}\b", text)]

    def _reply(self, prompt: Prompt, **local_options: Any) -> tuple[str, bool]:
        messages: list[BaseMessage] = [SystemMessage(prompt.system)]
        local = isinstance(self.model, LocalChatModel)
        if local:
            messages += [
                HumanMessage(prompt.task),
                *[AIMessage(prompt.opening)] * bool(prompt.opening),
            ]
        else:
            # Few servers let a client start the reply, so ask for the opening instead.
            opening = _BEGIN_WITH.format(opening=prompt.opening) if prompt.opening else ""
            messages.append(HumanMessage(prompt.task + opening))
        reply = self._transport.send(messages, **(local_options if local else {}))
        text = _FENCE.sub("", reply.text)
        if local and text.strip() and "choices" not in local_options:
            text = prompt.opening + text
        return text.strip(), reply.cut_off

"""A large model reads numbered sentences and replies with numbers. Code writes the quotes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.tool import ToolCall
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from whyso.errors import ModelError, WhysoError
from whyso.models.chat.structured import PromptTooLong, StructuredChat, ToolsRefused
from whyso.models.chat.tokens import reply_tokens
from whyso.reader.chat import prompts
from whyso.reader.chat.excerpts import excerpts
from whyso.reader.chat.prompts import Finding, Support
from whyso.reader.numbering import Numbering, numbered, one_line
from whyso.reader.reading import Reading, Reason
from whyso.records import Candidate, Claim, Quote, Thread

# The budget for one question.
_ROUNDS, _CALLS_A_ROUND, _TOKENS_SENT = 2, 4, 80_000
_FIRST_TOKENS = 11_000  # of threads in the first prompt; at most half of the model's context
_INSTRUCTION_TOKENS = 1500  # the prompt, the tools and the schema
_REPLY_TOKENS = 4096  # the most that is left for a reply, which is a few lines after any thinking
_FEWEST_TOKENS = 600
_LONGEST_REPEAT = 2000  # characters of the question, where it is asked again after the threads
_CHARACTERS_A_TOKEN = 3.6
_MOST_REASONS, _MOST_AGAINST, _LONGEST_ANSWER = 5, 2, 600
_LINK = re.compile(r"://|www\.|\[URL\]")


class ChatReader:
    """Reads for one question. `promise` is the trained reader's score of sentences, by id.

    `on_unchecked` hears why the model's own answer could not be checked, and so was left out.
    """

    def __init__(
        self,
        chat: StructuredChat,
        context: int,
        promise: dict[str, float],
        tools: Callable[[Numbering], Sequence[BaseTool]],
        on_unchecked: Callable[[ModelError], None],
    ) -> None:
        self._on_unchecked = on_unchecked
        self._chat, self._context, self._promise, self._tools = chat, context, promise, tools

    def read(self, question: str, candidates: Sequence[Candidate]) -> list[Reading]:
        finding, numbering = self._finding(question, candidates)
        named = [*finding.reasons, *finding.against, *finding.cites, *finding.need_context]
        for number in [*named, *({finding.choice, finding.changed} - {None})]:
            numbering.look_up(number or 0)
        if finding.verdict in ("answered", "partly") and not finding.reasons:
            raise ModelError("it answered without citing a reason")
        if finding.verdict == "not_recorded" or not finding.reasons:
            return []
        first, *others = _readings(finding, numbering)
        try:
            written = self._written(question, finding, numbering, [first, *others])
        except ModelError as error:  # The quotes need no check, so they stand.
            self._on_unchecked(error)
            written = None
        return [first.model_copy(update={"written": written}), *others]

    def _finding(self, question: str, candidates: Sequence[Candidate]) -> tuple[Finding, Numbering]:
        """Where a server takes less than the settings say, it is shown half as much."""
        while True:
            asking = self._as_it_fits(question)
            again = _shortened(asking, _LONGEST_REPEAT)
            free = int(self._room_after([]) - len(asking) - len(again)) / _CHARACTERS_A_TOKEN
            tokens = min(_FIRST_TOKENS, self._context // 2, max(int(free), _FEWEST_TOKENS))
            numbering, room = Numbering(), int(tokens * _CHARACTERS_A_TOKEN)
            threads = "\n\n".join(
                numbered(thread, ids, partial(numbering.number, thread))
                for thread, ids in excerpts(candidates, self._promise, room)
            )
            asked = prompts.QUESTION.format(question=asking, threads=threads, again=again)
            try:
                return self._look_into(HumanMessage(asked), numbering), numbering
            except PromptTooLong:
                if tokens <= _FEWEST_TOKENS:
                    raise
                # The question and the tools' results must shrink too, and all go by the context.
                self._context = max(tokens, 2 * _FEWEST_TOKENS)

    def _as_it_fits(self, question: str) -> str:
        """A question may hold a pasted log, which must leave room for the threads."""
        return _shortened(question, int(self._context / 4 * _CHARACTERS_A_TOKEN))

    def _look_into(self, asked: HumanMessage, numbering: Numbering) -> Finding:
        """Lets the model call tools until it replies, or the budget is spent."""
        tools = self._tools(numbering)
        system = SystemMessage(prompts.READ + prompts.TOOLS.format(rounds=_ROUNDS))
        messages: list[BaseMessage] = [system, asked]
        for _ in range(_ROUNDS):
            try:
                reply = self._chat.fill_or_call(Finding, messages, tools)
            except ToolsRefused:
                return self._chat.fill(Finding, [SystemMessage(prompts.READ), asked])
            if not isinstance(reply, AIMessage):
                return reply
            messages.append(reply)
            for place, call in enumerate(reply.tool_calls):
                numbers_shown = numbering.count
                result = _result(call, tools) if place < _CALLS_A_ROUND else "Too many calls."
                if len(result) > self._room_after(messages):
                    result = "There is no room for this result."
                    numbering.take_back(numbers_shown)
                messages.append(ToolMessage(result, tool_call_id=call["id"]))
            if self._chat.use.tokens_sent >= _TOKENS_SENT / 2:
                break
        return self._chat.fill(Finding, [*messages, HumanMessage(prompts.NO_MORE_TOOLS)])

    def _room_after(self, messages: Sequence[BaseMessage]) -> float:
        """How many more characters a prompt may hold."""
        held = self._context - min(reply_tokens(self._context), _REPLY_TOKENS)
        tokens = min(held, _TOKENS_SENT / (_ROUNDS + 1)) - _INSTRUCTION_TOKENS
        return tokens * _CHARACTERS_A_TOKEN - sum(len(message.text) for message in messages)

    def _written(
        self, question: str, finding: Finding, numbering: Numbering, readings: Sequence[Reading]
    ) -> Claim | None:
        """The model's answer, if a second call that sees only what it cites finds it supported."""
        lead, reasons = readings[0], [reason for each in readings for reason in each.reasons]
        shown = [*(reason.quote for reason in reasons), lead.choice, *lead.against]
        shown += lead.changed[1:] if lead.changed else []
        cited = [
            own for own in map(numbering.look_up, dict.fromkeys(finding.cites)) if own[1] in shown
        ]
        text = " ".join(finding.answer.split())
        if not (cited and 0 < len(text) <= _LONGEST_ANSWER) or _LINK.search(text):
            return None
        ids = {quote.id for _, quote in cited}
        ids |= {r.context.id for r in reasons if r.context and r.quote.id in ids}
        threads = {thread.identity: thread for thread, _ in cited}.values()
        quotes = "\n\n".join(numbered(t, ids, partial(numbering.number, t)) for t in threads)
        asking = self._as_it_fits(question)
        asked = prompts.CHECKED.format(question=asking, quotes=quotes, answer=one_line(text))
        check = self._chat.fill(Support, [SystemMessage(prompts.CHECK), HumanMessage(asked)])
        claim = Claim(text=text, basis="recorded", cites=tuple(quote.id for _, quote in cited))
        return claim if check.supported else None


def _shortened(text: str, limit: int) -> str:
    """Its start and its end, since a question may stand before or after what was pasted."""
    return text if len(text) <= limit else f"{text[: limit // 2]} [...] {text[-limit // 2 :]}"


def _result(call: ToolCall, tools: Sequence[BaseTool]) -> str:
    """A call that makes no sense is answered in words, so that the model can try another."""
    tool = next((tool for tool in tools if tool.name == call["name"]), None)
    try:
        return str(tool.invoke(call["args"])) if tool else "There is no such tool."
    except (ValidationError, UnicodeError):
        return "Those are not the tool's arguments."
    except WhysoError as error:
        return one_line(str(error))


def _readings(finding: Finding, numbering: Numbering) -> list[Reading]:
    by_thread: dict[tuple[str, str], tuple[Thread, list[Reason]]] = {}
    for rank, number in enumerate(list(dict.fromkeys(finding.reasons))[:_MOST_REASONS]):
        thread, quote = numbering.look_up(number)
        context = thread.sentence_before(quote) if number in finding.need_context else None
        reason = Reason(quote=quote, rank=rank, sure=True, context=context)
        by_thread.setdefault(thread.identity, (thread, []))[1].append(reason)
    holds = finding.verdict != "false_premise"
    first, *others = (
        Reading(thread=thread, chance=1, answers=holds, reasons=tuple(reasons))
        for thread, reasons in by_thread.values()
    )

    def in_first(numbers: Sequence[int | None]) -> list[Quote]:
        found = (numbering.look_up(number) for number in dict.fromkeys(numbers) if number)
        return [quote for thread, quote in found if thread.identity == first.thread.identity]

    marks = {
        "choice": next(iter(in_first([finding.choice])), None),
        "against": tuple(in_first(finding.against)[:_MOST_AGAINST]),
        "outcome": finding.outcome,
        "changed": numbering.look_up(finding.changed) if finding.changed else None,
        "partial": finding.verdict == "partly",
    }
    return [first.model_copy(update=marks if holds else {"false_premise": True}), *others]

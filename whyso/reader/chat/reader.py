"""A large model reads numbered sentences and replies with numbers. Code writes the quotes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.tool import ToolCall
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from whyso.errors import ModelError, StoreError
from whyso.models.chat.structured import PromptTooLong, StructuredChat, ToolsRefused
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
_FEWEST_TOKENS = 600
_CHARACTERS_A_TOKEN = 3.6
_MOST_REASONS, _MOST_AGAINST, _LONGEST_ANSWER = 5, 2, 600
_LINK = re.compile(r"://|www\.|\[URL\]")


class ChatReader:
    """Reads for one question. `promise` is the trained reader's score of sentences, by id."""

    def __init__(
        self,
        chat: StructuredChat,
        context: int,
        promise: dict[str, float],
        tools: Callable[[Numbering], Sequence[BaseTool]],
    ) -> None:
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
        written = self._written(question, finding, numbering, [first, *others])
        return [first.model_copy(update={"written": written}), *others]

    def _finding(self, question: str, candidates: Sequence[Candidate]) -> tuple[Finding, Numbering]:
        """Where a server takes less than the settings say, it is shown half as much."""
        tokens = min(_FIRST_TOKENS, self._context // 2)
        while True:
            numbering, room = Numbering(), int(tokens * _CHARACTERS_A_TOKEN)
            threads = "\n\n".join(
                numbered(thread, ids, partial(numbering.number, thread))
                for thread, ids in excerpts(candidates, self._promise, room)
            )
            asked = HumanMessage(prompts.QUESTION.format(question=question, threads=threads))
            try:
                return self._look_into(asked, self._tools(numbering)), numbering
            except PromptTooLong:
                if (tokens := tokens // 2) < _FEWEST_TOKENS:
                    raise

    def _look_into(self, asked: HumanMessage, tools: Sequence[BaseTool]) -> Finding:
        """Lets the model call tools until it replies, or the budget is spent."""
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
                result = _result(call, tools) if place < _CALLS_A_ROUND else "Too many calls."
                if len(result) > self._room_after(messages):
                    result = "There is no room for this result."
                messages.append(ToolMessage(result, tool_call_id=call["id"]))
            if self._chat.use.tokens_sent >= _TOKENS_SENT / 2:
                break
        return self._chat.fill(Finding, [*messages, HumanMessage(prompts.NO_MORE_TOOLS)])

    def _room_after(self, messages: Sequence[BaseMessage]) -> float:
        tokens = min(self._context, _TOKENS_SENT / (_ROUNDS + 1)) - _INSTRUCTION_TOKENS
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
        threads = {(thread.tracker, thread.key): thread for thread, _ in cited}.values()
        quotes = "\n\n".join(numbered(t, ids, partial(numbering.number, t)) for t in threads)
        asked = prompts.CHECKED.format(question=question, quotes=quotes, answer=one_line(text))
        check = self._chat.fill(Support, [SystemMessage(prompts.CHECK), HumanMessage(asked)])
        claim = Claim(text=text, basis="recorded", cites=tuple(quote.id for _, quote in cited))
        return claim if check.supported else None


def _result(call: ToolCall, tools: Sequence[BaseTool]) -> str:
    """A call that makes no sense is answered in words, so that the model can try another."""
    tool = next((tool for tool in tools if tool.name == call["name"]), None)
    try:
        return str(tool.invoke(call["args"])) if tool else "There is no such tool."
    except ValidationError:
        return "Those are not the tool's arguments."
    except StoreError as error:
        return one_line(str(error))


def _readings(finding: Finding, numbering: Numbering) -> list[Reading]:
    by_thread: dict[tuple[str, str], tuple[Thread, list[Reason]]] = {}
    for rank, number in enumerate(list(dict.fromkeys(finding.reasons))[:_MOST_REASONS]):
        thread, quote = numbering.look_up(number)
        context = thread.sentence_before(quote) if number in finding.need_context else None
        reason = Reason(quote=quote, rank=rank, sure=True, context=context)
        by_thread.setdefault((thread.tracker, thread.key), (thread, []))[1].append(reason)
    holds = finding.verdict != "false_premise"
    first, *others = (
        Reading(thread=thread, chance=1, answers=holds, reasons=tuple(reasons))
        for thread, reasons in by_thread.values()
    )

    def in_first(numbers: Sequence[int | None]) -> list[Quote]:
        found = (numbering.look_up(number)[1] for number in dict.fromkeys(numbers) if number)
        return [quote for quote in found if quote.thread == first.thread.key]

    marks = {
        "choice": next(iter(in_first([finding.choice])), None),
        "against": tuple(in_first(finding.against)[:_MOST_AGAINST]),
        "outcome": finding.outcome,
        "changed": numbering.look_up(finding.changed) if finding.changed else None,
        "partial": finding.verdict == "partly",
    }
    return [first.model_copy(update=marks if holds else {"false_premise": True}), *others]

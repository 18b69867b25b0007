"""What is asked of a capable chat model: fill in a schema, perhaps after calling tools."""

import json
import threading
import uuid
from collections.abc import Sequence
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    merge_message_runs,
)
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ValidationError

from whyso.errors import ModelError
from whyso.models.chat.local import LocalChatModel
from whyso.models.chat.schemas import portable_schema
from whyso.models.chat.transport import PromptTooLong, Reply, SchemaRefused, ToolsRefused, Transport
from whyso.progress import Reporter
from whyso.records import ModelUse

__all__ = ["PromptTooLong", "StructuredChat", "ToolsRefused"]

Filled = TypeVar("Filled", bound=BaseModel)

_REPLY_TOOL = "reply"
_LOCAL_REPLY_TOKENS = 1024
_FAULTS_TOLD = 5
_MEND = "That reply cannot be used: {faults}. Give the whole reply again, as one JSON object."


class StructuredChat:
    """Make one for each question or mining job, so that `use` is that job's."""

    def __init__(
        self, model: BaseChatModel, cancelled: threading.Event, reporter: Reporter | None = None
    ) -> None:
        self._transport = Transport(model, cancelled, reporter)
        self._is_local = isinstance(model, LocalChatModel)
        self._sends_schema = not self._is_local

    @property
    def use(self) -> ModelUse:
        return self._transport.use

    def fill(self, schema: type[Filled], messages: Sequence[BaseMessage]) -> Filled:
        """The model's reply. If that is invalid, the model is told why and asked once more.

        The messages must describe the reply's shape, since some servers hide the schema from the
        model.
        """
        return self._read_or_mend(schema, messages, self._ask_for(schema, messages))

    def fill_or_call(
        self, schema: type[Filled], messages: Sequence[BaseMessage], tools: Sequence[BaseTool]
    ) -> Filled | AIMessage:
        """The model's reply, or a message whose `tool_calls` the caller is to run.

        A server that is told to force a schema on the reply can no longer call tools. So the schema
        goes as one more tool, and the model may call that or write its reply as text.
        """
        if not tools:
            return self.fill(schema, messages)
        offered = [*map(convert_to_openai_tool, tools), _as_tool(schema)]
        reply = _whole(self._transport.send(messages, tools=offered))
        calls = reply.message.tool_calls
        final = next((call for call in calls if call["name"] == _REPLY_TOOL), None)
        if calls and not final and not reply.message.invalid_tool_calls:
            # A result must name its call, but some servers give their calls no id.
            named = [call | {"id": call["id"] or uuid.uuid4().hex} for call in calls]
            return reply.message.model_copy(update={"tool_calls": named})
        text = json.dumps(final["args"], ensure_ascii=False) if final else reply.text
        return self._read_or_mend(schema, messages, text)

    def _ask_for(self, schema: type[BaseModel], messages: Sequence[BaseMessage]) -> str:
        messages = _without_tool_turns(messages)
        if self._sends_schema:
            named = {"name": _REPLY_TOOL, "strict": True, "schema": portable_schema(schema)}
            form = {"type": "json_schema", "json_schema": named}
            try:
                return _whole(self._transport.send(messages, response_format=form)).text
            except SchemaRefused:  # The prompt describes the shape too, so go on without.
                self._sends_schema = False
        options = {"max_tokens": _LOCAL_REPLY_TOKENS} if self._is_local else {}
        return _whole(self._transport.send(messages, **options)).text

    def _read_or_mend(
        self, schema: type[Filled], messages: Sequence[BaseMessage], text: str
    ) -> Filled:
        try:
            return _read(schema, text)
        except ValidationError as error:
            mend = HumanMessage(_MEND.format(faults=_faults(error)))
        # Some servers refuse a message that is empty.
        again = [*messages, AIMessage(text.strip() or "(nothing)"), mend]
        try:
            return _read(schema, self._ask_for(schema, again))
        except ValidationError as error:
            raise ModelError(f"the model's reply was invalid twice: {_faults(error)}") from error


def _as_tool(schema: type[BaseModel]) -> dict[str, Any]:
    function = {
        "name": _REPLY_TOOL,
        "description": "Give your final reply. Call this alone, once you need no other tool.",
        "parameters": portable_schema(schema),
    }
    return {"type": "function", "function": function}


def _whole(reply: Reply) -> Reply:
    if reply.cut_off:
        raise ModelError("the model's reply was cut off")
    return reply


def _read(schema: type[Filled], text: str) -> Filled:
    """Reads the JSON object, whatever code fence or remark stands around it."""
    start, end = text.find("{"), text.rfind("}")
    return schema.model_validate_json(text[start : end + 1] if 0 <= start < end else text)


def _faults(error: ValidationError) -> str:
    faults = error.errors()[:_FAULTS_TOLD]
    places = (".".join(map(str, fault["loc"])) for fault in faults)
    return "; ".join(
        f"{place}: {fault['msg']}" if place else fault["msg"]
        for place, fault in zip(places, faults, strict=True)
    )


def _without_tool_turns(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Retells tool calls and their results as plain turns, in which user and model alternate.

    Some servers refuse tool turns in a request that offers no tools, and some chat templates
    refuse two turns in a row from one side.
    """
    plain: list[BaseMessage] = []
    names: dict[str | None, str] = {}
    for message in messages:
        if isinstance(message, AIMessage) and message.tool_calls:
            names |= {call["id"]: call["name"] for call in message.tool_calls}
            told = (
                f"I call {call['name']} with {json.dumps(call['args'], ensure_ascii=False)}."
                for call in message.tool_calls
            )
            plain.append(AIMessage("\n".join(told)))
        elif isinstance(message, ToolMessage):
            name = names.get(message.tool_call_id, "the tool")
            plain.append(HumanMessage(f"The result of {name}:\n{message.text}"))
        else:
            plain.append(message)
    return list(merge_message_runs(plain, chunk_separator="\n\n"))

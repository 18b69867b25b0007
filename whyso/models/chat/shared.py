"""The one chat model that the reader, the miner and the agents of a Whyso share."""

import threading
from typing import TYPE_CHECKING

from whyso.lazy import built_once
from whyso.progress import Reporter
from whyso.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from whyso.models.chat.chat import Chat
    from whyso.models.chat.structured import StructuredChat


class SharedChatModel:
    """Costs nothing to make: LangChain and the model are loaded when a chat is first asked for."""

    def __init__(
        self, settings: Settings, reporter: Reporter, given: "BaseChatModel | None" = None
    ) -> None:
        self._settings, self._reporter, self._given = settings, reporter, given

    def chat(self, cancelled: threading.Event) -> "Chat":
        model = self._model
        from whyso.models.chat.chat import Chat

        return Chat(model, cancelled)

    def structured(self, cancelled: threading.Event) -> "StructuredChat":
        model = self._model
        from whyso.models.chat.structured import StructuredChat

        return StructuredChat(model, cancelled)

    @built_once
    def _model(self) -> "BaseChatModel":
        from whyso.models.chat.providers import load_chat_model

        return self._given or load_chat_model(self._settings, self._reporter)

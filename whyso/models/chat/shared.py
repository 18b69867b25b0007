"""The one chat model that the reader, the miner and the agents of a Whyso share."""

import threading
from typing import TYPE_CHECKING

from whyso.lazy import LOADING, built_once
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

    @property
    def is_set(self) -> bool:
        return self._given is not None or bool(self._settings.model)

    @property
    def is_capable(self) -> bool:
        """Whether it is taken to be large enough to read threads: any that whyso does not run."""
        return self._given is not None or self._settings.is_remote_model

    @property
    def name(self) -> str:
        if self._given is None:
            return self._settings.model if self.is_capable else self._settings.local_model
        names = (getattr(self._given, field, None) for field in ("model_name", "model"))
        return next((name for name in names if isinstance(name, str)), "the given model")

    def chat(self, cancelled: threading.Event) -> "Chat":
        with LOADING:
            from whyso.models.chat.chat import Chat

        return Chat(self._model, cancelled, self._reporter)

    def structured(self, cancelled: threading.Event) -> "StructuredChat":
        with LOADING:
            from whyso.models.chat.structured import StructuredChat

        return StructuredChat(self._model, cancelled, self._reporter)

    @built_once
    def _model(self) -> "BaseChatModel":
        from whyso.models.chat.providers import load_chat_model

        return self._given or load_chat_model(self._settings, self._reporter)

"""What the agents work with: a Kit that lasts, and a Run for each question."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from whyso.agents.extractor import Extractor
from whyso.agents.question_kinds import Kind
from whyso.agents.rules.rulebook import Rulebook
from whyso.lazy import built_once
from whyso.models.chat.shared import SharedChatModel
from whyso.progress import Reporter
from whyso.records import ModelUse, Notice, WebPassage
from whyso.retrieval.scope import Scope
from whyso.settings import Settings

if TYPE_CHECKING:
    from whyso.agents.rewordings.matcher import Matcher
    from whyso.agents.sides import Sides
    from whyso.models.chat.chat import Chat
    from whyso.models.chat.structured import StructuredChat
    from whyso.models.entailment import Entailment
    from whyso.retrieval.web import Web


class Kit:
    """The store's search and the models. None is loaded until an agent needs it."""

    def __init__(
        self,
        settings: Settings,
        extractor: Extractor,
        rulebook: Rulebook,
        reporter: Reporter,
        chat_model: SharedChatModel,
    ) -> None:
        self.settings, self.chat_model, self._reporter = settings, chat_model, reporter
        self.extractor, self.search, self.rulebook = extractor, extractor.search, rulebook

    @built_once
    def sides(self) -> "Sides":
        from whyso.agents.sides import Sides

        return Sides(self.extractor)

    @built_once
    def matcher(self) -> "Matcher":
        from whyso.agents.rewordings.matcher import Matcher, question_embedder

        tuned = question_embedder(self.settings.cache, self._reporter, device=self.settings.device)
        return Matcher(self.search, tuned)

    @built_once
    def entailment(self) -> "Entailment":
        from whyso.models.entailment import Entailment

        return Entailment(self.settings.cache, self._reporter, self.settings.device)

    @built_once
    def web(self) -> "Web":
        from whyso.retrieval.search_engines import SearchEngines
        from whyso.retrieval.web import Web

        engines = SearchEngines(self.settings.web_fallback, self._reporter)
        return Web(self.settings.cache / "web", self.search.embedder, self._reporter, engines.links)


@dataclass
class Run:
    """What the caller chose for one question, and what has been used or has failed so far."""

    kit: Kit
    cancelled: threading.Event = field(default_factory=threading.Event)
    web: bool = False
    quick: bool = False
    early: bool = False  # the recorded answer is wanted before anything is mined
    options: bool = True  # the caller wants the options that the miner finds
    only_read: bool = False  # nothing is wanted after the last reading
    scope: Scope | None = None
    kind: Kind | None = None  # of the question, if the caller has asked the graph for it already
    warnings: list[Notice] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)  # the phrases that left the machine
    mining_uses: list[ModelUse] = field(default_factory=list)  # the chat miner's, for each thread
    _chats: list["Chat | StructuredChat"] = field(default_factory=list)

    @property
    def extractor(self) -> Extractor:
        """Its search finds only the threads of the scope."""
        return self.kit.extractor.narrowed(self.scope)

    @built_once
    def chat(self) -> "StructuredChat":
        """For replies that fill in a schema."""
        self._chats.append(chat := self.kit.chat_model.structured(self.cancelled))
        return chat

    @built_once
    def plain_chat(self) -> "Chat":
        """For replies of a few words, which even a small model can give."""
        self._chats.append(chat := self.kit.chat_model.chat(self.cancelled))
        return chat

    @property
    def model_use(self) -> ModelUse:
        return sum([*(chat.use for chat in self._chats), *self.mining_uses], ModelUse())

    def search_web(
        self, phrases: list[str], topic: str, limit: int, avoid: Sequence[str]
    ) -> list[WebPassage]:
        found = self.kit.web.passages(phrases, topic, limit, avoid)
        self.searches.extend(found.searches)
        self.warnings.extend(found.warnings)
        return found.passages

    def model_failed(self, what_is_lost: str, error: object) -> None:
        text = f"{what_is_lost}: the model failed ({error})."
        self.warnings.append(Notice(code="model_failed", text=text))

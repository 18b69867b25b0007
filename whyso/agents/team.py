"""The parts that the agents work with. Each loads its models when it is first needed."""

import threading
from functools import cached_property

from langchain_core.language_models import BaseChatModel

from whyso.agents.extractor import Extractor
from whyso.agents.grounding import Grounder
from whyso.agents.recorded import Recorder
from whyso.models.chat.providers import load_chat_model
from whyso.models.entailment import Entailment
from whyso.progress import Reporter
from whyso.retrieval.search import Search
from whyso.retrieval.web import Web
from whyso.settings import Settings


class Team:
    def __init__(
        self,
        settings: Settings,
        search: Search,
        extractor: Extractor,
        reporter: Reporter,
        model: BaseChatModel | None = None,
    ) -> None:
        self.settings, self.search = settings, search
        self.recorder = Recorder(search, extractor)
        self.grounder = Grounder(Entailment(reporter), search.embedder)
        self._reporter, self._model = reporter, model
        self._loading = threading.Lock()

    def model(self) -> BaseChatModel:
        with self._loading:
            if self._model is None:
                self._model = load_chat_model(self.settings, self._reporter)
            return self._model

    @cached_property
    def web(self) -> Web:
        return Web(self.settings.cache / "web", self.search.embedder, self._reporter)

"""Finds the corrected questions that a new question asks again, in the same words or in others."""

from whyso.retrieval.search import Search
from whyso.text.words import words


class Rewordings:
    def __init__(self, search: Search) -> None:
        self._search, self._rows = search, search.store.corrections

    def corrections_of(self, question: str) -> list[str]:
        """Their ids."""
        corrected = self._rows.questions(self._search.embedder.name)
        return [id for id, other, _ in corrected if words(other) == words(question)]

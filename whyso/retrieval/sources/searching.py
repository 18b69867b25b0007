"""What a kind of source gives so that a tracker's own search can be asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from whyso.records import Notice, Thread
from whyso.retrieval.sources.service import Service

HITS_A_PAGE = 50


class Hit(NamedTuple):
    key: str
    # It goes beyond `requests` only while its Service `has_spare`, and may then lack some posts.
    fetch: Callable[[], Thread]
    requests: int = 1


class TrackerSearch(ABC):
    service: Service

    @abstractmethod
    def find(self, words: Sequence[str]) -> Iterator[list[Hit]]:
        """The threads that hold all the words, as a list for each request, the best first.

        If the tracker says that it searched only in part, SourceError follows what it found.
        """

    def notices(self) -> list[Notice]:
        """What the user should know of the threads that were fetched."""
        return []

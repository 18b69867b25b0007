"""Sources that are asked what has changed, such as a tracker, rather than read as files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self
from urllib.parse import SplitResult, urlsplit

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Notice, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.omissions import Omissions

# The entry of a cursor that says whether the source was read with a token.
HAD_TOKEN = "had_token"


@dataclass(frozen=True)
class Sync:
    """What a live source is given for one reading."""

    cursor: dict[str, Any]  # where the last reading stopped, as its batches said
    full: bool  # whether the user asked to look for deleted posts too
    stored: Callable[[str], Thread | None]  # this source's own copy of a thread, by key or URL
    omissions: Omissions
    reporter: Reporter
    # The cursor as it was stored. It differs from `cursor` when this reading starts afresh.
    last_cursor: dict[str, Any] = field(default_factory=dict)
    is_urgent: bool = False  # an answer is waiting for it, so no long rate limit is waited out


@dataclass(frozen=True)
class Batch:
    """Threads to store. Once they are stored, an interrupted reading can go on from `cursor`."""

    threads: list[Thread] = field(default_factory=list)
    cursor: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    # Picks stored threads that this reading could not see, so that none is taken for deleted.
    hidden: Callable[[Thread], bool] | None = None


class Place(ABC):
    """What an address stands for in one kind of source: a project, a search or one thread."""

    addresses: ClassVar[str]  # what it recognises, in words that go into a list after "is not"

    @classmethod
    def at_url(cls, url: SplitResult) -> Self | None:
        """None if the URL is not of this kind. Its host is in lower case."""
        return None

    @classmethod
    def at_path(cls, path: Path) -> Self | None:
        """None if the path is not of this kind, in which case its files are read."""
        return None

    @property
    @abstractmethod
    def name(self) -> str:
        """What `whyso status` calls it."""

    @property
    @abstractmethod
    def location(self) -> str:
        """The one spelling of its address that is stored, and that `whyso sync` reads again."""

    @abstractmethod
    def changes(self, sync: Sync) -> Iterator[Batch]:
        """The threads that changed since `sync.cursor`, or all of them if it holds no position."""


def missing_token(place: Place, advice: str) -> SourceError:
    """Without its token a tracker hides what is private, which would then look deleted."""
    return SourceError(
        f"{place.location} was read with a token, and none is set now, so nothing was changed; "
        f"{advice}. To go on without one, remove the source and add it again"
    )


def place_at_url(url: str) -> Place:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise SourceError(f"{url} is not a URL: {error}") from error
    if "@" in parts.netloc:
        raise SourceError("a URL must not hold a password or a token; set it in the environment")
    parts = parts._replace(netloc=parts.netloc.lower())
    if parts.scheme in ("http", "https"):
        for kind in _kinds():
            if place := kind.at_url(parts):
                return place
    known = ", ".join(kind.addresses for kind in _kinds())
    raise SourceError(f"{url} is not {known} or one of their threads")


def site_of(location: str) -> str:
    """The scheme, host and port of a place's location."""
    parts = urlsplit(location)
    return f"{parts.scheme}://{parts.netloc}"


def place_at_path(path: Path) -> Place | None:
    return next(filter(None, (kind.at_path(path) for kind in _kinds())), None)


def _kinds() -> tuple[type[Place], ...]:
    return kinds.classes("live")

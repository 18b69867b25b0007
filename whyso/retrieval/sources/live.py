"""Sources that are asked what has changed, such as a tracker, rather than read as files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self
from urllib.parse import SplitResult, urlsplit

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Notice, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.omissions import Omissions

# The entry of a cursor that says whether the source was read with a token.
HAD_TOKEN = "had_token"
# The entry that holds the place's `kind`, so that its host need not be asked again what it is.
KIND = "kind"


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

    @classmethod
    def without_store(cls, reporter: Reporter, *, is_urgent: bool) -> Self:
        return cls({}, False, lambda _: None, Omissions(), reporter, is_urgent=is_urgent)


@dataclass(frozen=True)
class Batch:
    """Threads to store. Once they are stored, an interrupted reading can go on from `cursor`."""

    threads: list[Thread] = field(default_factory=list)
    cursor: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    # Picks stored threads that this reading could not see, so that none is taken for deleted.
    hidden: Callable[[Thread], bool] | None = None
    # Picks stored threads that are known to be gone, unless this reading has given them.
    gone: Callable[[Thread], bool] | None = None


class Place(ABC):
    """What an address stands for in one kind of source: a project, a search or one thread."""

    addresses: ClassVar[str]  # what it recognises, in words that go into a list after "is not"
    kind: ClassVar[str] = ""  # needed only if its addresses can be in doubt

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

    @property
    def is_one_thread(self) -> bool:
        return False

    @property
    def key_prefix(self) -> ThreadName | None:
        """The tracker of a whole project's threads, and their keys less the sign and number."""
        return None

    # The rest is for identifying.py, and matters only if an address can be in doubt.

    @property
    def is_certain(self) -> bool:
        """Whether the address alone shows that it is of this kind."""
        return True

    @property
    def is_set_up(self) -> bool:
        """Whether the user's settings name its site as one of this kind."""
        return False

    @property
    def telltale(self) -> str | None:
        """A URL whose reply shows, without a token, whether the site is of this kind."""
        return None

    def recognises(self, headers: Mapping[str, str], body: dict[str, Any]) -> bool:
        """Whether the reply to `telltale` is one that this kind gives."""
        return False


def missing_token(place: Place, advice: str) -> SourceError:
    """Without its token a tracker hides what is private, which would then look deleted."""
    return SourceError(
        f"{place.location} was read with a token, and none is set now, so nothing was changed; "
        f"{advice}. To go on without one, remove the source and add it again"
    )


def places_at_url(url: str) -> list[Place]:
    """What the URL may stand for, one that is certain first. No request is made."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise SourceError(f"{url} is not a URL: {error}") from error
    if "@" in parts.netloc:
        raise SourceError("a URL must not hold a password or a token; set it in the environment")
    parts = parts._replace(netloc=parts.netloc.lower())
    if f".{parts.netloc}".endswith(".slack.com"):
        raise SourceError(f"{url} is on Slack, which whyso reads only from an export")
    possible = _kinds() if parts.scheme in ("http", "https") else ()
    if not (places := [place for kind in possible if (place := kind.at_url(parts))]):
        raise unknown_address(url)
    return sorted(places, key=lambda place: not place.is_certain)


def unknown_address(url: str) -> SourceError:
    known = ", ".join(kind.addresses for kind in _kinds() if kind.addresses)
    return SourceError(f"{url} is not {known} or one of their threads")


def site_of(location: str) -> str:
    """The scheme, host and port of a place's location."""
    parts = urlsplit(location)
    return f"{parts.scheme}://{parts.netloc}"


def place_at_path(path: Path) -> Place | None:
    return next(filter(None, (kind.at_path(path) for kind in _kinds())), None)


def _kinds() -> tuple[type[Place], ...]:
    return kinds.classes("live")

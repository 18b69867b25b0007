"""What the store holds, and what it says of itself."""

from pydantic import BaseModel

from whyso.records.threads import Quote, Thread


class Notice(BaseModel, frozen=True):
    """A warning: scripts read `code`, people read `text`."""

    code: str
    text: str


class Coverage(BaseModel, frozen=True):
    """What was searched, since "not imported" is not "never said"."""

    threads: int
    newest: str | None
    sources: tuple[str, ...]
    in_repository: int = 0  # how many of `threads` are commits, comments in code and documents
    since: str | None = None  # only threads that were opened then or later were searched
    before: str | None = None
    # If there are any, only the threads that a tracker's own search found for them were searched.
    keywords: tuple[str, ...] = ()


class Match(BaseModel, frozen=True):
    """Where exact words stand. `quote` is None when they are in the title alone."""

    thread: Thread
    quote: Quote | None


class Matches(BaseModel, frozen=True):
    words: str
    total: int
    matches: tuple[Match, ...]
    searched: Coverage


class Source(BaseModel, frozen=True):
    name: str
    location: str
    live: bool
    threads: int
    read: str | None  # when it was last read to its end
    in_repository: int = 0  # as in Coverage


class Status(BaseModel, frozen=True):
    threads: int = 0
    in_repository: int = 0  # as in Coverage
    posts: int = 0
    sources: int = 0
    mined: int = 0
    unembedded: int = 0  # passages that only keywords can find so far
    source_list: tuple[Source, ...] = ()


class Added(BaseModel, frozen=True):
    """What reading one source did to the store, in threads."""

    source: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    is_repository: bool = False  # then its threads are commits, comments in code and documents
    is_corrections: bool = False  # then it counts corrections, and no source was added
    warnings: tuple[Notice, ...] = ()

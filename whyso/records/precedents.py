"""What `tried` gives: the earlier requests and attempts for an idea, and the rules about it."""

from pydantic import BaseModel

from whyso.records.store import Coverage, Notice
from whyso.records.threads import Fate, Quote, Reversal, Thread


class Attempt(BaseModel, frozen=True):
    """A thread that asked for the idea or set out to build it, and what became of that."""

    thread: Thread
    fate: Fate
    quote: Quote | None = None  # the sentence that shows the fate, if one does
    reversals: tuple[Reversal, ...] = ()  # what undid it after it went in, the newest first


class Rule(BaseModel, frozen=True):
    """What maintainers have refused or required in general, as they said it in several threads."""

    quotes: tuple[Quote, ...]
    exceptions: tuple[Quote, ...] = ()


class Precedents(BaseModel, frozen=True):
    idea: str
    attempts: tuple[Attempt, ...] = ()  # the closest first, and at most five
    nearest: tuple[Thread, ...] = ()  # only if there is no attempt: these may just share the topic
    rules: tuple[Rule, ...] = ()
    searched: Coverage
    warnings: tuple[Notice, ...] = ()

"""What `overview` gives: a project's standing rules, and its main decisions by area."""

from pydantic import BaseModel

from whyso.records.precedents import Rule
from whyso.records.store import Coverage, Notice
from whyso.records.threads import Thread


class Landmark(BaseModel, frozen=True):
    """A thread that settled something. Its `decision` tells what, and what has undone that."""

    thread: Thread
    cited: int  # how many later threads link to it


class Area(BaseModel, frozen=True):
    name: str | None  # a label, a folder or a word of the titles; None for what fits no area
    landmarks: tuple[Landmark, ...]


class Overview(BaseModel, frozen=True):
    since: str | None = None  # if given, it is a digest of what has happened from then on
    rules: tuple[Rule, ...] = ()
    rules_left_out: int = 0
    areas: tuple[Area, ...] | None = None  # None if no decisions were asked for
    settled: int  # how many threads the landmarks were chosen from
    searched: Coverage
    warnings: tuple[Notice, ...] = ()

"""Builds slow parts when they are first needed, and safely when several threads need them.

Two threads that import large libraries at the same moment can each be handed a half-imported
module, and transformers changes global state while it loads a model. So whatever is imported or
loaded late holds `LOADING`, usually by being a `built_once` property.

There is one lock for the whole process, and the thread that holds it may take it again, so parts
may build each other in any order. To rule out a deadlock, code that holds it must not wait for
another thread of whyso's or for the store.
"""

import threading
from functools import cached_property
from typing import Any, Self, TypeVar, overload

Part = TypeVar("Part")

LOADING = threading.RLock()


class built_once(cached_property[Part]):
    """A property whose value is built under `LOADING`. Once it is built, no lock is taken."""

    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None) -> Part: ...

    def __get__(self, instance: object, owner: type[Any] | None = None) -> Self | Part:
        with LOADING:
            return super().__get__(instance, owner)

"""Questions to begin with. Each has been put to the reader, and came back with a sure answer."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from whyso.agents.endings import is_refused
from whyso.progress import stop_signal
from whyso.records import Thread
from whyso.views.adr import most_discussed

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor

_TRIES_A_QUESTION = 6
_THREADS_LOOKED_AT = 1000
_LONGEST_TITLE = 80
# Such as `[RFC]` and `build:`.
_LABELS = re.compile(r"^(?:\[[^\]]{1,20}\]\s{0,2}|[\w/-]{1,12}:\s){1,3}")
# A title that begins with one of these names a choice, and reads well after "Why". Any other title
# makes a question on which the reader is seldom sure, and then often wrong.
_CHOOSING = re.compile(
    r"(allow|avoid|deprecate|detect|disable|disallow|drop|eliminate|enable|forbid|introduce|keep"
    r"|let|limit|make|merge|move|prefer|raise|remove|rename|replace|require|seriali[sz]e|split|stop"
    r"|store|switch|use) (?!of )\S+ \S",
    re.IGNORECASE,
)


def suggested_questions(extractor: "Extractor", limit: int) -> Iterator[str]:
    """About the most discussed choices whose reason the reader is sure of, and that still hold."""
    store, stop = extractor.store, stop_signal()
    ids = most_discussed(store)[:_THREADS_LOOKED_AT]
    questions = ((id, question) for id in ids if (question := _question_about(store.heading(id))))
    tried = takewhile(lambda _: not stop.is_set(), islice(questions, limit * _TRIES_A_QUESTION))
    return islice((asked for id, asked in tried if _is_clear(extractor, asked, id)), limit)


def _question_about(thread: Thread) -> str | None:
    choice = _LABELS.sub("", thread.title).strip(" .?")
    if len(choice) > _LONGEST_TITLE or not _CHOOSING.match(choice):
        return None
    return f"Why {'not ' * is_refused(thread)}{choice[0].lower()}{choice[1:]}?"


def _is_clear(extractor: "Extractor", question: str, id: int) -> bool:
    answer, first = extractor.answer(extractor.find(question))
    if first != id or not answer.sure or answer.reversals:
        return False
    # A sentence that ends in a colon leaves the reason to the code or the log beneath it.
    reason = answer.reasons[0]
    return reason.thread == answer.threads[0].key and not reason.text.endswith(":")

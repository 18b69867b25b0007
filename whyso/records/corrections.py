"""What people tell whyso about its answers, and whom to ask when it has none."""

from typing import Literal

from pydantic import BaseModel, Field

from whyso.records.threads import Quote, Thread

CorrectionKind = Literal["quote", "note", "wrong", "outdated"]


class Correction(BaseModel, frozen=True):
    """What somebody said about the answer to a question. `text` is theirs, and no thread's."""

    id: str
    question: str
    kind: CorrectionKind
    quote: Quote | None = None  # the sentence that is the reason, while the store holds it
    text: str = ""
    author: str
    date: str
    thread: str | None = None  # the key of the thread that is quoted, wrong or outdated
    newer: str | None = None  # the key of the thread that took an outdated one's place
    # Those of the two that the store holds, without their posts.
    threads: tuple[Thread, ...] = Field(default=(), exclude=True)

    def heading(self, key: str | None) -> Thread | None:
        return next((thread for thread in self.threads if thread.key == key), None)

    @property
    def applies(self) -> bool:
        """False while the store lacks the sentence or the thread that it is about."""
        if self.kind == "quote":
            return self.quote is not None
        return self.kind == "note" or self.heading(self.thread) is not None


class Person(BaseModel, frozen=True):
    """Somebody who may know a reason that is not on record."""

    name: str
    thread: Thread  # where they wrote nearest to the question

"""Takes people's corrections, checks them against the store, and lists and undoes them."""

import getpass
import re
from contextlib import suppress

from whyso.errors import StoreError, WhysoError
from whyso.records import UNKNOWN_AUTHOR, Correction, Quote, Thread
from whyso.retrieval import keywords
from whyso.retrieval.store import Store
from whyso.retrieval.store.corrections import Row, fingerprint
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.sources import now
from whyso.settings import LONGEST_QUESTION
from whyso.text.words import well_formed, words

LONGEST_NOTE, LONGEST_NAME = 2000, 200

_QUOTE_ID = re.compile(r"q[0-9a-f]{12}")
_THREADS_TRIED_FIRST = 200


class Corrections:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, store.corrections

    def add(
        self,
        question: str,
        *,
        quote: str | None = None,
        note: str | None = None,
        wrong: str | None = None,
        outdated: str | None = None,
        newer: str | None = None,
        thread: str | None = None,
        author: str | None = None,
    ) -> Correction:
        """Give a sentence's id as `quote`, a key as `wrong` or `outdated`, or only a `note`.

        A note may go with any of them. `newer` is the key that took the place of `outdated`.
        `thread` is the key of the quote's thread, which spares looking for it.
        """
        self._store.db.require_writable()
        if sum(given is not None for given in (quote, wrong, outdated)) > 1:
            raise WhysoError(
                "a correction is about one thing: a quote, a wrong or an outdated thread"
            )
        if newer is not None and outdated is None:
            raise WhysoError("a newer thread goes with the outdated one whose place it took")
        row = checked(Row("", question, "note", note or "", author or _user(), now()))
        if quote is not None:
            home, said = self._sentence(quote.strip(), row.question, thread)
            row = _about(home, row)._replace(
                kind="quote", post=said.post, fingerprint=fingerprint(said.text)
            )
        elif wrong is not None:
            row = _about(self._heading(wrong), row)._replace(kind="wrong")
        elif outdated is not None:
            row = self._outdated(row, self._heading(outdated), newer)
        elif not row.text:
            raise WhysoError("give the reason as a quote or a note, or a wrong or outdated thread")
        # The same words from the same person are one correction, which is made anew.
        row = row._replace(id="c" + digest(repr(row._replace(date="")))[:10])
        with self._store.db.transaction():
            self._rows.delete(row.id)
            self._rows.add(row)
            return self._named(row.id)

    def listed(self) -> list[Correction]:
        """The newest first."""
        return [self._rows.correction(row) for row in reversed(self._rows.rows())]

    def undo(self, id: str) -> Correction:
        """Deletes a correction, and gives it as it was."""
        correction = self._named(id.strip())
        self._rows.delete(correction.id)
        return correction

    def sentences(self, key: str) -> list[Quote]:
        """A thread's sentences, any of which may be marked as the reason."""
        return self._store.thread(self._store.find_one(well_formed(key))).sentences()

    def _named(self, id: str) -> Correction:
        for row in self._rows.named([well_formed(id)]):
            return self._rows.correction(row)
        raise StoreError(f"no correction has the id {id}; `whyso correct --list` lists them")

    def _heading(self, key: str) -> Thread:
        return self._store.heading(self._store.find_one(well_formed(key)))

    def _outdated(self, row: Row, old: Thread, newer: str | None) -> Row:
        row = _about(old, row)._replace(kind="outdated")
        if newer is None:
            return row
        if (new := self._heading(newer)).identity == old.identity:
            raise WhysoError(f"{newer} cannot have taken its own place")
        return row._replace(newer_tracker=new.tracker, newer=new.key)

    def _sentence(self, id: str, question: str, key: str | None) -> tuple[Thread, Quote]:
        """An id is a digest, so it is sought, first in threads with the question's words."""
        store, advice = self._store, "`whyso correct --sentences KEY` lists a thread's ids"
        if not _QUOTE_ID.fullmatch(id):
            raise WhysoError(f"{id!r:.40} is not a sentence's id, such as q1a2b3c4d5e6f; {advice}")
        if key:
            threads = store.find(well_formed(key))
        else:
            terms = keywords.query_terms(question)
            threads = [*keywords.best_threads(store.db, terms, _THREADS_TRIED_FIRST, None)]
            threads += store.ids()
        for thread in map(store.thread, dict.fromkeys(threads)):
            for quote in thread.sentences():
                if quote.id == id:
                    return thread, quote
        raise StoreError(f"no sentence in the store has the id {id}; {advice}")


def checked(row: Row) -> Row:
    """The row with what a person typed on one line each, if that is within its limits."""
    typed = {}
    for field, what, longest in (
        ("question", "question", LONGEST_QUESTION),
        ("text", "note", LONGEST_NOTE),
        ("author", "author's name", LONGEST_NAME),
    ):
        if len(getattr(row, field)) > longest:
            raise WhysoError(f"the {what} has over {longest:,} characters; shorten it")
        typed[field] = " ".join(well_formed(getattr(row, field)).split())
    if not words(typed["question"]):
        raise WhysoError("give the question whose answer is to be corrected")
    return row._replace(
        question=typed["question"], text=typed["text"], author=typed["author"] or UNKNOWN_AUTHOR
    )


def _about(thread: Thread, row: Row) -> Row:
    return row._replace(tracker=thread.tracker, thread=thread.key)


def _user() -> str:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return UNKNOWN_AUTHOR

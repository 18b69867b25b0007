"""Takes people's corrections, checks them against the store, and lists and undoes them."""

import getpass
import re
from contextlib import suppress
from pathlib import Path

from whyso.errors import StoreError, WhysoError
from whyso.lazy import LOADING
from whyso.progress import Reporter
from whyso.records import UNKNOWN_AUTHOR, Added, Correction, Quote, Thread
from whyso.retrieval import keywords
from whyso.retrieval.git import GitFolder
from whyso.retrieval.store import Store
from whyso.retrieval.store.corrections import Row, checked, fingerprint
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.sources import now
from whyso.settings import LONGEST_QUESTION, expand_home
from whyso.text.words import well_formed

_QUOTE_ID = re.compile(r"q[0-9a-f]{12}")
_THREADS_TRIED_FIRST = 200


class Corrections:
    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._rows, self._reporter = store, store.corrections, reporter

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
        row = Row("", question, "note", note or "", author or _user(), now())
        if quote is not None:
            home, said = self._sentence(quote.strip(), question[:LONGEST_QUESTION], thread)
            row = _about(home, row)._replace(
                kind="quote", post=said.post, fingerprint=fingerprint(said.text)
            )
        elif wrong is not None:
            row = _about(self._heading(wrong), row)._replace(kind="wrong")
        elif outdated is not None:
            row = self._outdated(row, self._heading(outdated), newer)
        row = checked(row)
        # The same words from the same person are one correction, which is made anew.
        row = row._replace(id="c" + digest(repr(row._replace(date="")))[:10])
        with self._store.db.transaction():
            self._rows.put(row)
            return self._named(row.id)

    def listed(self) -> list[Correction]:
        """The newest first."""
        return [self._rows.correction(row) for row in reversed(self._rows.rows())]

    def undo(self, id: str) -> Correction:
        """Deletes a correction, and gives it as it was. Its note leaves saved answers too."""
        correction = self._named(id.strip())
        self._store.db.require_writable()
        with self._store.db.transaction():
            self._rows.delete(correction.id)
            if correction.text:
                self._store.conversations.forget_note(correction.id)
        return correction

    def export(self, file: str | Path) -> int:
        """Writes them all over the file's own, and says how many there are."""
        with LOADING:
            from whyso.retrieval.correction_files import write_corrections

        written, dropped = write_corrections(self._store, expand_home(file))
        if dropped:
            self._reporter.say(
                f"{dropped:,} of the corrections that {file} held are not in this store, so they "
                "have left the file. To keep other people's, `whyso add` it before you export."
            )
        return written

    def read(self, file: str | Path) -> Added | None:
        """Takes in a file that `export` wrote. None if it is anything else."""
        with LOADING:
            from whyso.retrieval.correction_files import holds_corrections, read_corrections

        path = expand_home(file)
        return read_corrections(self._store, path) if holds_corrections(path) else None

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
            terms = keywords.query_terms(well_formed(question))
            threads = [*keywords.best_threads(store.db, terms, _THREADS_TRIED_FIRST, None)]
            threads += store.ids()
        for thread in map(store.thread, dict.fromkeys(threads)):
            for quote in thread.sentences():
                if quote.id == id:
                    return thread, quote
        raise StoreError(f"no sentence in the store has the id {id}; {advice}")


def _about(thread: Thread, row: Row) -> Row:
    return row._replace(tracker=thread.tracker, thread=thread.key)


def _user() -> str:
    with suppress(WhysoError):
        if name := GitFolder(Path()).run("config", "user.name", may_find_nothing=True).strip():
            return name
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return UNKNOWN_AUTHOR

"""A store's rules: finds their sentences once, and groups those whenever rules are asked for."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from whyso.agents.rules.bearing import rules_bearing_on
from whyso.agents.rules.card import read_card, version_of
from whyso.agents.rules.grouping import Found, Grouping, Statement, is_exception
from whyso.agents.rules.spotter import Spotter
from whyso.errors import DamagedStore, ModelError, StoreError
from whyso.models.encoders import Embedder, Vectors
from whyso.progress import Reporter
from whyso.records import UNKNOWN_AUTHOR, Notice, Precedents, Rule, Span, Thread
from whyso.retrieval import lineage
from whyso.retrieval.search import Search
from whyso.retrieval.store import statements as rows
from whyso.retrieval.store.maintainers import project_of
from whyso.text.words import without_urls

_THREADS_A_COMMIT = 200
_LEAST_CHANCE = 0.08  # of a sentence that is kept
_MOST_STATEMENTS = 4000  # the likeliest are grouped, so that a large store answers as quickly
_REGULARS, _THREADS_OF_A_REGULAR = 12, 5
_SAID_BY_MAINTAINERS = 0.25  # at least, of the statements; where all are known, it is about 0.75


class _Batch(NamedTuple):
    done: int  # how many threads, with these
    threads: dict[int, Thread]
    sentences: list[tuple[int, int, Span]]  # a thread's id, a post's position, and a span of it


LikelyRules = list[tuple[int, float, Vectors]]  # a sentence's index, its chance and its vector
FindAll = Callable[[Iterable[tuple[_Batch, list[str]]]], Iterator[tuple[_Batch, LikelyRules]]]


class Rulebook:
    def __init__(self, search: Search, cache: Path, reporter: Reporter) -> None:
        self._store, self._embedder, self._reporter = search.store, search.embedder, reporter
        self._spotter = Spotter(cache, reporter, device=search.embedder.device)
        self._compared: tuple[object, list[Grouping]] = (None, [])

    def catch_up(
        self, elsewhere: FindAll | None = None, *, briefly: bool = False
    ) -> tuple[Notice, ...]:
        """Looks through the threads that are new or have changed. A warning says if it does not.

        `briefly` is for a question, which should not wait for a whole tracker.
        """
        db = self._store.db
        waiting = rows.unsifted(db, version_of())
        if db.is_read_only():
            cause = "the store is read-only"
        elif briefly and len(waiting) > _THREADS_A_COMMIT:
            cause = "there are too many to do it now"
        else:
            try:
                self._sift(waiting, elsewhere or self._find_here)
                return ()
            except (ModelError, StoreError) as error:
                cause = str(error)
        if not rows.unsifted(db):  # What older weights found will do.
            return ()
        text = f"Some threads were not searched for rules ({cause}); `whyso sync` does that."
        return (Notice(code="rules_incomplete", text=text),)

    def rules(self, search: Search) -> list[Rule]:
        """Those of the threads that the search covers. The surest come first."""
        found = sorted(self._found(search), key=lambda each: -each.strength)
        return [each.rule for each in found]

    def bearing_on(
        self, search: Search, idea: str, refused: Collection[int] = ()
    ) -> tuple[Rule, ...]:
        """The rules about an idea's matter. `refused` are threads in which it was turned down."""
        return rules_bearing_on(search, self._found(search), idea, refused)

    def raised_in(self, search: Search, found: Precedents) -> Precedents:
        """The precedents, with the rules that bear on their idea."""
        warnings = (*found.warnings, *self.catch_up(briefly=True))
        turned_away = (each.thread for each in found.attempts if each.fate in ("refused", "moved"))
        refused = [lineage.id_of(self._store, thread) for thread in turned_away]
        rules = self.bearing_on(search, found.idea, refused)
        return found.model_copy(update={"rules": rules, "warnings": warnings})

    def _found(self, search: Search) -> list[Found]:
        db = self._store.db
        with db.transaction(writes=False), db.decoding("a sentence that states a rule"):
            stamp, groupings = self._compared
            if stamp != (now := rows.stamp(db)):
                groupings = list(self._groupings())
                self._compared = now, groupings
        return [each for grouping in groupings for each in grouping.rules(search.covers)]

    def _groupings(self) -> Iterator[Grouping]:
        """One for each project, since two projects that say the same make no rule of either."""
        projects = defaultdict(list)
        for kept in rows.kept_statements(self._store.db, _MOST_STATEMENTS):
            thread = kept.thread
            names_no_project = thread.kind in ("mail", "chat")
            projects[thread.source if names_no_project else project_of(thread)].append(kept)
        for own in projects.values():
            if statements := self._by_maintainers(own):
                yield Grouping(statements, read_card().same)

    def _by_maintainers(self, kept: Sequence[rows.Kept]) -> list[Statement]:
        """Where the record names few maintainers or none, the regulars stand in.

        So it is in mail, and in an older store of which only the newest threads have been synced.
        """
        statements = [
            Statement(id, thread.quote(thread.posts[0], span), at == 0, chance, vector, passage)
            for id, thread, (at, span, chance, vector), passage in kept
        ]
        marked = [each for each in statements if each.quote.maintainer]
        is_known = all(each.thread.posts[0].association for each in kept)
        if is_known or len(marked) >= _SAID_BY_MAINTAINERS * len(statements):
            return marked
        regulars = set[str]()
        for source in {each.thread.source for each in kept}:
            regulars |= rows.regulars(self._store.db, source, _REGULARS, _THREADS_OF_A_REGULAR)
        regulars.discard(UNKNOWN_AUTHOR)
        return [s for s in statements if s.quote.maintainer or s.quote.author in regulars]

    def _sift(self, ids: Sequence[int], find: FindAll) -> None:
        if ids:
            self._reporter.step("Looking for rules", 0, len(ids))
        for (done, threads, sentences), likely in find(self._batches(ids)):
            found = defaultdict(list)
            for at, chance, vector in likely:
                id, position, span = sentences[at]
                found[id].append(rows.Place(position, span, chance, vector))
            with self._store.db.transaction():
                for id, thread in threads.items():
                    rows.keep_statements(self._store.db, id, thread, version_of(), found[id])
            self._reporter.step("Looking for rules", done, len(ids))

    def _batches(self, ids: Sequence[int]) -> Iterator[tuple[_Batch, list[str]]]:
        """Anybody's sentences are kept, since a later thread may show that they maintain."""
        for start in range(0, len(ids), _THREADS_A_COMMIT):
            threads, some = {}, ids[start : start + _THREADS_A_COMMIT]
            with self._store.db.transaction(writes=False):
                for id in filter(self._store.has, some):
                    with suppress(DamagedStore):  # It says so when it is asked for.
                        threads[id] = self._store.thread(id)
            sentences = [
                (id, position, span)
                for id, thread in threads.items()
                if thread.kind != "record" and not thread.in_repository
                for position, post in enumerate(thread.posts)
                if not post.bot
                for span in post.sentences
            ]
            texts = [threads[id].posts[at].text[slice(*span)] for id, at, span in sentences]
            yield _Batch(start + len(some), threads, sentences), texts

    def _find_here(
        self, batches: Iterable[tuple[_Batch, list[str]]]
    ) -> Iterator[tuple[_Batch, LikelyRules]]:
        for batch, texts in batches:
            yield batch, likely_rules(self._spotter, self._embedder, texts)


def likely_rules(spotter: Spotter, embedder: Embedder, sentences: Sequence[str]) -> LikelyRules:
    likely = [
        (at, chance)
        for at, chance in enumerate(spotter.chances(sentences))
        if chance >= _LEAST_CHANCE or is_exception(sentences[at])
    ]
    if not likely:
        return []
    vectors = embedder.embed([without_urls(sentences[at]) for at, _ in likely])
    return [(*each, vector) for each, vector in zip(likely, vectors, strict=True)]

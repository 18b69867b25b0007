"""The tools with which a capable model looks through the record: whyso's own, or a coding agent.

They only read the store. None fetches a link or keeps anything, whatever a thread tells a model.
Each gives text, in which the sentences have numbers.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from whyso.agents.mining import Mining
from whyso.errors import StoreError
from whyso.reader.numbering import Numbering, heading_of, numbered, one_line
from whyso.records import Quote, Thread, alias_of
from whyso.retrieval import keywords, lineage
from whyso.retrieval.landings import landing_of
from whyso.retrieval.search import Search
from whyso.text.words import well_formed, words

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

_THREADS_FOUND, _PASSAGES_EACH = 8, 2
_PAGE = 10_000  # characters
_LONGEST_QUERY = 1000
_MOST_OPTIONS, _ARGUMENTS_EACH = 12, 3
_MOST_POSTS_MINED = 250
_COMMIT = re.compile(r"(?:^|/commits?/)([0-9a-f]{7,40})$")


class RecordTools:
    """Without a `numbering`, each thread's sentences are numbered from 1, and nothing is kept."""

    def __init__(self, search: Search, mining: Mining, numbering: Numbering | None = None) -> None:
        self._search, self._store, self._mining = search, search.store, mining
        self._numbering = numbering

    def for_langchain(self) -> list["BaseTool"]:
        from langchain_core.tools import StructuredTool

        own = (self.search, self.read_thread, self.follow_link, self.find_later, self.mine_thread)
        return [StructuredTool.from_function(method) for method in own]

    def search(self, query: str) -> str:
        """Find the passages that best match a few words or a question, the best thread first."""
        return self._passages(query) or "Nothing more matches."

    def read_thread(self, key: str, page: int = 1) -> str:
        """Read a thread from its start, a page at a time. The key is the one in its heading."""
        thread = self._store.thread(self._store.find_one(key))
        pages = _pages(thread)
        if not 1 <= page <= len(pages):
            raise StoreError(f"{key} has pages 1 to {len(pages)}")
        return f"{self._numbered(thread, pages[page - 1])}\nPage {page} of {len(pages)}."

    def follow_link(self, link: str) -> str:
        """Open the ticket or pull request that a key, #number or URL names, and list its links.

        For a commit's hash, find the threads that mention it.
        """
        link = link.strip()
        if not self._store.find(link) and (commit := _COMMIT.search(link)):
            threads = keywords.threads_with_prefix(self._store.db, commit[1][:7])
            found = self._passages(commit[1], threads) if threads else ""
            return found or "No stored thread mentions that commit."
        id = self._store.find_one(link)
        linked = lineage.neighbours(self._store, id, with_repository=True)[:_THREADS_FOUND]
        headings = [heading_of(self._store.heading(id)) for id in linked]
        return "\n".join([self.read_thread(link), *["Linked threads:"] * bool(linked), *headings])

    def find_later(self, key: str) -> str:
        """Find newer threads that may have changed or reversed what this one decided."""
        id = self._store.find_one(key)
        thread = self._store.thread(id)
        kin = {*lineage.neighbours(self._store, id), *landing_of(self._store, id).reverts}
        kin |= lineage.sharing_rare_names(self._store, id, thread)
        kin |= {hit.thread for hit in self._search.shortlist(thread.title)[:_THREADS_FOUND]}
        later = [own for own in kin if lineage.is_later(self._store.heading(own), thread)]
        found = self._passages(f"revert replace remove {thread.title}", later) if later else ""
        return found or "No newer thread on this matter was found."

    def mine_thread(self, key: str) -> str:
        """List a long thread's options and their arguments, by the miner's DSEA and DSPA.

        The miner is a small model, and often ties an argument to the wrong option.
        """
        thread = self._mining.as_known(self._store.find_one(key))
        if not thread.mined and len(thread.posts) > _MOST_POSTS_MINED:
            return "That thread is too long to mine now. Search, or read it in pages."
        thread = thread if thread.mined else thread.with_rationale(self._mining.mine(thread))
        options = sorted(thread.solutions, key=lambda own: -len(own.arguments))[:_MOST_OPTIONS]
        groups = [[*own.quotes[:1], *own.argued()[:_ARGUMENTS_EACH]] for own in options]
        text = self._numbered(thread, {quote.id for group in groups for quote in group})
        number = self._numberer(thread)
        lines = [
            f"Option [{number(option)}], argued in {[number(quote) for quote in argued]}"
            for option, *argued in groups
        ]
        return "\n".join([text, *lines]) if groups else "No options were found in it."

    def cite(self, key: str, numbers: Sequence[int]) -> tuple[Thread, list[Quote]]:
        """The sentences that have these numbers within a thread."""
        thread = self._store.thread(self._store.find_one(key))
        sentences = thread.sentences()
        if unknown := [number for number in numbers if not 1 <= number <= len(sentences)]:
            raise StoreError(
                f"{alias_of(thread.key)} has no sentence {unknown[0]}; it has {len(sentences)}"
            )
        return thread, [sentences[number - 1] for number in dict.fromkeys(numbers)]

    def _passages(self, query: str, within: Collection[int] = ()) -> str:
        """Passages that the model has been shown already are passed over."""
        query = well_formed(query[:_LONGEST_QUERY])
        hits = self._search.shortlist(query, within) if words(query) else []
        hits = [hit for hit in hits if not within or hit.thread in within][:_THREADS_FOUND]
        if words(query) and not within:
            committed = self._search.look_up(query, in_repository=True)
            hits += self._search.hits(committed)[: _THREADS_FOUND // 2]
        found = []
        for hit in hits:
            thread = self._store.thread(hit.thread)
            nearest = list(hit.passages)[: 2 * _PASSAGES_EACH]
            passages = keywords.read_passages(self._store.db, nearest).values()
            each = (passage.quotes(thread) for _, passage in passages)
            new = [
                own for own in each if not (self._numbering and all(map(self._numbering.has, own)))
            ]
            if ids := {quote.id for own in new[:_PASSAGES_EACH] for quote in own}:
                found.append(self._numbered(thread, ids))
        return "\n\n".join(found)

    def _numbered(self, thread: Thread, ids: Collection[str]) -> str:
        return numbered(thread, ids, self._numberer(thread))

    def _numberer(self, thread: Thread) -> Callable[[Quote], int]:
        if self._numbering:
            return partial(self._numbering.number, thread)
        places = {quote.id: place for place, quote in enumerate(thread.sentences(), 1)}
        return lambda quote: places[quote.id]


def _pages(thread: Thread) -> list[set[str]]:
    pages: list[set[str]] = [set()]
    size = 0
    for quote in thread.sentences():
        if size >= _PAGE:
            pages.append(set())
            size = 0
        pages[-1].add(quote.id)
        size += len(one_line(quote.text)) + len(quote.author)
    return pages

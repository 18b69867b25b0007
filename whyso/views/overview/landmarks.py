"""Chooses the decisions that matter most by the record alone, and then reads only those."""

import re
from collections.abc import Iterator
from itertools import islice
from math import log1p
from typing import TYPE_CHECKING

from whyso.agents.endings import went_on_elsewhere
from whyso.agents.fates import fate_of
from whyso.agents.reversals import reversals_of
from whyso.progress import Reporter
from whyso.records import Landmark, MainDecision, Thread
from whyso.retrieval import lineage
from whyso.views.main_decision.decider import Decider
from whyso.views.overview.citations import citations_in

if TYPE_CHECKING:
    from whyso.retrieval.search import Search

# For each landmark that is asked for, so many threads are mined, and so many looked at.
_MINED, _LOOKED_AT = 3, 8
_REVERT = re.compile(r'revert\W{1,3}"(.+)"', re.IGNORECASE)

_VOICES = """
SELECT thread, count(DISTINCT fields ->> 'author'), max(fields ->> 'date')
FROM posts WHERE NOT bot GROUP BY thread
"""


class Landmarks:
    def __init__(self, search: "Search", decider: Decider, since: str | None) -> None:
        self._search, self._store, self._decider, self._since = search, search.store, decider, since
        db = self._store.db
        with db.transaction(writes=False):
            self._cited = citations_in(self._store)
            voices = {id: (count, last) for id, count, last in db.rows(_VOICES)}
            headings = {id: self._store.heading(id) for id in voices if search.covers(id)}
        weights = {
            id: 2 * log1p(self._cited[id]) + log1p(voices[id][0]) - thread.bug
            for id, thread in headings.items()
            # Where a thread has no ending, as in mail, its last post stands for that.
            if _may_be_settled(thread) and (thread.closed or voices[id][1] or "") >= (since or "")
        }
        self.settled = {id: headings[id] for id in sorted(weights, key=lambda id: -weights[id])}

    def read(self, limit: int, reporter: Reporter) -> list[Landmark]:
        """At most `limit`, the weightiest first. A digest gives up to half to what was undone."""
        task, found, mined = "Reading decisions", list[Landmark](), 0
        reporter.step(task, 0, limit)
        undone = list(islice(self._undone(limit * _LOOKED_AT), (limit + 1) // 2))
        for id in dict.fromkeys([*undone, *islice(self.settled, limit * _LOOKED_AT)]):
            if len(found) == limit or mined == limit * _MINED:
                break
            fate = fate_of(self._store, id).fate
            heading = self._store.heading(id)
            # A pull request that was closed, and nobody knows why, has settled nothing.
            may_decide = fate in ("open", "closed") and heading.kind != "pull"
            if not (id in undone or fate in ("done", "refused") or may_decide):
                continue
            thread, mined = self._decider.as_it_stands(id), mined + 1
            if id in undone or self._tells_enough(thread):
                found.append(Landmark(thread=thread, cited=self._cited[id]))
                reporter.step(task, len(found), limit)
        reporter.step(task, limit, limit)
        return found

    def _tells_enough(self, thread: Thread) -> bool:
        """A newcomer needs the reason. For a digest, it is news that the thing was decided."""
        decision = thread.decision or MainDecision()
        is_quoted_news = self._since and thread.fate_quote
        if thread.fate == "refused" and (is_quoted_news or not thread.fate_inferred):
            return True
        is_decided = decision.is_stated and decision.outcome != "open"
        return is_decided and bool(self._since or decision.reasons or decision.reversals)

    def _undone(self, most_tried: int) -> Iterator[int]:
        """The threads, however old, whose decision has been undone since the date."""
        if not self._since:
            return
        went_in = {id: thread for id, thread in self.settled.items() if thread.ending == "done"}
        surest_first = sorted(went_in, key=lambda id: "revert" not in went_in[id].title.lower())
        earlier = (other for id in surest_first for other in self._undoable_by(id, went_in[id]))
        tried = set[int]()
        for id in earlier:
            if len(tried) == most_tried:
                return
            if id not in tried and self._search.covers(id):
                tried.add(id)
                dates = (lineage.date_of(each.thread) for each in reversals_of(self._search, id))
                if any(date >= self._since for date in dates):
                    yield id

    def _undoable_by(self, id: int, thread: Thread) -> Iterator[int]:
        if reverted := _REVERT.match(thread.title):
            sql = "SELECT id FROM threads WHERE fields ->> 'title' = ? AND tracker = ?"
            yield from self._store.db.column(sql, [reverted[1], thread.tracker])
        fixed = lineage.linked(self._store, id, "fixes")
        superseded = lineage.linked(self._store, id, "continued_in", incoming=True)
        for other in (*superseded, *lineage.linked(self._store, id)):
            if other not in fixed and self._store.heading(other).ending == "done":
                yield other


def _may_be_settled(thread: Thread) -> bool:
    may_have_ended = thread.ending != "open" or thread.is_open_ended
    return may_have_ended and not (thread.in_repository or went_on_elsewhere(thread))

"""Lists the earlier requests and attempts for an idea, each with its fate."""

from whyso.agents.fates import fate_of
from whyso.agents.precedents.idea import Idea, idea_in, idea_of, thread_name_in
from whyso.records import Attempt, Precedents
from whyso.retrieval.gaps import gaps
from whyso.retrieval.scope import Scope
from whyso.retrieval.search import Search

MOST_ATTEMPTS = 5


def precedents_of(search: Search, text: str) -> Precedents:
    """`text` is a sentence, a draft, or the name of a stored thread."""
    store = search.store
    if name := thread_name_in(store, text):
        id = store.find_one(name)
        idea, search = idea_of(store.thread(id)), search.narrowed(_earlier_than(search, id))
    else:
        idea = idea_in(text)
    return Precedents(
        idea=idea.title if name else text,
        attempts=tuple(_attempt(search, id) for id in _same_idea(search, idea)),
        searched=search.searched(),
        warnings=gaps(search),
    )


def _same_idea(search: Search, idea: Idea) -> list[int]:
    hits = search.shortlist(" ".join([idea.title, *idea.description[:2]]))
    near = [hit for hit in hits if hit.features["cosine"] > 0.45][:MOST_ATTEMPTS]
    return [hit.thread for hit in near]


def _attempt(search: Search, id: int) -> Attempt:
    fate, quote = fate_of(search, id)
    return Attempt(thread=search.store.thread(id), fate=fate, quote=quote)


def _earlier_than(search: Search, id: int) -> Scope:
    """The threads of the search, less this one and those that are known to be newer."""
    opened, scope = search.store.heading(id).created, search.scope
    rows = search.store.db.rows(
        "SELECT id, newest FROM threads"
        " WHERE id != ?1 AND NOT coalesce(fields ->> 'created' > ?2, 0)",
        [id, opened],
    )
    newest = {other: date for other, date in rows if not scope or other in scope.threads}
    searched = search.searched()
    narrowed = {
        "threads": len(newest),
        "newest": max(filter(None, newest.values()), default=None),
        "before": min(filter(None, [searched.before, opened]), default=None),
    }
    return Scope(frozenset(newest), searched.model_copy(update=narrowed))

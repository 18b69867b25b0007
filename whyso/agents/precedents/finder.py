"""Lists the earlier requests and attempts for an idea, each with its fate."""

from whyso.agents.precedents.idea import idea_in, idea_of, thread_name_in
from whyso.agents.precedents.ranker import MOST_ATTEMPTS, described, read_ranker
from whyso.agents.precedents.shortlist import twins_of
from whyso.agents.reversals import reversals_of
from whyso.agents.standing import with_standing
from whyso.errors import StoreError
from whyso.records import Attempt, Precedents
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.retrieval.scope import Scope
from whyso.retrieval.search import Search
from whyso.retrieval.store.threads import IN_REPOSITORY

_MOST_NEAREST = 3


def precedents_of(search: Search, text: str) -> Precedents:
    """`text` is a sentence, a draft, or the name of a stored thread."""
    store = search.store
    name = thread_name_in(store, text)
    own = store.find_one(name) if name else None
    idea = idea_of(store.thread(own)) if own else idea_in(text)
    # The links of a thread that the user has left out of the search are left out with it.
    named = twins_of(store, own) if own and search.covers(own) else []
    search = search.narrowed(_earlier_discussions(search, own))
    ranker = read_ranker()
    chances = ranker.chances(described(search, idea))
    ids = dict.fromkeys([*filter(search.covers, named), *ranker.same_idea(chances)])
    if not ids and search.index.is_partial():
        raise StoreError(
            "some threads are not yet embedded, so whyso cannot tell that this idea is new; "
            "`whyso sync` embeds them"
        )
    nearest = [] if ids else list(chances)[:_MOST_NEAREST]
    return Precedents(
        idea=idea.title if own else text,
        attempts=tuple(_attempt(search, id) for id in list(ids)[:MOST_ATTEMPTS]),
        nearest=tuple(with_standing(store, id) for id in nearest),
        searched=search.searched(),
        warnings=(*gaps(search), *missing_comments(store)),
    )


def _attempt(search: Search, id: int) -> Attempt:
    thread = with_standing(search.store, id)
    assert thread.fate
    reversals = tuple(reversals_of(search, id)) if thread.fate == "done" else ()
    return Attempt(thread=thread, fate=thread.fate, quote=thread.fate_quote, reversals=reversals)


def _earlier_discussions(search: Search, own: int | None) -> Scope | None:
    """The threads of the search, less commits and the like, and `own` and what is newer than it."""
    searched = search.searched()
    if searched.threads == searched.in_repository > 0:
        raise StoreError(
            "there are only commits, comments and documents to search, and no requests; add the "
            "project's tracker: whyso add URL"
        )
    if not (own or searched.in_repository):
        return search.scope
    opened = search.store.heading(own).created if own else None
    rows = search.store.db.rows(
        f"SELECT id, newest FROM threads WHERE NOT {IN_REPOSITORY} AND id IS NOT ?"
        " AND NOT coalesce(fields ->> 'created' > ?, 0)",
        [own, opened],
    )
    newest = {id: date for id, date in rows if search.covers(id)}
    narrowed = {
        "threads": len(newest),
        "in_repository": 0,
        "newest": max(filter(None, newest.values()), default=None),
        "before": min(filter(None, [searched.before, opened]), default=None),
    }
    return Scope(frozenset(newest), searched.model_copy(update=narrowed))

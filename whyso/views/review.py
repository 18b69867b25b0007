"""What a pull request's reviewers should know: the design concerns, and the matter's past."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from whyso.lazy import LOADING
from whyso.records import (
    UNKNOWN_AUTHOR,
    Participant,
    Point,
    Post,
    Quote,
    Rationale,
    Reversal,
    Review,
    Solution,
    Thread,
)
from whyso.retrieval import lineage
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.retrieval.scope import Scope, scope_of
from whyso.retrieval.store import Store
from whyso.retrieval.store.maintainers import unnumbered
from whyso.text.words import without_urls
from whyso.views.main_decision.decider import Decider

if TYPE_CHECKING:
    from whyso.agents.rules.rulebook import Rulebook
    from whyso.retrieval.search import Search

_MOST_EARLIER = 4
_MOST_PEOPLE = 5
_CANDIDATES = 30
_SAME_MATTER = 0.6
_SAME_MATTER_IF_LINKED = 0.35
_QUOTED_CHARACTERS = 40
_LIKELY = 0.5
_ARGUED = 0.5  # the least sum of a post's chances of being arguments


def review_of(search: "Search", decider: Decider, rulebook: "Rulebook", id: int) -> Review:
    """The comment is to be posted, so it quotes no other project: that one may be private."""
    thread = decider.decision_of(id)
    search = search.narrowed(_project_scope(search.store, thread))
    earlier = {other: decider.decision_of(other) for other in _earlier(search, id, thread)}
    decided = {id: thread} | earlier
    reversals = {own.key: _reversals(search, other) for other, own in decided.items()}
    unread = rulebook.catch_up(briefly=True)
    return Review(
        thread=thread,
        points=tuple(concerns_in(thread, decider.mining.mined(id).rationale)),
        earlier=tuple(sorted(earlier.values(), key=lineage.date_of)),
        reversals={key: own for key, own in reversals.items() if own},
        rules=rulebook.bearing_on(search, _subject(thread)),
        people=tuple(_people(list(earlier.values()), without=thread.posts[0].author)),
        searched=search.searched(),
        warnings=(*unread, *gaps(search), *missing_comments(search.store)),
    )


def concerns_in(thread: Thread, rationale: Rationale) -> list[Point]:
    """What reviewers proposed or objected to in the design. The unanswered come first.

    A nit asks for a change and leaves it at that, where a concern about the design is argued.
    """
    weights = {post.id: _argued(thread, post, rationale) for post in thread.posts}
    concerns: dict[str, Point] = {}
    for point in (point for s in thread.solutions for point in _points(thread, s)):
        quote = point.quote
        solution, argument, _ = rationale.roles.get(quote.id, (0, 0, 0))
        is_sure = (solution if point.kind == "proposal" else argument) >= _LIKELY
        if is_sure and weights[quote.post] >= _ARGUED and not _is_openers(thread, quote):
            concerns.setdefault(quote.id, point)
    return sorted(concerns.values(), key=lambda p: (not p.unanswered, -weights[p.quote.post]))


def _argued(thread: Thread, post: Post, rationale: Rationale) -> float:
    """How many of a post's sentences are arguments, by the miner's chances."""
    ids = (thread.quote(post, span).id for span in post.sentences)
    return sum(rationale.roles[id][1] for id in ids if id in rationale.roles)


def _is_openers(thread: Thread, quote: Quote) -> bool:
    return quote.post == thread.opening_id or quote.author == thread.posts[0].author


def _points(thread: Thread, solution: Solution) -> Iterator[Point]:
    """The proposal, then the first objection of each post that has one."""
    objections = {quote.post: quote for quote in reversed(solution.argued("con"))}
    objections.pop(solution.quotes[0].post, None)
    raised = [solution.quotes[0], *sorted(objections.values(), key=lambda quote: quote.date or "")]
    for quote in raised:
        proposal = quote is raised[0]
        yield Point(
            kind="proposal" if proposal else "objection",
            solution=solution.id,
            quote=quote,
            unanswered=not (proposal and solution.outcome != "open")
            and _is_unanswered(thread, solution, quote),
        )


def _is_unanswered(thread: Thread, solution: Solution, quote: Quote) -> bool:
    opener = thread.posts[0].author
    place = next(i for i, post in enumerate(thread.posts) if post.id == quote.post)
    raised = thread.posts[place]
    later = [p for p in thread.posts[place + 1 :] if not p.bot and p.author != quote.author]
    takes_it_up = {q.post for q in (*solution.quotes, *solution.argued(), *solution.outcome_quotes)}
    if any(post.id in takes_it_up or _replies(post, raised, quote) for post in later):
        return False
    following = next((post for post in later if not post.path), None)
    return bool(raised.path) or following is None or following.author != opener


def _replies(post: Post, raised: Post, quote: Quote) -> bool:
    if post.reply_to and post.reply_to == (raised.reply_to or raised.id):
        return True
    if any(quote.text[:_QUOTED_CHARACTERS] in post.text[slice(*span)] for span in post.quoted):
        return True
    named = re.search(rf"[@~]{re.escape(raised.author)}(?![\w-])", post.raw, re.IGNORECASE)
    return bool(named) and not raised.path


def _subject(thread: Thread) -> str:
    opening = thread.problem or thread.sentences()
    return without_urls(" ".join([thread.title, *(quote.text for quote in opening[:2])]))


def _project_scope(store: Store, thread: Thread) -> Scope:
    keys = store.db.rows("SELECT id, key FROM threads WHERE tracker = ?", [thread.tracker])
    own = {id for id, key in keys if unnumbered(key) == unnumbered(thread.key)}
    scope = scope_of(store, among=own)
    assert scope
    return replace(scope, coverage=scope.coverage.model_copy(update={"sources": (thread.source,)}))


def _reversals(search: "Search", id: int) -> tuple[Reversal, ...]:
    with LOADING:
        from whyso.agents.reversals import reversals_of

    return tuple(
        each
        for each in reversals_of(search, id)
        if each.thread.kind == "commit" or search.covers(lineage.id_of(search.store, each.thread))
    )


def _earlier(search: "Search", id: int, thread: Thread) -> list[int]:
    linked = list(filter(search.covers, lineage.neighbours(search.store, id)))
    scores = {}
    for place, hit in enumerate(search.shortlist(_subject(thread), including=linked)):
        least = _SAME_MATTER_IF_LINKED if hit.thread in linked else _SAME_MATTER
        if hit.features["cosine"] >= least and (place < _CANDIDATES or hit.thread in linked):
            other = search.store.heading(hit.thread)
            if (other.created or "") < (thread.created or ""):
                scores[hit.thread] = hit.features["cosine"] - least
    return sorted(scores, key=lambda other: -scores[other])[:_MOST_EARLIER]


def _people(threads: list[Thread], without: str) -> list[Participant]:
    argued = [a.quotes[0] for t in threads for s in t.solutions for a in s.arguments]
    # A remark on one line of a diff is a poor sample of someone's view, so it is quoted last.
    on_diff = {(t.key, post.id) for t in threads for post in t.posts if post.path}
    argued.sort(key=lambda quote: (quote.thread, quote.post) in on_diff)
    counts = Counter(q.author for q in argued if q.author not in (without, UNKNOWN_AUTHOR))
    return [
        Participant(name=name, arguments=count, quote=next(q for q in argued if q.author == name))
        for name, count in counts.most_common(_MOST_PEOPLE)
    ]

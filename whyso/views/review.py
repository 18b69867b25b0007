"""What a pull request's reviewers should know: its design points, and the matter's past."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from whyso.agents.mining import Mining
from whyso.records import (
    UNKNOWN_AUTHOR,
    Participant,
    Point,
    Post,
    Quote,
    Review,
    Solution,
    Thread,
)
from whyso.retrieval import lineage
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.text.words import without_urls

if TYPE_CHECKING:
    from whyso.retrieval.search import Search

_MOST_EARLIER = 4
_MOST_PEOPLE = 5
_CANDIDATES = 30
_SAME_MATTER = 0.6
_SAME_MATTER_IF_LINKED = 0.35
_QUOTED_CHARACTERS = 40


def review_of(search: "Search", mining: Mining, id: int) -> Review:
    thread = mining.mined(id).thread
    earlier = [mining.mined(other).thread for other in _earlier(search, id, thread)]
    return Review(
        thread=thread,
        points=tuple(point for s in thread.solutions for point in _points(thread, s)),
        earlier=tuple(sorted(earlier, key=lineage.date_of)),
        people=tuple(_people(earlier, without=thread.posts[0].author)),
        searched=search.store.coverage(),
        warnings=(*gaps(search), *missing_comments(search.store)),
    )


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
    """The opener's own points ask for no answer."""
    opener = thread.posts[0].author
    if quote.post == thread.opening_id or quote.author == opener:
        return False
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


def _earlier(search: "Search", id: int, thread: Thread) -> list[int]:
    opening = thread.problem or thread.sentences()
    subject = without_urls(" ".join([thread.title, *(quote.text for quote in opening[:2])]))
    linked = lineage.neighbours(search.store, id)
    scores = {}
    for place, hit in enumerate(search.shortlist(subject, including=linked)):
        least = _SAME_MATTER_IF_LINKED if hit.thread in linked else _SAME_MATTER
        if hit.features["cosine"] >= least and (place < _CANDIDATES or hit.thread in linked):
            other = search.store.heading(hit.thread)
            if (other.created or "") < (thread.created or "") and other.tracker == thread.tracker:
                scores[hit.thread] = hit.features["cosine"] - least
    return sorted(scores, key=lambda other: -scores[other])[:_MOST_EARLIER]


def _people(threads: list[Thread], without: str) -> list[Participant]:
    argued = [a.quotes[0] for t in threads for s in t.solutions for a in s.arguments]
    counts = Counter(q.author for q in argued if q.author not in (without, UNKNOWN_AUTHOR))
    return [
        Participant(name=name, arguments=count, quote=next(q for q in argued if q.author == name))
        for name, count in counts.most_common(_MOST_PEOPLE)
    ]

"""Who is likeliest to know a reason that is not on record: those who wrote nearest to it."""

from collections import defaultdict

from whyso.agents.extractor import Finding
from whyso.records import UNKNOWN_AUTHOR, Candidate, Person, Thread
from whyso.retrieval.sources.bots import has_bot_like_name

_MOST_PEOPLE, _THREADS = 3, 5
# A thread is on the question's matter if it is this near in meaning, and has this share of its
# words. A passage counts for as much as it is nearer than that.
_LEAST_COSINE, _LEAST_COVERAGE = 0.4, 0.5
_NOBODY = {"", UNKNOWN_AUTHOR, "ghost", "anonymous"}  # GitHub calls a deleted account ghost


def likeliest_to_know(finding: Finding) -> tuple[Person, ...]:
    """Nobody, if the question is about something that the project never touched."""
    nearest = [each for each in finding.candidates.values() if _is_on_the_matter(each)][:_THREADS]
    scores: dict[str, dict[int, float]] = defaultdict(dict)
    for place, candidate in enumerate(nearest):
        for passage in candidate.passages:
            post, worth = candidate.thread.posts[passage.post], passage.cosine - _LEAST_COSINE
            if post.bot or worth < 0 or post.author.lower() in _NOBODY:
                continue
            if not has_bot_like_name(post.author):
                # Many people only report or ask. Those who decide or commit know more.
                decides = candidate.thread.in_repository or candidate.thread.is_by_maintainer(post)
                own = scores[post.author]
                own[place] = max(own.get(place, 0), worth * (2 if decides else 1))

    def best_thread(name: str) -> Thread:
        return nearest[max(scores[name], key=scores[name].__getitem__)].thread

    names = sorted(scores, key=lambda name: -sum(scores[name].values()))[:_MOST_PEOPLE]
    return tuple(Person(name=name, thread=best_thread(name)) for name in names)


def _is_on_the_matter(candidate: Candidate) -> bool:
    features = candidate.features
    return features["cosine"] >= _LEAST_COSINE and features["coverage"] >= _LEAST_COVERAGE

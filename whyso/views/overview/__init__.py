"""One page for a newcomer, or a digest of what has happened since a date."""

from typing import TYPE_CHECKING

from whyso.errors import WhysoError
from whyso.progress import Reporter
from whyso.records import Overview
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.retrieval.scope import moment
from whyso.views.main_decision.decider import Decider
from whyso.views.overview.areas import areas_of
from whyso.views.overview.landmarks import Landmarks

if TYPE_CHECKING:
    from whyso.agents.rules.rulebook import Rulebook
    from whyso.retrieval.search import Search


def overview_of(
    search: "Search",
    decider: Decider,
    rulebook: "Rulebook",
    reporter: Reporter,
    since: str | None,
    limit: int,
    most_rules: int | None,
) -> Overview:
    """`since` goes by when a thing happened, and not by when its thread was opened."""
    if min(limit, most_rules or 0) < 0:
        raise WhysoError("the number of decisions or rules cannot be negative")
    since = moment(since, "since")
    unread = rulebook.catch_up()
    rules = [
        rule
        for rule in rulebook.rules(search)
        if any((quote.date or "") >= (since or "") for quote in (*rule.quotes, *rule.exceptions))
    ]
    shown = rules[:most_rules]
    landmarks = Landmarks(search, decider, since)
    return Overview(
        since=since,
        rules=tuple(shown),
        rules_left_out=len(rules) - len(shown),
        areas=tuple(areas_of(landmarks.read(limit, reporter), search.embedder)) if limit else None,
        settled=len(landmarks.settled),
        searched=search.searched(),
        warnings=(*unread, *gaps(search), *missing_comments(search.store)),
    )

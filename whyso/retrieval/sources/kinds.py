"""Every kind of source. To add one, write its module or folder here and give it a row below."""

import pkgutil
from functools import cache
from typing import Any, Literal, NamedTuple

from whyso.lazy import LOADING


class Kind(NamedTuple):
    """The classes that make up one kind of source, each as `module:Class` within this folder.

    They are named rather than imported so that a command which only follows a link does not wait
    for every parser and HTTP client to load.
    """

    files: str | None = None  # a forms.FileReader, which recognises and reads its files
    live: str | None = None  # a live.Place, which recognises its addresses and fetches from them
    links: str | None = None  # a links.Links, which recognises mentions of its threads
    search: str | None = None  # a searching.TrackerSearch, made from the Place and a Sync


# The first kind to recognise a file or an address gets it, so the least choosy come last.
KINDS = (
    Kind(files="mail.files:MailReader"),
    Kind(files="plain:PlainReader"),
    Kind(
        files="jira.files:JiraReader",
        live="jira.live:JiraPlace",
        links="jira.links:JiraLinks",
        search="jira.search:JiraSearch",
    ),
    Kind(
        files="gitlab.files:GitLabReader",
        live="gitlab.live:GitLabPlace",
        links="gitlab.links:GitLabLinks",
        search="gitlab.search:GitLabSearch",
    ),
    Kind(
        files="github.files:GitHubReader",
        live="github.live:GitHubPlace",
        links="github.links:GitHubLinks",
        search="github.search:GitHubSearch",
    ),
    Kind(
        files="discourse.files:DiscourseReader",
        live="discourse.live:DiscoursePlace",
        links="discourse.links:DiscourseLinks",
        search="discourse.search:DiscourseSearch",
    ),
    Kind(files="slack.files:SlackReader", links="slack.links:SlackLinks"),
    Kind(files="decision_records.files:DecisionRecordReader"),
    Kind(live="repository.place:RepositoryPlace"),
)


@cache
def classes(column: Literal["files", "live", "links"]) -> tuple[Any, ...]:
    """The classes that one column of the table names, in the table's order."""
    names = filter(None, (getattr(kind, column) for kind in KINDS))
    with LOADING:
        return tuple(pkgutil.resolve_name(f"{__package__}.{name}") for name in names)


def search_of(place: object) -> Any:
    """The class that asks the own search of a place's tracker, or None if it has none."""
    own = (kind.search for kind in KINDS if (kind.live or "").endswith(f":{type(place).__name__}"))
    with LOADING:
        return (name := next(own, None)) and pkgutil.resolve_name(f"{__package__}.{name}")

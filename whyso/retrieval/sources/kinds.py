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


# The first kind to recognise a file or an address gets it, so the least choosy come last.
KINDS = (
    Kind(files="mail.files:MailReader"),
    Kind(files="plain:PlainReader"),
    Kind(files="jira.files:JiraReader", live="jira.live:JiraPlace", links="jira.links:JiraLinks"),
    Kind(
        files="gitlab.files:GitLabReader",
        live="gitlab.live:GitLabPlace",
        links="gitlab.links:GitLabLinks",
    ),
    Kind(
        files="github.files:GitHubReader",
        live="github.live:GitHubPlace",
        links="github.links:GitHubLinks",
    ),
    Kind(
        files="discourse.files:DiscourseReader",
        live="discourse.live:DiscoursePlace",
        links="discourse.links:DiscourseLinks",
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

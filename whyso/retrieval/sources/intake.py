"""One reading of a source: what the user asked to keep, and what the source turned out to lack."""

from collections import Counter
from dataclasses import dataclass, field

from whyso.records import Notice

_LACKS = {
    "restricted": (
        "restricted_left_out",
        "restricted or internal comments were left out; `whyso add --restricted` keeps them",
    ),
    "some_comments": (
        "comments_missing",
        "threads have comments that are missing from this export; add the tracker's URL for all",
    ),
    "jira_comments": (
        "no_comments",
        "threads came with no comments, where most reasons are; export them with fields=*all",
    ),
    "csv_comments": (
        "no_comments",
        "threads came with no comments, where most reasons are; export 'CSV (all fields)' or XML",
    ),
    "gh_comments": (
        "no_comments",
        "threads came with no comments, where most reasons are; add `comments` to gh's --json",
    ),
    "gh_url": ("no_links", "threads came with no link or repository; add `url` to gh's --json"),
    "gh_body": ("no_description", "threads came with no description; add `body` to gh's --json"),
    "title": ("no_titles", "threads came with no title; export the Summary column too"),
}


@dataclass
class Intake:
    restricted: bool = False
    lacks: Counter[str] = field(default_factory=Counter)

    def keeps(self, *, restricted: bool) -> bool:
        self.note("restricted", restricted and not self.restricted)
        return self.restricted or not restricted

    def note(self, lack: str, is_so: bool) -> None:
        self.lacks[lack] += is_so

    def notices(self) -> list[Notice]:
        found = ((count, *_LACKS[lack]) for lack, count in self.lacks.items() if count)
        return [Notice(code=code, text=f"{count:,} {text}") for count, code, text in found]

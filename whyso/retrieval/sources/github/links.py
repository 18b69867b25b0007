"""How a GitHub thread is named: as `#12`, as `owner/repo#12`, or by the link to its page."""

import re

from whyso.retrieval.sources.links import Links, ThreadName

_URL = re.compile(r"https?://([^/]+)/([^/]+/[^/]+)/(?:issues|pull|discussions)/(\d+)\b")

_NUMBERED = re.compile(r"([^#!]*)[#!]\d*")


def project_of(key: str) -> str | None:
    """None unless the key is a project and a number, as `owner/repo#12` and `group/app!12` are."""
    found = _NUMBERED.fullmatch(key)
    return found[1] if found else None


class GitHubLinks(Links):
    mention = re.compile(
        r"https?://[^/\s]+/(?P<repo>[\w.-]+/[\w.-]+)/(?:issues|pull|discussions)/(?P<linked>\d+)"
        r"|(?<![\w&/.-])(?P<named>[\w.-]+/[\w.-]+)?#(?P<number>\d+)\b"
    )

    def thread_at(self, url: str) -> ThreadName | None:
        found = _URL.match(url)
        if not found:
            return None
        return ThreadName(found[1].removeprefix("www."), f"{found[2]}#{found[3]}")

    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        if (own_repo := project_of(own_key)) is None:
            return None
        repo = mention["repo"] or mention["named"] or own_repo
        return f"{repo}#{mention['linked'] or mention['number']}"

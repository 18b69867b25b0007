"""How a GitHub thread is named: as `#12`, as `owner/repo#12`, or by the link to its page."""

import re

from whyso.retrieval.sources.links import Links, ThreadName

_URL = re.compile(r"https?://([^/]+)/([^/]+/[^/]+)/(?:issues|pull|discussions)/(\d+)\b")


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
        own_repo, is_numbered, _ = own_key.rpartition("#")
        repo = mention["repo"] or mention["named"] or own_repo
        return f"{repo}#{mention['linked'] or mention['number']}" if is_numbered else None

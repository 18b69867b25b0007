"""How a GitLab thread is named: an issue as `group/app#12`, a merge request as `group/app!12`."""

import re

from whyso.retrieval.sources.github.links import project_of
from whyso.retrieval.sources.links import Links, ThreadName

# Groups nest up to twenty deep. No name begins with a dash, so `/-/` ends a project's path.
_NAME = r"[\w.][\w.-]{0,254}"
PROJECT = rf"{_NAME}(?:/{_NAME}){{1,21}}?"
# Older links to an issue have no `/-/`, and so have the form of GitHub's.
_LINK = (
    rf"https?://(?P<host>[^/\s]+)/(?P<linked>{PROJECT})"
    r"/(?:-/(?:issues(?:/incident)?|work_items)|(?:-/)?(?P<merge>merge_requests))/(?P<id>\d+)\b"
)
_URL = re.compile(_LINK)


class GitLabLinks(Links):
    # `#12` and `group/app#12` are written as on GitHub, whose mentions find them.
    mention = re.compile(
        rf"{_LINK}|(?<![\w&/.!-])(?:(?P<named>{PROJECT})?!(?P<request>[1-9]\d*)"
        rf"|(?P<nested>{_NAME}/{PROJECT})#(?P<issue>\d+))\b"
    )

    def thread_at(self, url: str) -> ThreadName | None:
        found = _URL.match(url)
        return (
            ThreadName(found["host"].lower().removeprefix("www."), _key(found)) if found else None
        )

    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        if mention["linked"]:
            return _key(mention)
        own = project_of(own_key)
        if mention["request"]:
            project = mention["named"] or own
            return None if project is None else f"{project}!{mention['request']}"
        # Outside its own group, `a/b/c#12` is more often a line of a file.
        is_akin = own is not None and own.partition("/")[0] in ("", mention[0].partition("/")[0])
        return mention[0] if is_akin else None


def _key(link: re.Match[str]) -> str:
    return f"{link['linked']}{'!' if link['merge'] else '#'}{link['id']}"

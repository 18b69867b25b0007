"""Where a clone came from, and the pages there that show its commits and files.

A remote's URL may hold a token. Only its host and its project's path are ever kept.
"""

import re
from typing import NamedTuple
from urllib.parse import quote

_URL = re.compile(
    r"(?P<host>[a-z0-9][a-z0-9.-]*+)(?::(?P<port>\d{1,5})(?=/))?[:/]/?"
    r"(?P<project>(?:[\w.~-]++/){1,20}[\w.-]{1,100}?)(?:\.git)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
# People give a public forge another name in their ssh settings, to use a second key with it.
_ALIAS = re.compile(r"(?:www\.|ssh\.|altssh\.)?(github|gitlab)(?:\.com)?(?:-[\w-]+)?")


class _Forge(NamedTuple):
    commit: str
    line: str
    as_text: str = ""  # without this, it renders a document, and ignores the line
    has_tracker: bool = False  # one that whyso can read


_GITEA = _Forge("commit/{}", "src/commit/{}/{}{}#L{}", "?display=source")
# By a word in the host's name.
_FORGES = {
    "github": _Forge("commit/{}", "blob/{}/{}{}#L{}", "?plain=1", has_tracker=True),
    "gitlab": _Forge("-/commit/{}", "-/blob/{}/{}{}#L{}", "?plain=1", has_tracker=True),
    "bitbucket.org": _Forge("commits/{}", "src/{}/{}{}#lines-{}"),
    "git.sr.ht": _Forge("commit/{}", "tree/{}/item/{}{}#L{}", "?view-source"),
    **dict.fromkeys(("codeberg.org", "gitea", "forgejo"), _GITEA),
}
_FORGES |= dict.fromkeys(("salsa.debian.org", "invent.kde.org", "framagit.org"), _FORGES["gitlab"])


class Remote(NamedTuple):
    scheme: str
    host: str  # with its port, if it is on the web and has one
    project: str  # such as `owner/repo`

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}/{self.project}"

    @property
    def has_tracker(self) -> bool:
        return bool(self._forge and self._forge.has_tracker)

    def commit_url(self, commit: str) -> str | None:
        return f"{self.url}/{self._forge.commit.format(commit)}" if self._forge else None

    def line_url(self, commit: str, path: bytes, line: int, *, is_document: bool) -> str | None:
        if not (forge := self._forge):
            return None
        query = forge.as_text if is_document else ""
        return f"{self.url}/{forge.line.format(commit, quote(path), query, line)}"

    @property
    def _forge(self) -> _Forge | None:
        return next((forge for word, forge in _FORGES.items() if word in self.host), None)


def remote_at(url: str) -> Remote | None:
    """None for a folder on this machine, or an address of an unknown form."""
    scheme, has_scheme, rest = url.partition("://")
    if scheme == "file" or not (has_scheme or ":" in url.partition("/")[0]):
        return None
    found = _URL.fullmatch((rest if has_scheme else url).rpartition("@")[2])
    if not found:
        return None
    host, is_web = found["host"].lower(), scheme in ("http", "https")
    if alias := _ALIAS.fullmatch(host):
        host = f"{alias[1]}.com"
    port = f":{found['port']}" if is_web and found["port"] else ""
    return Remote(scheme if is_web else "https", host + port, found["project"])

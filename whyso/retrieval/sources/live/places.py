"""What a pasted URL stands for."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, urlsplit

from whyso.errors import SourceError

_JIRA_PAGE = re.compile(
    r"(?P<base>.*?)/(?:jira/(?:software|core|servicedesk)(?:/c)?/)?"
    r"(?:(?:browse|projects)/(?P<project>[A-Z][A-Z0-9_]*)(?:(?:/issues/[A-Z0-9_]+)?-(?P<number>\d+))?"
    r"(?:/.*)?|issues/?|secure/IssueNavigator\.jspa)"
)
_GITHUB_PAGE = re.compile(
    r"/(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<section>issues|pulls?|discussions|tree|blob)(?:/(?P<number>\d+))?(?:/.*)?)?/?"
)
_ORDER = re.compile(r'\s*\border\s+by\b[^"\']*$', re.IGNORECASE)


@dataclass(frozen=True)
class GitHubPlace:
    site: str
    repo: str
    section: str | None = None
    number: int | None = None

    @property
    def is_thread(self) -> bool:
        return self.number is not None

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}" if self.number else self.repo

    @property
    def location(self) -> str:
        return f"{self.site}/{self.repo}" + (
            f"/{self.section}/{self.number}" if self.number else ""
        )


@dataclass(frozen=True)
class JiraPlace:
    site: str
    jql: str
    name: str
    location: str
    is_thread: bool = False


Place = GitHubPlace | JiraPlace


def place_of(url: str) -> Place:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise SourceError(f"{url} is not a URL: {error}") from error
    if "@" in parts.netloc:
        raise SourceError("a URL must not hold a password or a token; set it in the environment")
    host = parts.netloc.lower()
    host = "github.com" if host == "www.github.com" else host
    origin = f"{'https' if host == 'github.com' else parts.scheme}://{host}"
    if parts.scheme in ("http", "https"):
        query = {name: values[0] for name, values in parse_qs(parts.query).items()}
        jira = _JIRA_PAGE.fullmatch(parts.path) if host != "github.com" else None
        if jira and (place := _jira_place(origin + jira["base"], jira, query)):
            return place
        if github := _GITHUB_PAGE.fullmatch(parts.path):
            is_thread = github["number"] and github["section"] in ("issues", "pull", "discussions")
            number = int(github["number"]) if is_thread else None
            return GitHubPlace(origin, github["repo"], github["section"], number)
    raise SourceError(
        f"{url} is not a GitHub repository, a Jira project (.../browse/KEY), "
        "a Jira search (.../issues/?jql=...) or one of their threads"
    )


def _jira_place(site: str, page: re.Match[str], query: dict[str, str]) -> JiraPlace | None:
    if page["number"]:
        key = f"{page['project']}-{page['number']}"
        return JiraPlace(site, "", key, f"{site}/browse/{key}", is_thread=True)
    saved = f"filter = {query['filter']}" if query.get("filter", "").isdigit() else ""
    if jql := _ORDER.sub("", query.get("jql") or query.get("jqlQuery") or saved).strip():
        return JiraPlace(site, jql, urlsplit(site).netloc, f"{site}/issues/?jql={quote(jql)}")
    if project := page["project"]:
        return JiraPlace(site, f'project = "{project}"', project, f"{site}/browse/{project}")
    return None

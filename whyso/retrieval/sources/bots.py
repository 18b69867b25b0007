"""Which posts a program wrote. A name is only a hint, since a person may be called Jenkins."""

import re

_BOT_LIKE_NAME = re.compile(
    r"(?:.*[-_. ]bot|(?:github|jira|depend[a]|renovate|drah?t|build)bot"
    r"|(?:hadoop|generic|hive|hbase|apache|lucene|spark)[-_ ]?qa|hudson|jenkins|jiraposter.*"
    r"|asfgit|apachespark|github-actions|codecov(?:-\w+)?|coveralls|copilot.*)",
    re.IGNORECASE,
)
# The fixed wordings of well-known programs.
_FORM_LETTER = re.compile(
    r"[-+][01] overall|^\W*(?:(?:SUCCESS|FAILURE|ABORTED|UNSTABLE): |Integrated in \S+ #\d)"
    r"|Here are the results of testing|This is an automat(?:ed|ically generated) (?:message|e-mail)"
    r"|^<!-- ?[\w:-]{12,} ?-->|^\W*(?:Codecov\b.{0,300} Report|Coverage Status|Pull Request Test)"
    r"|^(?:Git[Hh]ub user )?\S+ (?:closed|merged|reopened) (?:the |a )?(?:pull request|PR #)"
    r"|^\S+ (?:edited|removed) a comment on |^User '\S+' has created a pull request"
    r"|^Commit [0-9a-f]{6,40} (?:in|from) |has been automatically (?:marked|closed|locked)"
    r"|^Refer to this link for build results"
)
# What any build server may say. People say it too, but seldom without a word of their own.
_BUILD_RESULT = re.compile(
    r"^\W{0,40}(?:[\w./-]+ ){0,3}(?:builds?|pipeline|job|tests?|checks?|CI|coverage)\b[^.\n]{0,60}?"
    r"\b(?:succe\w+|pass(?:ed)?|fail(?:ed|ure)|aborted|unstable|finished|started|[di][en]creased)\b",
    re.IGNORECASE,
)
_OWN_WORDS = re.compile(
    r"\b(?:I|we|us|our|my|you|because|since|so|but|should|think|due to)\b|\?\s", re.IGNORECASE
)
_OPENING_CHARACTERS = 400
# gh does not say which of a thread's commenters are apps, and leaves the `[bot]` off their logins.
# Some bots, such as DrahtBot, have an ordinary account. No person on GitHub has these logins.
_GITHUB_APPS = {
    *("github-actions", "dependabot", "renovate", "codecov", "DrahtBot"),
    *("Copilot", "copilot-pull-request-reviewer", "copilot-swe-agent"),
}
# Their pull requests only repeat other projects' release notes.
_DEPENDENCY_UPDATER = re.compile(r"(?:app/)?(?:dependabot|renovate|pre-commit-ci|snyk)\b")


def has_bot_like_name(author: str | None) -> bool:
    return _has_app_suffix(author) or bool(_BOT_LIKE_NAME.fullmatch(author or ""))


def is_bot_post(author: str | None, body: str) -> bool:
    """For a post whose tracker does not say so: both its author and its words must be a bot's."""
    if not has_bot_like_name(author):
        return False
    if _has_app_suffix(author):
        return True
    opening = body.lstrip()[:_OPENING_CHARACTERS]
    is_bare_result = _BUILD_RESULT.match(opening) and not _OWN_WORDS.search(opening + " ")
    return bool(not opening or is_bare_result or _FORM_LETTER.search(opening))


def is_bot_on_github(login: str | None, is_app: bool, opens_pull: bool) -> bool | None:
    """None where GitHub does not settle it. A coding agent's description of its change is kept."""
    is_app = is_app or _has_app_suffix(login) or login in _GITHUB_APPS
    if opens_pull:
        return is_app and bool(_DEPENDENCY_UPDATER.match(login or ""))
    return is_app or None


def _has_app_suffix(author: str | None) -> bool:
    """GitHub puts `[bot]` after an app's name, and allows no brackets in a person's."""
    return (author or "").lower().endswith("[bot]")

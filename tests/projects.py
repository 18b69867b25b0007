"""A small invented project whose maintainers say the same things in several threads."""

from helpers import saved

from whyso.api import Whyso
from whyso.settings import Settings

NO_DEPENDENCIES = (
    "We don't accept new runtime dependencies in this project, since we have to audit them all.",
    "As a rule we never add new runtime dependencies unless there is no other way.",
    "We generally don't take new runtime dependencies, because each of them needs an audit.",
)
CHATTER = "Thanks, I have pushed the fix and the build is green again."


def thread(number, title, *replies, project="LAMP", body="", **fields):
    """A reply is the words of the maintainer ada, or an author and their words."""
    said = [
        ("opener", body or f"{title}."),
        *(("ada", r) if isinstance(r, str) else r for r in replies),
    ]
    posts = [
        {
            "author": author,
            "text": text,
            "date": f"{2010 + number}-03-0{n + 1}T00:00:00Z",
            "maintainer": author in ("ada", "bo"),
        }
        for n, (author, text) in enumerate(said)
    ]
    return {"key": f"{project}-{number}", "title": title, "posts": posts, **fields}


def refusing_dependencies():
    return [
        thread(1, "Parse dates with the chrono library", NO_DEPENDENCIES[0], CHATTER),
        thread(2, "Use a YAML package for the settings", ("bo", NO_DEPENDENCIES[1])),
        thread(3, "The window flickers on resize", CHATTER),
    ]


def project_with(folder, threads, reporter=None):
    whyso = Whyso(Settings(home=folder / "home"), reporter)
    whyso.add(saved(folder / "lamp.json", threads))
    return whyso

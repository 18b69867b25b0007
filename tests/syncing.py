"""Threads for the stand-in trackers to serve, and ways to see what a sync of them stored."""

import json
import tarfile
from functools import cache

from helpers import saved, texts_by_post
from trackers import TOKEN

from whyso.progress import Reporter
from whyso.retrieval.importing import Importer
from whyso.retrieval.store import Store


def moment(number):
    return f"2024-01-{1 + number // 1440:02}T{number // 60 % 24:02}:{number % 60:02}:00Z"


def backup(number, comments=1):
    url = f"https://github.com/o/r/pull/{number}"
    common = {
        "user": {"login": "sam", "type": "User"},
        "created_at": moment(number),
        "updated_at": moment(number),
    }
    events = [
        common | {"event": "commented", "id": number * 1000 + n, "body": f"Comment {n}."}
        for n in range(comments)
    ]
    review = {
        "event": "reviewed",
        "id": number,
        "body": "Review.",
        "state": "APPROVED",
        "user": common["user"],
    }
    review |= {"html_url": f"{url}#pullrequestreview-{number}", "submitted_at": moment(number)}
    pull = common | {
        "number": number,
        "html_url": url,
        "title": f"Pull {number}",
        "state": "open",
        "body": "Body.",
    }
    on_diff = common | {"id": number * 1000 + 999, "body": "On the diff.", "path": "a.c"}
    return {"pull": pull, "events": [*events, review], "comments": [on_diff]}


def discussion(number, replies=()):
    """`replies` says how many replies each of its comments has."""
    post = {"body": "Text.", "createdAt": moment(1), "author": None}
    comments = [post | {"id": f"c{n}", "replies": [post] * each} for n, each in enumerate(replies)]
    heading = {"id": f"d{number}", "number": number, "title": "Plan", "closed": False}
    return post | heading | {"updatedAt": moment(number), "comments": comments}


def texts(store, key):
    return [post.text for post in store.thread(store.find_one(key)).posts]


def log_in(monkeypatch, site, token=TOKEN):
    monkeypatch.setenv("GH_HOST", site.removeprefix("http://"))
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", token)
    monkeypatch.setenv("JIRA_URL", site)
    monkeypatch.setenv("JIRA_TOKEN", token)


def from_files(tmp_path, items):
    store = Store(tmp_path / "from-files")
    Importer(store, Reporter()).add(saved(tmp_path / "export.json", items))
    return texts_by_post(store)


@cache
def corpus_files(shared, name):
    with tarfile.open(shared / "corpora" / f"{name}.tar.xz") as tar:
        return [tar.extractfile(member).read() for member in tar if member.isfile()]


def sample(shared, name, first=0):
    """Every twelfth thread of a real project."""
    return list(map(json.loads, corpus_files(shared, name)[first::12]))

"""Threads of a made-up GitHub repository, as github-metadata-backup writes them."""

from helpers import saved

from whyso.agents.standing import with_standing

CLOSED = "2024-03-01T12:00:00Z"


def said(author, body, date=CLOSED, **fields):
    return {
        "event": "commented",
        "user": {"login": author},
        "body": body,
        "created_at": date,
    } | fields


def reviewed(author, state, body="", date=CLOSED):
    review = {"event": "reviewed", "state": state, "submitted_at": date}
    return {"user": {"login": author}, "body": body} | review


def closed(*events, number=1, kind="pull", **fields):
    url = f"https://github.com/o/r/{'pull' if kind == 'pull' else 'issues'}/{number}"
    item = {
        "html_url": url,
        "number": number,
        "title": "Bound the cache",
        "state": "closed",
        "body": "It grows without bound.",
        "user": {"login": "ann"},
        "created_at": "2024-02-27T00:00:00Z",
        "closed_at": CLOSED,
    }
    numbered = [event | {"id": 100 * number + n} for n, event in enumerate(events)]
    return {kind: item | fields, "events": numbered, "comments": []}


def standing(store, importer, *threads):
    """The first of the threads, as it is shown once they are all stored."""
    importer.add(saved(store.db.path.parent.parent / "threads.json", list(threads)))
    return with_standing(store, store.find_one("#1"))

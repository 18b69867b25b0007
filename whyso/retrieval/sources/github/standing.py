"""Labels, verdicts and who closed a thread, from either of GitHub's shapes."""

from typing import Any

from whyso.records import Verdict

Json = dict[str, Any]

_VERDICTS: dict[str, Verdict] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes_requested",
    "DISMISSED": "dismissed",
}
# GitHub shows every deleted account under this one name.
_DELETED = "ghost"


def verdict_of(review: Json) -> Verdict | None:
    return _VERDICTS.get(str(review.get("state")).upper())


def label_names(item: Json) -> list[str]:
    labels = item.get("labels") or ()
    labels = labels.get("nodes") or () if isinstance(labels, dict) else labels
    names = (label.get("name") if isinstance(label, dict) else label for label in labels)
    return sorted(name for name in names if isinstance(name, str))


def closing_events(events: object) -> list[Json]:
    listed = events if isinstance(events, list) else []
    return [event for event in listed if isinstance(event, dict) and event.get("event") == "closed"]


def closing(item: Json, reason: str | None) -> Json:
    """The fields of a Thread that say who and what closed it, and why."""
    last = next(reversed(closing_events(item.get("event_data"))), {})
    named = (item.get("merged_by"), item.get("mergedBy"), item.get("closed_by"), last.get("actor"))
    return {
        "state_reason": reason and reason.lower(),
        "closed_by": _login(next(filter(None, named), {})),
        "closing_commit": last.get("commit_id"),
    }


def _login(user: Json | str) -> str | None:
    login = user if isinstance(user, str) else user.get("login")
    return login if login and login != _DELETED else None

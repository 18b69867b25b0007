"""The messages of one Slack channel, and the discussions that they make."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

Json = dict[str, Any]

_TIMESTAMP = re.compile(r"\d{9,10}\.\d{1,6}")
# The other subtypes are notices, such as that someone has joined.
_SPOKEN = {
    *(None, "thread_broadcast", "reply_broadcast", "me_message", "bot_message"),
    *("file_share", "file_comment", "tombstone"),
}
_LONGEST_PAUSE = 3600  # seconds
_LONGEST_BURST = 60  # messages


class Message(NamedTuple):
    ts: str  # its id in its channel, which is also its time
    parent: str | None  # the `ts` of its thread's first message
    user: str | None
    name: str | None  # for an author who is not in the list of users
    text: str
    is_bot: bool
    change: str | None = None  # "edited" or "deleted" if it only says so of the message at `ts`

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(int(float(self.ts)), UTC).isoformat()


def message_of(entry: Json) -> Message | None:
    """None for a notice."""
    subtype = entry.get("subtype")
    if subtype in ("message_changed", "message_deleted"):
        # An export that keeps every version has these beside the message itself.
        now, was = entry.get("message") or entry, entry.get("original") or {}
        ts = entry.get("original_ts") or entry.get("deleted_ts") or was.get("ts") or now["ts"]
        change = "edited" if subtype == "message_changed" else "deleted"
        return Message(_checked(ts), None, None, None, now.get("text") or "", False, change)
    if subtype not in _SPOKEN:
        return None
    said = entry.get("comment") if subtype == "file_comment" else None
    profile = entry.get("user_profile") or entry.get("bot_profile") or {}
    text = said["comment"] if said else entry.get("text") or _file_names(entry)
    if not isinstance(text, str):
        raise ValueError("its text is not a text")
    return Message(
        ts=_checked(entry["ts"]),
        parent=_checked(entry["thread_ts"]) if entry.get("thread_ts") else None,
        user=(said or entry).get("user"),
        name=profile.get("display_name") or profile.get("name") or entry.get("username"),
        text="" if subtype == "tombstone" else text,
        is_bot=subtype == "bot_message" or bool(entry.get("bot_profile")),
    )


def discussions(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Each thread, and each burst of the messages that are in no thread, in order of time."""
    threads: dict[str, list[Message]] = defaultdict(list)
    current = sorted(_as_they_stand(messages), key=lambda message: float(message.ts))
    parents = {message.parent for message in current if message.parent != message.ts}
    loose = []
    for message in current:
        if (root := message.parent or message.ts) in parents:
            threads[root].append(message)
        elif message.text.strip() and not message.is_bot:
            loose.append(message)
    yield from (each for each in threads.values() if not all(m.is_bot for m in each))
    yield from _bursts(loose)


def _as_they_stand(messages: Iterable[Message]) -> Iterable[Message]:
    by_ts: dict[str, Message] = {}
    for message in sorted(messages, key=lambda message: bool(message.change)):
        if not message.change:
            by_ts[message.ts] = message
        elif message.ts in by_ts:
            text = message.text if message.change == "edited" else ""
            by_ts[message.ts] = by_ts[message.ts]._replace(text=text)
    return by_ts.values()


def _bursts(messages: list[Message]) -> Iterator[list[Message]]:
    """A long pause ends a burst. One that runs on is cut at the longest pause of its later half."""
    burst: list[Message] = []

    def pause_before(place: int) -> float:
        return float(burst[place].ts) - float(burst[place - 1].ts)

    for message in messages:
        burst.append(message)
        if len(burst) > 1 and pause_before(-1) > _LONGEST_PAUSE:
            yield burst[:-1]
            burst = burst[-1:]
        elif len(burst) > _LONGEST_BURST:
            cut = max(range(_LONGEST_BURST // 2, len(burst)), key=pause_before)
            yield burst[:cut]
            burst = burst[cut:]
    if burst:
        yield burst


def _checked(ts: object) -> str:
    """A tool that took it for a number may have dropped its last zeros."""
    if not _TIMESTAMP.fullmatch(str(ts)):
        raise ValueError(f"{ts!r:.40} is not one of Slack's timestamps")
    seconds, _, fraction = str(ts).partition(".")
    return f"{seconds}.{fraction:0<6}"


def _file_names(entry: Json) -> str:
    return "\n".join(filter(None, (file.get("title") for file in entry.get("files") or ())))

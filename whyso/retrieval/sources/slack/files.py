"""Slack's export: lists of channels and users, and a folder for each channel with a file a day."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from textwrap import shorten
from typing import Any, NamedTuple

from whyso.records import DESCRIPTION, Notice, Post, Thread
from whyso.retrieval.sources.forms import File, FileReader
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.pieces import Pieces
from whyso.retrieval.sources.posts import make_post
from whyso.retrieval.sources.screening import screened_thread
from whyso.retrieval.sources.slack.links import SLACK, message_key
from whyso.retrieval.sources.slack.messages import Message, discussions, message_of

Json = dict[str, Any]

# Only its name says what a file is for, and so which channels are private.
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_CHANNEL_LISTS = {
    "channels.json": None,
    "groups.json": "discussions in private channels",
    "dms.json": "discussions in direct messages",
    "mpims.json": "discussions in direct messages",
}
_USER_LISTS = {"users.json", "org_users.json"}
_NO_DISCUSSION = {
    *("integration_logs.json", "canvases.json", "lists.json", "content_flags.json"),
    *("file_conversations.json", "huddle_transcripts.json"),
}
_EMPTY = re.compile(r"\W{0,10}\[\s*\]\s*")
_MESSAGE = re.compile(r'"ts"\s*:\s*"?\d{9}')
_SLACK_ID = re.compile(r'"(?:id|user|user_id|channel)"\s*:\s*"[CDFGUW][A-Z0-9]+"')
_SEPARATOR = re.compile(r"[/\\]|: ")
_MENTION = re.compile(r"<([@#])(\w+)\|?>")
_LONGEST_TITLE = 100


class _Channel(NamedTuple):
    id: str
    name: str
    private_as: str | None


class SlackReader(FileReader):
    forms = "Slack's export"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._messages = Pieces()
        self._channels: dict[tuple[str, ...], _Channel] = {}  # by the path of its folder
        self._names: dict[str, str] = {}  # of users and public channels, by id
        self._bots, self._admins = {"USLACKBOT"}, set[str]()

    def takes_file(self, file: File) -> bool:
        name = _path_of(file)[-1]
        if not (_DAY.fullmatch(name) or name in {*_CHANNEL_LISTS, *_USER_LISTS, *_NO_DISCUSSION}):
            return False
        sign = _MESSAGE if _DAY.fullmatch(name) else _SLACK_ID
        return bool(_EMPTY.fullmatch(file.opening) or sign.search(file.opening))

    def read_file(self, file: File) -> Iterator[Notice]:
        *folder, name = _path_of(file)
        messages: list[Message] = []
        try:
            for number, entry in enumerate(() if name in _NO_DISCUSSION else file.entries(), 1):
                try:
                    if name in _CHANNEL_LISTS:
                        self._note_channel(entry, folder, _CHANNEL_LISTS[name])
                    elif name in _USER_LISTS:
                        self._note_user(entry)
                    elif message := message_of(entry):
                        messages.append(message)
                except MALFORMED as error:
                    yield skipped(f"{file.name}, entry {number},", error)
        finally:  # A file that is cut short still gives what came before the cut.
            if messages:
                self._messages.put_aside(folder, file.name, messages)

    def finish(self) -> Iterator[Thread | Notice]:
        for folder, files, days in self._messages.groups():
            channel = self._channels.get(tuple(folder))
            if not (channel or self.omissions.keep_restricted):
                reason = (
                    "no channels.json beside its folder lists that channel, so it may be private; "
                    "add the whole export, or give --restricted"
                )
                yield skipped(files[0], ValueError(reason))
                continue
            name = folder[-1] if folder else "channel"
            channel = channel or _Channel(name, name, "discussions in unlisted channels")
            # An archive has its days in any order, and a message's last change must come last.
            dated = sorted(zip(files, days, strict=True), key=lambda each: each[0])
            messages = (Message(*fields) for _, day in dated for fields in day)
            for discussion in discussions(map(self._attributed, messages)):
                try:
                    yield self._thread(channel, discussion)
                except MALFORMED as error:
                    yield skipped(f"{channel.name}, message {discussion[0].ts},", error)

    def _note_channel(self, entry: Json, folder: list[str], private_as: str | None) -> None:
        if not private_as and entry.get("is_private"):
            private_as = _CHANNEL_LISTS["groups.json"]
        channel = _Channel(entry["id"], entry.get("name") or entry["id"], private_as)
        if not private_as:
            self._names[channel.id] = channel.name
        for name in _folder_names(channel):
            # If two lists have a channel of this name, the folder is taken for the private one's.
            if private_as or (*folder, name) not in self._channels:
                self._channels[*folder, name] = channel

    def _note_user(self, entry: Json) -> None:
        profile, id = entry.get("profile") or {}, entry["id"]
        self._names[id] = profile.get("display_name") or entry.get("name") or entry["real_name"]
        self._bots |= {id} if entry.get("is_bot") else set()
        self._admins |= {id} if entry.get("is_admin") else set()

    def _attributed(self, message: Message) -> Message:
        return message._replace(is_bot=True) if message.user in self._bots else message

    def _thread(self, channel: _Channel, messages: list[Message]) -> Thread:
        # An export of a span of time may have replies without the message that they answer.
        root = messages[0].parent or messages[0].ts
        if root != messages[0].ts:
            messages = [Message(root, root, None, None, "", False), *messages]
        posts = [self._post(channel, message, root) for message in messages]
        key = message_key(channel.name, root)
        # A link names a channel by its id, and may lead to any message of a burst.
        linked = (message_key(channel.id, m.ts) for m in messages if m.parent in (None, m.ts))
        return screened_thread(
            self.omissions,
            private_as=channel.private_as,
            key=key,
            former_keys=[each for each in linked if each != key],
            tracker=SLACK,
            tracker_id=message_key(channel.id, root),
            kind="chat",
            title=f"#{channel.name}: {_opening(posts)}".removesuffix(": "),
            url=posts[0].url,
            updated=posts[-1].date,
            posts=posts,
        )

    def _post(self, channel: _Channel, message: Message, root: str) -> Post:
        url = f"https://{SLACK}/archives/{message_key(channel.id, message.ts)}"
        is_reply = message.parent not in (None, message.ts)
        return make_post(
            id=DESCRIPTION if message.ts == root else message.ts,
            author=self._names.get(message.user or "") or message.name or message.user,
            date=message.date,
            url=f"{url}?thread_ts={root}&cid={channel.id}" if is_reply else url,
            # The names go into the body, which is converted again when the lists are long gone.
            body=_MENTION.sub(
                lambda m: f"<{m[1]}{m[2]}|{self._names.get(m[2], '')}>", message.text
            ),
            markup="slack",
            bot=message.is_bot,
            association="admin" if message.user in self._admins else None,
        )


def _path_of(file: File) -> list[str]:
    return _SEPARATOR.split(unicodedata.normalize("NFC", file.name))


def _folder_names(channel: _Channel) -> set[str]:
    names = {channel.id, unicodedata.normalize("NFC", channel.name)}
    # Slack's zip does not say that its names are in UTF-8, so they are read as code page 437.
    with suppress(UnicodeError):
        names.add(channel.name.encode().decode("cp437"))
    return names


def _opening(posts: list[Post]) -> str:
    """The first sentence that anyone wrote, since a chat has no title."""
    first = next((post.text[slice(*span)] for post in posts for span in post.sentences), "")
    short = shorten(first[: 2 * _LONGEST_TITLE], _LONGEST_TITLE, placeholder="")
    short = short or first[:_LONGEST_TITLE]
    return short if len(first) <= _LONGEST_TITLE else f"{short} ..."

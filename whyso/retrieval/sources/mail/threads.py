"""Gather a source's mails into threads: by their references first, then by their subjects."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from whyso.records import Notice, Post, Thread
from whyso.retrieval.sources.mail.messages import Mail, made_up_id
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.names import MAIL
from whyso.retrieval.sources.posts import make_post, make_thread

_NO_SUBJECT = "(no subject)"
_REPLY_MARK = r"(?i:re|aw|sv|fwd?)(?:\[\d+\])? ?:"
# A list's tag, such as [dev], is left out of a title. One in capitals, such as [RFC], stays.
_PREFIXES = re.compile(rf"(?:\s*(?:{_REPLY_MARK}|\[(?=[\w.-]*[a-z])[\w.-]+\]))*\s*")
_QUOTES = re.compile(r"^>|^-+ ?Original Message", re.MULTILINE)
# By its subject alone, a reply joins a thread that was active this recently.
_REPLY_WITHIN = timedelta(days=60)
# Any other mail joins only a thread that has just begun, so weekly reports stay apart.
_REPEAT_WITHIN = timedelta(days=5)
_OPENING_CHARACTERS = 40
_UNDATED = datetime.max.replace(tzinfo=UTC)


def mail_threads(mails: Iterable[Mail]) -> Iterator[Thread | Notice]:
    """Every mail once, whichever files it came from and in whatever order."""
    by_id = _without_copies(mails)
    groups = _Groups()
    _join_by_references(by_id, groups)
    _join_by_subject(by_id, groups)
    members: dict[str, list[Mail]] = defaultdict(list)
    for mail in by_id.values():
        members[groups.leader(mail.id)].append(mail)
    for group in members.values():
        # A sender's clock can be wrong, so the earliest mail is not always the first.
        first = next((mail for mail in group if not _has_parent(mail, by_id)), group[0])
        yield from _thread([first, *(mail for mail in group if mail is not first)])


def _without_copies(mails: Iterable[Mail]) -> dict[str, Mail]:
    """By id, in order of time. Of a mail's copies the longest stays, as one may be cut off."""
    by_id: dict[str, Mail] = {}
    for mail in sorted(mails, key=lambda mail: (_time(mail), mail.id, -len(mail.body))):
        kept = by_id.setdefault(mail.id, mail)
        # A faulty program can give two mails the same id.
        if kept.date != mail.date and not kept.body.startswith(mail.body[:_OPENING_CHARACTERS]):
            id = made_up_id(mail.id + mail.body)
            by_id.setdefault(id, mail._replace(id=id))
    return by_id


class _Groups:
    """Sets of ids that can be merged. Each set is known by one of its ids, the leader."""

    def __init__(self) -> None:
        self._towards_leader: dict[str, str] = {}

    def leader(self, id: str) -> str:
        passed = []
        while id in self._towards_leader:
            passed.append(id)
            id = self._towards_leader[id]
        self._towards_leader.update(dict.fromkeys(passed, id))
        return id

    def join(self, one: str, other: str) -> None:
        if (one := self.leader(one)) != (other := self.leader(other)):
            self._towards_leader[one] = other


def _join_by_references(by_id: dict[str, Mail], groups: _Groups) -> None:
    for mail in by_id.values():
        topic = _topic(mail)
        for id in mail.references:
            # A mail that is not here may be a digest, whose replies are about different things.
            groups.join(mail.id, id if id in by_id else f"{id} {topic}")


def _join_by_subject(by_id: dict[str, Mail], groups: _Groups) -> None:
    latest: dict[str, Mail] = {}
    opening: dict[str, Mail] = {}
    for mail in by_id.values():
        if not (topic := _topic(mail)):
            continue
        if not _has_parent(mail, by_id):
            since, within = (
                (latest, _REPLY_WITHIN) if _is_reply(mail) else (opening, _REPEAT_WITHIN)
            )
            if topic in since and _time(mail) - _time(since[topic]) <= within:
                groups.join(mail.id, since[topic].id)
            else:
                opening[topic] = mail
        latest[topic] = mail


def _has_parent(mail: Mail, by_id: dict[str, Mail]) -> bool:
    return any(id in by_id and id != mail.id for id in mail.references)


def _is_reply(mail: Mail) -> bool:
    """Pipermail strips "Re:" from subjects, so quoting counts as a sign too."""
    marked = re.search(rf"\b{_REPLY_MARK}", mail.subject)
    return bool(mail.references or marked or _QUOTES.search(mail.body))


def _time(mail: Mail) -> datetime:
    return mail.date or _UNDATED


def _title(mail: Mail) -> str:
    return _PREFIXES.sub("", mail.subject, count=1) or _NO_SUBJECT


def _topic(mail: Mail) -> str:
    """The subject without what mail programs change in it. Empty if it names no topic."""
    title = _title(mail).casefold()
    return "" if title == _NO_SUBJECT or "digest, vol" in title else "".join(title.split())


def _thread(mails: list[Mail]) -> Iterator[Thread | Notice]:
    read: list[tuple[Mail, Post]] = []
    for mail in mails:
        try:
            read.append((mail, _post(mail)))
        except MALFORMED as error:
            yield skipped(f"message <{mail.id}>", error)
    if read:
        first, posts = read[0][0], [post for _, post in read]
        yield make_thread(
            key=first.id,
            tracker=MAIL,
            kind="mail",
            title=_title(first),
            url=first.url,
            updated=max((post.date for post in posts if post.date), default=None),
            posts=posts,
        )


def _post(mail: Mail) -> Post:
    return make_post(
        id=mail.id,
        author=mail.author,
        date=mail.date.strftime("%Y-%m-%dT%H:%M:%SZ") if mail.date else None,
        url=mail.url,
        body=mail.body,
        markup=mail.markup,
    )

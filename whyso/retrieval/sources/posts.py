"""What every reader does alike: tell people from bots, convert bodies, finish a Thread."""

import re
from collections.abc import Iterable
from datetime import UTC
from typing import Any

from dateutil.parser import isoparse

from whyso.records import DESCRIPTION, UNKNOWN_AUTHOR, Link, Markup, Post, Thread
from whyso.retrieval.sources.links import links_in
from whyso.text.convert import convert
from whyso.text.relay import unwrap_relay
from whyso.text.words import well_formed

_BOT_NAME = re.compile(
    r"(?:.*(?:\[bot\]|[-_.]bot)|(?:github|jira|depend[a]|renovate|drah?t)bot"
    r"|(?:hadoop|generic|hive|hbase|apache|lucene|spark)[-_ ]?qa|hudson|jenkins|jiraposter.*"
    r"|asfgit|apachespark|github-actions|codecov(?:-\w+)?|coveralls|copilot.*)",
    re.IGNORECASE,
)


def make_post(
    *,
    id: object,
    author: str | None,
    date: str | None,
    url: str | None,
    body: str | None,
    markup: Markup,
    bot: bool = False,
    reply_to: object = None,
    path: str | None = None,
) -> Post:
    """A bot's post keeps its raw body and has no text, unless it relays a person's comment."""
    raw = well_formed(body or "")
    bot = bot or _is_bot(author)
    if bot and (relayed := unwrap_relay(raw)) and not _is_bot(relayed.author):
        author, path, markup, bot = relayed.author, relayed.path, "relay", False
    text, sentences, quoted = convert("" if bot else raw, markup)
    return Post(
        id=str(id),
        author=author or UNKNOWN_AUTHOR,
        date=utc(date),
        url=url,
        text=text,
        raw=raw,
        markup=markup,
        sentences=sentences,
        quoted=quoted,
        reply_to=None if reply_to is None else str(reply_to),
        path=path,
        bot=bot,
    )


def make_thread(
    *, title: str, posts: Iterable[Post], links: Iterable[Link] = (), **fields: Any
) -> Thread:
    """A Thread with each post once, in order of time, and the links that its posts make."""
    unique = {post.id: post for post in posts if post.raw.strip() or post.id == DESCRIPTION}
    ordered = sorted(unique.values(), key=lambda post: (post.id != DESCRIPTION, post.date or ""))
    thread = Thread(title=" ".join(well_formed(title).split()), posts=tuple(ordered), **fields)
    found = tuple(dict.fromkeys([*links, *links_in(thread)]))
    successors = [link.key for link in found if link.kind == "continued_in"]
    return thread.model_copy(
        update={"links": found, "continued_in": successors[-1] if successors else None}
    )


def utc(date: str | None) -> str | None:
    """An ISO 8601 time in UTC, so that dates sort as text. A time with no zone is taken as UTC."""
    if not date:
        return None
    moment = isoparse(date)
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _is_bot(author: str | None) -> bool:
    return bool(author and _BOT_NAME.fullmatch(author))

"""What every reader does alike: tell people from bots, convert bodies, finish a Thread."""

from collections.abc import Iterable
from typing import Any

from whyso.records import DESCRIPTION, UNKNOWN_AUTHOR, Link, Markup, Post, Thread, Verdict
from whyso.retrieval.sources.bots import has_bot_like_name, is_bot_on_github, is_bot_post
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.links import links_in
from whyso.text.convert import convert
from whyso.text.relay import unwrap_relay
from whyso.text.words import well_formed

# The id of a post that is one of its thread's fields begins with this. Such a post has no date.
FIELD_PREFIX = "customfield_"


def make_post(
    *,
    id: object,
    author: str | None,
    date: str | None,
    url: str | None,
    body: str | None,
    markup: Markup,
    bot: bool | None = None,
    reply_to: object = None,
    path: str | None = None,
    restricted: bool = False,
    association: str | None = None,
    verdict: Verdict | None = None,
) -> Post:
    """A bot's post keeps its raw body and has no text, unless it relays a person's comment.

    With `bot` left as None, the author and the body decide.
    """
    raw = well_formed(body or "")
    if (bot or has_bot_like_name(author)) and (relayed := unwrap_relay(raw)):
        bot = is_bot_post(relayed.author, relayed.markdown)
        if not bot:
            author, path, markup = relayed.author, relayed.path, "relay"
            association = None  # It was the bot's.
    elif bot is None:
        bot = is_bot_post(author, raw)
    text, sentences, quoted = ("", (), ()) if bot else convert(raw, markup)
    return Post(
        id=well_formed(str(id)),
        author=well_formed(author or "") or UNKNOWN_AUTHOR,
        date=utc(date),
        url=_storable(url),
        text=well_formed(text),
        raw=raw,
        markup=markup,
        sentences=sentences,
        quoted=quoted,
        reply_to=None if reply_to is None else well_formed(str(reply_to)),
        path=_storable(path),
        bot=bot,
        restricted=restricted,
        association=well_formed(association or "").lower(),
        verdict=verdict,
    )


def converted_again(post: Post) -> Post:
    """A stored post as this version of whyso would have read it."""
    # Older versions took a name for proof. Under any other name, it was the tracker's word.
    is_app = not has_bot_like_name(post.author)
    opens_pull = post.id == DESCRIPTION and "/pull/" in (post.url or "")
    return make_post(
        id=post.id,
        author=post.author,
        date=post.date,
        url=post.url,
        body=post.raw,
        markup=post.markup,
        bot=post.bot and is_bot_on_github(post.author, is_app, opens_pull),
        reply_to=post.reply_to,
        path=post.path,
        restricted=post.restricted,
        association=post.association,
        verdict=post.verdict,
    )


def make_thread(
    *, title: str, posts: Iterable[Post], links: Iterable[Link] = (), **fields: Any
) -> Thread:
    """`posts` opens with the description."""
    thread = Thread(
        title=" ".join(well_formed(title).split()),
        links=tuple(Link(kind=link.kind, key=well_formed(link.key)) for link in links),
        **{name: _storable(value) for name, value in fields.items()},
    )
    return with_posts(thread, posts, thread.links)


def with_posts(thread: Thread, posts: Iterable[Post], links: Iterable[Link] = ()) -> Thread:
    """Each post once, in order of time, with the links that they make beside the given ones."""
    latest = {post.id: post for post in posts}
    reviews = {post.id: post for post in thread.wordless_reviews} | latest
    wordless = (post for post in reviews.values() if post.verdict and not post.raw.strip())
    # A mail without a body still has a subject, and others may reply to it.
    kept = [
        post
        for post in latest.values()
        if post.raw.strip() or post.id == DESCRIPTION or thread.kind == "mail"
    ]
    if all(post.date or post.id.startswith(FIELD_PREFIX) for post in kept[1:]):
        kept[1:] = sorted(kept[1:], key=_in_time)
    thread = thread.model_copy(
        update={
            "posts": tuple(kept),
            "wordless_reviews": tuple(sorted(wordless, key=_in_time)),
            "created": kept[0].date,
        }
    )
    found = tuple(dict.fromkeys([*links, *links_in(thread)]))
    successors = [link.key for link in found if link.kind == "continued_in"]
    return thread.model_copy(
        update={"links": found, "continued_in": successors[-1] if successors else None}
    )


def _in_time(post: Post) -> tuple[str, int, str]:
    return post.date or "", len(post.id), post.id


def _storable(value: Any) -> Any:
    """The value with its text well formed. One of a wrong type is left for its record to refuse."""
    if isinstance(value, list | tuple):
        return tuple(map(_storable, value))
    return well_formed(value) if isinstance(value, str) else value

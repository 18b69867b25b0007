"""Makes a thread without what not everyone may read, unless the user asked for that too."""

from collections.abc import Iterable, Sequence
from typing import Any

from whyso.records import DESCRIPTION, Post, Thread
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post, make_thread

# All that the store needs to erase a thread that has become private.
_IDENTITY = {"key", "tracker", "tracker_id", "former_keys", "kind", "updated"}


def screened_thread(
    omissions: Omissions,
    *,
    private_as: str | None,
    posts: Sequence[Post],
    withheld: Iterable[str] = (),
    **fields: Any,
) -> Thread:
    """As `make_thread`. If the whole thread is private, `private_as` names such threads."""
    if private_as and not omissions.keeps_private(private_as):
        blank = make_post(
            id=DESCRIPTION, author=None, date=posts[0].date, url=None, body="", markup="plain"
        )
        identity = {name: fields[name] for name in _IDENTITY & fields.keys()}
        return make_thread(title="", posts=[blank], withheld=(DESCRIPTION,), **identity)
    left_out = {post.id for post in posts if not omissions.keeps(restricted=post.restricted)}
    kept = [post for post in posts if post.id not in left_out]
    if private_as:
        kept = [post.model_copy(update={"restricted": True}) for post in kept]
    return make_thread(posts=kept, withheld=sorted({*left_out, *withheld}), **fields)

"""What the store lacks. An answer says so, since "not imported" is not "never said"."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from whyso.records import Notice
from whyso.retrieval.store import Store

if TYPE_CHECKING:
    from whyso.retrieval.search import Search

_STALE_AFTER_DAYS = 7


def gaps(search: "Search") -> tuple[Notice, ...]:
    """The gaps that a sync would close. Every answer names them."""
    store, found = search.store, []
    if search.index.is_partial():
        text = "Some passages can be found by keyword only so far; `whyso sync` embeds them."
        found.append(Notice(code="partly_indexed", text=text))
    unfinished = store.sources.unfinished()
    for source in store.sources.listed():
        if source.name in unfinished:
            text = f"{source.name} has not been read to its end; `whyso sync` goes on with it."
            found.append(Notice(code="source_incomplete", text=text))
        elif source.live and source.read:
            with store.db.decoding(f"the source {source.name}"):
                days = (datetime.now(UTC) - datetime.fromisoformat(source.read)).days
            if days >= _STALE_AFTER_DAYS:
                text = f"{source.name} was last read {days} days ago; `whyso sync` updates it."
                found.append(Notice(code="source_stale", text=text))
    return tuple(found)


def missing_comments(store: Store) -> tuple[Notice, ...]:
    """For a result that rests on what was *not* found, such as "nothing on record"."""
    text = "came without some or all of its comments, where most reasons are."
    return tuple(
        Notice(code="comments_missing", text=f"{name} {text}")
        for name in store.sources.lacking_comments()
    )

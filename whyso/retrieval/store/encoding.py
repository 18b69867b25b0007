"""Threads and posts as the JSON that the store keeps, and the digests that tell them apart."""

import hashlib
import json
from collections.abc import Collection

from pydantic import BaseModel

from whyso.records import Thread

# What is added to a thread when it is read from the store.
_ADDED_ON_READING = {
    *("source", "mined", "problem", "solutions", "decision", "maintainers"),
    *("fate", "fate_quote", "fate_inferred", "positions", "elsewhere"),
}
# What the store needs to put copies together. It changes nothing that a user or a miner sees.
_BOOKKEEPING = {"updated", "complete", "withheld", "tracker_id", "former_keys", "restricted"}
# Who has what standing. No miner reads it, so a thread that gains it keeps what was mined.
_STANDING = {
    "labels",
    "state_reason",
    "closed_by",
    "closing_commit",
    "wordless_reviews",
    "association",
    "verdict",
}


def fields_json(record: BaseModel, without: Collection[str] = ()) -> str:
    """A record as JSON, with the fields that its public JSON leaves out."""
    fields = {name: value for name, value in vars(record).items() if name not in without}
    return json.dumps(fields, default=vars)


def heading_json(thread: Thread) -> str:
    return fields_json(thread, {*_ADDED_ON_READING, "posts"})


def copy_json(thread: Thread) -> str:
    return fields_json(thread, _ADDED_ON_READING)


def edition_of(thread: Thread) -> str:
    """Changes whenever what the thread says does."""
    unsaid = {*_BOOKKEEPING, *_STANDING}
    heading = fields_json(thread, {*_ADDED_ON_READING, *unsaid, "posts", "links"})
    linked = json.dumps(sorted({link.key for link in thread.links}))
    return digest("".join([heading, linked, *(fields_json(post, unsaid) for post in thread.posts)]))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]

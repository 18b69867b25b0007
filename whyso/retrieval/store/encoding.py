"""Threads and posts as the JSON that the store keeps, and the digests that tell them apart."""

import hashlib
import json
from collections.abc import Collection

from pydantic import BaseModel

from whyso.records import Thread

# What is added to a thread when it is read from the store.
_ADDED_ON_READING = {"source", "mined", "problem", "solutions", "decision"}
# What the store needs to put copies together. It changes nothing that a user or a miner sees.
_BOOKKEEPING = {"updated", "complete", "withheld", "tracker_id", "former_keys", "restricted"}


def fields_json(record: BaseModel, without: Collection[str] = ()) -> str:
    """A record as JSON, with the fields that its public JSON leaves out."""
    return json.dumps({name: value for name, value in record if name not in without}, default=dict)


def heading_json(thread: Thread) -> str:
    return fields_json(thread, {*_ADDED_ON_READING, "posts"})


def copy_json(thread: Thread) -> str:
    return fields_json(thread, _ADDED_ON_READING)


def edition_of(thread: Thread) -> str:
    """Changes whenever what the thread says does."""
    heading = fields_json(thread, {*_ADDED_ON_READING, *_BOOKKEEPING, "posts"})
    return digest("".join([heading, *(fields_json(post, _BOOKKEEPING) for post in thread.posts)]))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]

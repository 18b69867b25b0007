"""The record, in SQLite: sources, their threads and posts, and what was mined from them."""

from whyso.retrieval.store.store import Effect, Store

__all__ = ["Effect", "Store"]

"""The record, in SQLite: sources, their copies of threads, and what was mined from those."""

from whyso.retrieval.store.store import Store

__all__ = ["Store"]

"""Trackers read over HTTP: where they are, their tokens, and what changed in them."""

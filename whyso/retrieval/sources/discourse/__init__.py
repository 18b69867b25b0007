"""Discourse forums: live, and saved topics."""

"""Turns a record into terminal text, Markdown or HTML."""

"""Jira Cloud and Data Center: their exports, the live service, and links to issues."""

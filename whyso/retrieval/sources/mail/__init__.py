"""Mailing lists: mbox, Maildir, .eml and Pipermail's archives."""

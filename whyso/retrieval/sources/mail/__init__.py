"""Mailing lists: mbox, Maildir, .eml and Pipermail's archives."""

from whyso.retrieval.sources.mail.messages import Mail, is_mail, read_mails
from whyso.retrieval.sources.mail.threads import mail_threads

__all__ = ["Mail", "is_mail", "mail_threads", "read_mails"]

"""The single mails in a file, with their headers and bodies decoded."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import MessageError
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from typing import NamedTuple

from whyso.records import Markup, Notice
from whyso.retrieval.sources.decoding import decoded, encoding_of
from whyso.retrieval.sources.malformed import MALFORMED, skipped

# The line that opens each mail of an mbox. The `mailbox` module takes any line that starts with
# "From " for one, but Pipermail leaves such lines in bodies, so a date and a header must follow.
_ENVELOPE = rb"From [^\n]{0,200}?(\w{3} \w{3} +\d\d? \d\d:\d\d[^\n]{0,40})\n(?=[!-9;-~]+:)"
# `git format-patch` writes this date, and its output is often pasted into a mail.
_NEXT_ENVELOPE = re.compile(rb"\n(?!From \w{40,64} Mon Sep 17 00:00:00 2001)" + _ENVELOPE)
_FIRST_ENVELOPE = re.compile(_ENVELOPE)
_ESCAPED_FROM = re.compile(r"\n>(>*From )")
_FLOWED_LINES = re.compile(r"^(?:(?!>|-- \r?\n).+ \r?\n(?![>\r\n]))+", re.MULTILINE)
_HEADERS = re.compile(rb"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_MESSAGE_ID = re.compile(r"<([^<>]+)>")
_PIPERMAIL_SENDER = re.compile(r"\S+ at \S+ \((.*)\)")
_PLAIN_HEADERS = HeaderRegistry(use_default_map=False)
_LONGEST_SENDER = 500
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Mail(NamedTuple):
    id: str
    references: tuple[str, ...]  # the ids of the mails that it follows
    subject: str
    author: str
    date: datetime | None
    body: str
    markup: Markup
    url: str | None
    guessed_encoding: str  # of the body, if it is in doubt


def is_mail(content: bytes) -> bool:
    opening = content[:100_000].removeprefix(_BYTE_ORDER_MARK).lstrip()
    if _FIRST_ENVELOPE.match(opening):
        return True
    headers = _HEADERS.match(opening)
    names = set(re.findall(rb"(?m)^([\w-]+):", headers[0].lower())) if headers else set()
    return b"from" in names and bool(names & {b"message-id", b"subject", b"date", b"received"})


def read_mails(name: str, content: bytes) -> Iterator[Mail | Notice]:
    """The mails of an mbox, or the one in an .eml or Maildir file."""
    for number, (source, delivered) in enumerate(_split(content), 1):
        try:
            yield _mail(message_from_bytes(source), delivered)
        except (*MALFORMED, MessageError) as error:
            yield skipped(f"{name}, message {number},", error)


def _split(content: bytes) -> Iterator[tuple[bytes, str]]:
    """Each mail, with the date on its envelope if it has one."""
    content = content.removeprefix(_BYTE_ORDER_MARK).lstrip()
    envelope = _FIRST_ENVELOPE.match(content)
    if not envelope:
        yield content, ""
    while envelope:
        following = _NEXT_ENVELOPE.search(content, envelope.end())
        yield (
            content[envelope.end() : following and following.start()],
            envelope[1].decode("latin-1"),
        )
        envelope = following


def _mail(message: Message, delivered: str) -> Mail:
    raw_headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}

    def header(name: str) -> str:
        value = raw_headers.get(name, "")
        if not value.isascii():
            value = decoded(value.encode(errors="surrogateescape"))
        return " ".join(value.split())

    if not (header("from") or header("message-id")):
        raise ValueError("it has neither a From nor a Message-ID header")
    guesses: list[str] = []
    body, markup = _body(message, guesses)
    if delivered:
        body = _ESCAPED_FROM.sub(r"\n\1", "\n" + body)[1:]
    body = body.rstrip()
    ids = _ids(header("message-id")) or header("message-id").strip("<>").split()
    identity = "\0".join((header("from"), header("date"), header("subject"), body))
    url = header("archived-at").strip("<>").replace(" ", "")
    return Mail(
        id=ids[0] if ids else made_up_id(identity),
        references=(*_ids(header("references")), *_ids(header("in-reply-to"))[:1]),
        subject=_words(header("subject")),
        author=_name(header("from")[:_LONGEST_SENDER]),
        date=_date(header("date")) or _date(delivered),
        body=body,
        markup=markup,
        url=url if url.startswith(("https://", "http://")) else None,
        guessed_encoding=guesses[0] if guesses else "",
    )


def made_up_id(identity: str) -> str:
    """An id for a mail that has none of its own. It is the same each time the mail is read."""
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:24] + "@no-id.invalid"


def _ids(header: str) -> list[str]:
    return _MESSAGE_ID.findall(header.replace(" ", ""))


def _body(message: Message, guesses: list[str]) -> tuple[str, Markup]:
    """The plain text, or else the HTML. Encodings that are in doubt are added to `guesses`."""
    parts = list(_inline_parts(message))
    plain, html = (
        "\n\n".join(_text(part, guesses) for part in parts if part.get_content_type() == wanted)
        for wanted in ("text/plain", "text/html")
    )
    return (html, "html") if html and not plain.strip() else (plain, "mail")


def _inline_parts(part: Message) -> Iterator[Message]:
    """Unlike `Message.walk`, this stays out of attachments and of enclosed mails."""
    if part.get_content_maintype() != "multipart":
        if part.get_content_disposition() != "attachment":
            yield part
    elif not part.is_multipart():
        raise ValueError("its MIME parts lack the boundary that its Content-Type names")
    else:
        for inner in part.get_payload():
            if isinstance(inner, Message) and not inner.get_filename():
                yield from _inline_parts(inner)


def _text(part: Message, guesses: list[str]) -> str:
    payload = part.get_payload(decode=True)
    if not payload or not isinstance(payload, bytes):
        return ""
    encoding = encoding_of(payload, part.get_content_charset())
    guesses += [] if encoding.is_sure else [encoding.name]
    text = payload.decode(encoding.name, errors="replace")
    # With DelSp=yes, the space that ends a wrapped line was added, perhaps inside a word.
    if str(part.get_param("delsp")).lower() == "yes":
        return _FLOWED_LINES.sub(lambda lines: re.sub(r" \r?\n", "", lines[0]), text)
    return text


def _words(header: str) -> str:
    """A header with its encoded words, such as `=?utf-8?q?Zo=C3=AB?=`, decoded."""
    return str(_PLAIN_HEADERS("text", header)) if "=?" in header else header


def _name(sender: str) -> str:
    """The person's name, or else what stands before the @ of their address."""
    pipermail = _PIPERMAIL_SENDER.fullmatch(sender)
    name, address = (pipermail[1], "") if pipermail else parseaddr(sender.replace(" at ", "@"))
    # A list that sends mail under its own address signs it "Ann Lee via dev".
    name = re.sub(r" via \S+$", "", _words(name)).strip("\"' ")
    only_address = re.fullmatch(r"([^\s@]+)(?:@| at )[^\s.]+\.\S+", name or address)
    return only_address[1] if only_address else name or address


def _date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    # A computer whose clock was never set says 1970, and some old programs wrote 2001 as 101.
    return moment if moment.year > 1970 else None

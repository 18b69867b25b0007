"""A plain-text mail as blocks: the writer's own prose, what they quote, and code.

List footers, PGP signatures and the stubs of removed attachments are left out.
"""

import re
from collections.abc import Generator, Iterator

from whyso.text.blocks import Block
from whyso.text.mail_headers import ADDRESS, DATE, mail_headers
from whyso.text.wrapped import wrapped_blocks

# Pipermail, Mailman's archiver, puts this line before each attachment.
_NEXT_PART = "\n-------------- next part --------------\n"
_STUB = re.compile(r"An? [^\n]{1,60} scrubbed\.\.\.\n")
_PGP = re.compile(
    r"-----BEGIN PGP (?:SIGNED MESSAGE-----\n(?:Hash: .*\n)?"
    r"|SIGNATURE-----\n(?:.*\n){1,40}?-----END PGP SIGNATURE-----)"
)
# Most programs quote with ">". Some use "|", and Emacs can put a name before the ">".
_QUOTE_MARK = r"(?:[ \t]{0,8}>|\|(?=\s)| {1,8}[A-Z]\w{0,15}>(?=\s))"
_QUOTED_LINES = re.compile(rf"^((?:{_QUOTE_MARK}.*\n)+)", re.MULTILINE)
_QUOTE_MARKS = re.compile(rf"\n{_QUOTE_MARK}[> \t]*")
_PYTHON_SESSION = re.compile(r"(?:[ \t]*>>>(?: .*)?\n)+")
_INDENTED_LINES = re.compile(r"(?:\n*(?:  |\t).*\n)+")
_BLANK_LINES = re.compile(r"\n\s*\n")

_WROTE = re.compile(r"\b(?:wrote|writes|said|schrieb|a .crit|escribi.|scritto|napisa.)(?!\w)")
_ATTRIBUTION_START = re.compile(r"(?:On|Le|Am|El|Il|Op|Den|At|In|Quoting|Excerpts from) |[\d*]|---")

# A bare "--" with a blank line under it only parts two sections.
_SIGNATURE = re.compile(r"^(?:-- +\n|--\n(?=.))", re.MULTILINE)
_MOST_SIGNATURE_LINES = 12
_FOOTER = re.compile(
    r"^((?:[-_]{20,}\s(?:.*\n)?.*(?:mailing list|[Uu]nsubscribe|Do You Yahoo)"
    r"|(?:-- ?\n)?(?:You received this message because|To (?:unsubscribe|UNSUBSCRIBE)\b)"
    r"|(?:(?:Sent|Top-posted) (?:from|with|via) (?:my |[A-Z])|Get Outlook for ).{0,70}$)"
    r".*(?:\n.+)*)",
    re.MULTILINE,
)
_LIST_FOOTER = re.compile(
    r"^[-_]{20}|You received this message|unsubscribe.{0,80}(?:\w@\w|://)", re.I | re.S
)
_QUOTED_FOOTER = re.compile(r"[-_]{20}|^\S+ mailing list$", re.MULTILINE)
_CLOSING = r"(?i:cheers|(?:best |kind )?regards|best(?: wishes)?|thanks|sincerely)"
_SIGNER = r"[\w?.-]+(?: [A-Z][\w?.-]*){0,2}"
# A closing word with a name after it, or a name alone, in the last lines.
_SIGN_OFF = re.compile(
    rf"\n\s{{0,60}}(?:{_CLOSING}[,.!]?(?:[^\S\n]*\n\s*{_SIGNER}| [A-Z]\w+\.?)?"
    r"|(?:--?|[~/]) ?[A-Za-z]+|(?<=\n\n)[A-Z][a-z?]+[A-Z]?(?: [A-Z][\w?]*){0,2})\Z"
)
_PATCH = re.compile(
    r"^((?:diff -|Index: \S+\n===|--- \S.*\n\+\+\+ |\*\*\* \S.*\n--- |@@ -\d).*\n"
    r"(?:\n?(?:[-+ \t@\\!=*]|diff |[Ii]ndex|(?:new|deleted) file|RCS file|retrieving ).*\n)*)",
    re.MULTILINE,
)
_FULL_LINE = 68


def mail_blocks(body: str) -> Iterator[Block]:
    letter, *attachments = f"\n{body}\n".replace("\xa0", " ").split(_NEXT_PART)
    # Splitting leaves the writer's own stretches at the even places, and quotes between them.
    stretches = _QUOTED_LINES.split(_PGP.sub("", letter) + "\n")
    above, in_earlier_mail = "", False
    for own, quoted in zip(stretches[::2], [*stretches[1::2], ""], strict=True):
        spilled, own = _spill(above, own, quoted)
        if _PYTHON_SESSION.fullmatch(above):
            yield Block("code", (above + spilled).rstrip())
        elif above:
            yield from _quote_blocks(above + spilled)
        if in_earlier_mail:
            yield from _quote_blocks(own)
        elif own.strip():
            in_earlier_mail = yield from _unmarked_blocks(own, before_quote=bool(quoted))
        above = quoted
    for attachment in attachments:
        if not _STUB.match(attachment):
            yield Block("code", attachment.strip())


def _spill(above: str, own: str, below: str) -> tuple[str, str]:
    """Parts `own` into the lines that belong to the quote above it, and the rest.

    A mail program that wraps a long quoted line often marks only the first piece.
    """
    if not above or not own.partition("\n")[0].strip():
        return "", own
    paragraph, *rest = _BLANK_LINES.split(own, maxsplit=1)
    last_line = above[:-1].rpartition("\n")[2].rstrip()
    was_full = len(last_line) + len(paragraph.split(maxsplit=1)[0]) >= _FULL_LINE
    signs = (
        not last_line.endswith((".", "?", "!", ":", ")")),
        own[0].islower(),
        below and not rest,
    )
    if _PYTHON_SESSION.fullmatch(above) or (was_full and sum(map(bool, signs)) >= 2):
        return paragraph, "".join(rest)
    return "", own


def _quote_blocks(text: str) -> Iterator[Block]:
    unmarked = _QUOTE_MARKS.sub("\n", "\n" + text)
    for paragraph in _BLANK_LINES.split(unmarked):
        footer = "/listinfo/" in paragraph and _QUOTED_FOOTER.search(paragraph)
        yield Block("quote", " ".join(paragraph[: footer.start() if footer else None].split()))


def _unmarked_blocks(text: str, *, before_quote: bool) -> Generator[Block, None, bool]:
    """Text without quote marks. Returns whether it ends inside someone else's mail."""
    lines = text.split("\n")
    if header := next(mail_headers(lines, attributions=not before_quote), None):
        start, end = (sum(len(line) + 1 for line in lines[:count]) for count in header)
    else:
        start = end = _attribution_start(text) if before_quote else len(text)
    yield from _own_blocks(text[:start])
    if not header:
        yield Block("code", " ".join(text[start:].split()))
        return False
    # Indentation shows where the quote ends, and the reply goes on below it.
    indented = _INDENTED_LINES.match(text, end)
    yield from _quote_blocks(text[start : indented.end() if indented else None])
    if indented:
        yield from _own_blocks(text[indented.end() :])
    # If only more fields follow, the earlier mail is the marked quote below, and ends with it.
    return not indented and any(
        ":" not in line and line.count(" ") > 3 for line in text[end:].split("\n")
    )


def _own_blocks(text: str) -> Iterator[Block]:
    # What looks like a footer or a signature may be prose after all, so it stays to be searched.
    parts = _FOOTER.split(text)
    footers = [footer for footer in parts[1::2] if not _LIST_FOOTER.search(footer)]
    letter, signature = _split_signature("".join(parts[::2]))
    for place, part in enumerate(_PATCH.split(letter)):
        yield from [Block("code", part.rstrip())] if place % 2 else _letter_blocks(part)
    yield from (Block("code", " ".join(part.split())) for part in [signature, *footers])


def _attribution_start(text: str) -> int:
    """Where the closing "On Monday, Ann wrote:" begins, in any language. It may be wrapped."""
    text = text.rstrip()
    lines = _BLANK_LINES.split(text[-400:])[-1].split("\n")[-3:]
    endings = ["\n".join(lines[first:]) for first in range(len(lines))]
    for ending in endings:
        words = " ".join(ending.split())
        dated = _ATTRIBUTION_START.match(words) and DATE.search(words[:50])
        if dated and (words.endswith(":") or ADDRESS.search(words)):
            return len(text) - len(ending)
    line = lines[-1].strip()
    names_writer = ADDRESS.search(line) or (_WROTE.search(line) and len(line.split()) <= 8)
    if (names_writer and line.endswith((":", "]", ">"))) or re.fullmatch(r"\[.{2,60}\]", line):
        wrapped = len(lines) > 1 and (line.startswith(("wrote", "<")) or lines[-2].endswith("<"))
        return len(text) - len(endings[-2 if wrapped else -1])
    return len(text)


def _split_signature(text: str) -> tuple[str, str]:
    for mark in _SIGNATURE.finditer(text, max(0, len(text) - 100 * _MOST_SIGNATURE_LINES)):
        if sum(map(bool, text[mark.end() :].split("\n"))) <= _MOST_SIGNATURE_LINES:
            return text[: mark.start()], text[mark.end() :]
    return text, ""


def _letter_blocks(text: str) -> Iterator[Block]:
    text = text.strip()
    sign_off = _SIGN_OFF.search(text, max(0, len(text) - 60))
    end = sign_off.start() if sign_off else len(text)
    for paragraph in _BLANK_LINES.split(text[:end]):
        for kind, words in wrapped_blocks(paragraph):
            is_attribution = words.endswith("wrote:") and ADDRESS.search(words[-60:])
            yield Block("code" if is_attribution else kind, words)
    yield Block("code", " ".join(text[end:].split()))

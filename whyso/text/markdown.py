"""GitHub's Markdown as blocks."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, paragraph, reference
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from whyso.text.blocks import Block, Kind, heading, is_title, paragraph_blocks
from whyso.text.struck import CLOSE, OPEN

_DEEPEST = 40
_QUOTES_AHEAD = 4
# A comment is hidden on the page, unless it is part of fenced code.
_HIDDEN = re.compile(
    r"(?P<code>^ {0,3}```[^`\n]*\n.*?(?:^ {0,3}```|\Z))|^ {0,3}<!--(?:(?!<!--).)*?-->",
    re.DOTALL | re.MULTILINE,
)
_ONLY_TAGS = re.compile(r"(?:\s*</?(?:details|summary|img|br|p|div|a|table|t[rdh])\b[^<>]*>)+\s*")
_HTML_HEADING = re.compile(r"(?:<details[^<>]*>\s*)?<(?:summary|h[1-6])>.*</(?:summary|h[1-6])>")
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,60})\*\*:?(?: *\n|$)")
_STRIKE_TAG = re.compile(r"<(/?)(?:del|s|strike)>", re.IGNORECASE)
_DEFINITION = re.compile(
    r"\[[^\[\]]+\]:\s*(?:<>|<?(?:https?://|mailto:|www\.|\.{0,2}/|#(?!\d)|[\w./-]+\.(?:md|html)\b))"
)
_MAY_HAVE_MARKS = re.compile(r"[`*_~\[<&]")
_MAY_HAVE_BLOCKS = re.compile(r"^(?:[^\S\n]|[#>+=:-]|\d{1,9}[.)])|[|\0]", re.MULTILINE)
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_LANGUAGE = re.compile(r"[\w+#.,=-]*")


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser drops all that follows its deepest level, so it is never let go that deep."""
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)


def _short_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser would look through all the rest of a post again for each quote in it.

    So a quote is made to end after a few of the lines on which another could begin.
    """
    if silent or not state.src.startswith(">", state.bMarks[start] + state.tShift[start]):
        return silent and blockquote(state, start, end, silent)
    if "deeper" not in state.env:
        lines = state.src.split("\n")
        depths = (line.count(">", 0, len(line) - len(line.lstrip("> \t"))) for line in lines)
        state.env["deeper"] = [n for n, (a, b) in enumerate(pairwise(depths), 1) if b > a]
    place = bisect_right(state.env["deeper"], start) + _QUOTES_AHEAD
    return blockquote(state, start, min([end, *state.env["deeper"][place : place + 1]]), silent)


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[Owner]: ops` has the form of a link's definition, but only one with an address is taken."""
    has_address = _DEFINITION.match(
        state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start]
    )
    return bool(has_address) and reference(state, start, end, silent)


def _inline_marks(state: StateCore) -> None:
    """Parses each paragraph's inline marks. Many have none, and passing them over saves time."""
    for token in state.tokens:
        if token.type == "inline" and _MAY_HAVE_MARKS.search(token.content):
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])
        elif token.type == "inline":
            token.children = [Token("text", "", 0, content=token.content)]


# HTML stays text, so `List<String>` survives; so do backslashes, as in `C:\_new`.
_PARSER = MarkdownIt(
    "commonmark",
    {
        "html": False,
        "maxNesting": _DEEPEST + 2,
        "inline_definitions": True,
        "strikethrough_single_tilde": True,
    },
)
_PARSER.enable(["table", "strikethrough"]).disable("escape")
_PARSER.block.ruler.before("table", "too_deep", _too_deep)
_PARSER.block.ruler.at(
    "blockquote", _short_quote, {"alt": ["paragraph", "reference", "blockquote", "list"]}
)
_PARSER.block.ruler.at("reference", _link_definition)
_PARSER.core.ruler.at("inline", _inline_marks)


def markdown_blocks(body: str) -> Iterator[Block]:
    # Many posts have no markup at all, and the parser takes most of the time of an import.
    if not (_MAY_HAVE_MARKS.search(body) or _MAY_HAVE_BLOCKS.search(body)):
        for lines in body.split("\n\n"):
            yield from paragraph_blocks(lines.split("\n"), "prose")
    else:
        yield from _parsed_blocks(body)


def _parsed_blocks(body: str) -> Iterator[Block]:
    body = _HIDDEN.sub(r"\g<code>", body) if "<!--" in body else body
    lines, tokens = body.split("\n"), _PARSER.parse(body)
    labels = Counter(_LABEL.findall(body.lower()) if "]:" in body else ())
    if _STRIKE_TAG.search(body):
        _mark_strike_tags(tokens)
    quote_depth = 0
    row: list[str] | None = None
    for before, token in pairwise([Token("", "", 0), *tokens]):
        kind: Kind = "quote" if quote_depth else "prose"
        if token.type in ("blockquote_open", "blockquote_close"):
            quote_depth += token.nesting
        elif token.type in ("fence", "code_block"):
            if not _LANGUAGE.fullmatch(token.info.strip()):
                yield Block("code", token.info.strip())
            yield Block("code", token.content.rstrip())
        elif token.type == "definition" and token.map:
            # The address of a link is dropped, but only if a link uses it and nothing else is said.
            if token.meta["title"] or labels[token.meta["label"].lower()] < 2:
                yield Block("code", "\n".join(lines[slice(*token.map)]).strip())
        elif token.type == "tr_open" and token.map:
            row, written = [], lines[token.map[0]]
        elif token.type == "tr_close" and row is not None:
            yield Block(kind, " | ".join([*row, *_surplus_cells(written, len(row))]))
            row = None
        elif token.type == "inline":
            text = _inline_text(token.children or ())
            if row is not None:
                row.append(text)
            elif _is_heading(before, text):
                yield heading(text, kind)
            else:
                yield from _paragraph_blocks(text, kind, _opens_with_title(before, token))
            for child in token.children or ():
                if "title" in child.attrs:  # what a link or an image shows under the pointer
                    yield Block("code", str(child.attrs["title"]))


def _is_heading(opening: Token, text: str) -> bool:
    # A rule right under a paragraph makes it a heading, which its writer seldom means.
    return opening.type == "heading_open" and (opening.markup.startswith("#") or is_title(text))


def _opens_with_title(opening: Token, inline: Token) -> bool:
    """Whether a paragraph's first line is a few bold words. In a list, those are an item."""
    bold = opening.level == 0 and _BOLD_LINE.match(inline.content)
    return is_title(bold[1], most_words=4) if bold else False


def _paragraph_blocks(text: str, kind: Kind, opens_with_title: bool) -> Iterator[Block]:
    if _ONLY_TAGS.fullmatch(text):
        yield Block("code", text)
        return
    lines = text.split("\n")
    if opens_with_title:
        yield heading(lines.pop(0), kind)
    for block in paragraph_blocks(lines, kind):
        yield heading(block.text, kind) if _HTML_HEADING.fullmatch(block.text) else block


def _surplus_cells(line: str, columns: int) -> list[str]:
    """The parser drops the cells for which a table's header has no column."""
    cells = escapedSplit(line.lstrip("> \t").strip().removeprefix("|"))
    return [cell.strip() for cell in cells[columns:] if cell.strip()]


def _mark_strike_tags(tokens: Sequence[Token]) -> None:
    """`<del>` may close in a later paragraph. One that never closes, or is in code, stays text."""
    texts = [child for token in tokens for child in token.children or () if child.type == "text"]
    # The parser lets no NUL through, so it can stand between the texts.
    joined = "\0".join(child.content for child in texts)
    parts: list[str] = []
    done, opening = 0, None
    for tag in _STRIKE_TAG.finditer(joined):
        if not tag[1]:
            opening = tag
        elif opening:
            inside = joined[opening.end() : tag.start()]
            parts += [joined[done : opening.start()], OPEN, inside, CLOSE]
            done, opening = tag.end(), None
    for child, content in zip(texts, "".join([*parts, joined[done:]]).split("\0"), strict=False):
        child.content = content


def _inline_text(tokens: Sequence[Token]) -> str:
    parts: list[str] = []  # one for each token
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(index)
            parts.append("")
        elif token.nesting < 0:
            first = opened.pop()
            parts[first], closing = _marks(tokens, first, index)
            parts.append(closing)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "image":
            parts.append(f"![{token.content}]({token.attrs['src']})")
        else:
            parts.append(token.content)
    return "".join(parts)


def _marks(tokens: Sequence[Token], first: int, last: int) -> tuple[str, str]:
    """What stays of the marks around a link or an emphasis.

    All stays if they are really notation: `a*b*c`, `__init__`, `HEAD~1..HEAD~2` or `calls[i](x)`.
    """
    token = tokens[first]
    before = tokens[first - 1].content[-1:] if first else ""
    after = tokens[last + 1].content[:1] if last + 1 < len(tokens) else ""
    in_word = before.isalnum() or before in (")", "]")
    if token.type == "link_open":
        target = str(token.attrs["href"])
        is_address = not target or re.search(r"[/.#:]", target)
        return ("", "") if is_address else ("[", f"]({_PARSER.normalizeLinkText(target)})")
    if token.markup == "~" and (in_word or after.isalnum()):
        return "~", "~"
    if token.type == "s_open":
        return OPEN, CLOSE
    return (token.markup, token.markup) if in_word or token.markup == "__" else ("", "")

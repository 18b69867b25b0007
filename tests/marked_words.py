"""Random bodies in each markup, of numbered words among stray marks, so that a lost word shows."""

import json
import re

from whyso.text.convert import convert

# Marks whose meaning is to hide what follows, such as `<!--`, are not here.
_ANYWHERE = [
    *["\n", "\n", "\n\n", "\r\n", "\n    ", "\t", ". ", ", ", ": ", "!", '"', "(", ")", "\\", "\f"],
    *["\n> ", "\n>>> ", "\n* ", "\n- ", "\n1. ", "*", "_", "-", "|", "[", "]", "\xa0", "é", "e.g."],
    *["\n-----Original Message-----\n", "\nFrom: ", "\nSent: ", "\nSubject: ", "\nat a.b("],
    *["\nOn 3 Feb 2020, Ann wrote:\n", "\nJun  6 09:12:01 host cron[7]: ", "\n" + "QUJDa9" * 12],
]
_MARKDOWN = [
    *["**", "~~", "~", "`", "\n```", "\n~~~", "\n# ", "\n===\n", "\n---\n", "\n-|-\n", "\n| "],
    *["\n[", "]: ", "](x)", "](x '", "')", "![", "<", ">", "<del>", "</del>", "<br>", "&amp;"],
    *["\n" + "> " * 30, "\n" + "* " * 30, "\n  * ", "\n<details>", "\n[^1]: ", "\n[x]: y "],
]
MARKS = {
    "plain": _ANYWHERE,
    "markdown": [*_ANYWHERE, *_MARKDOWN],
    "record": [*_ANYWHERE, *_MARKDOWN, "\n## Decision\n", "\n## Considered options\n", "\n### "],
    "relay": [*_ANYWHERE, *_MARKDOWN, "\nbq. ", "\n" + "-" * 30 + "\n"],
    "jira": [
        *_ANYWHERE,
        *["{code}", "{code:java}", "{code:title=", "{noformat}", "{quote}", "{panel}", "{color}"],
        *["{panel:title=", "{", "}", "{{", "}}", "{-}", "{*}", " -", "- ", "\nh2. ", "\nbq. "],
        *["\n||", "|\n", "[~", "|https://x.example]", "\n----\n", "&lt;", "\n# "],
    ],
    "html": [
        *_ANYWHERE,
        *["<p>", "</p>", "<li>", "<ul>", "</ul>", "<b>", "</b>", "<br>", "<pre>", "</pre>", "<h2>"],
        *["<table>", "</table>", "<tr>", "</tr>", "<td>", "</td>", "<th>", "<blockquote>", "<del>"],
        *[
            "</del>",
            "</div>",
            "<div>",
            "<script>",
            "&gt;",
            "&",
            "< ",
            "<li>" * 40,
            "<![CDATA[",
            "]]>",
        ],
    ],
    "mail": [
        *_ANYWHERE,
        *[
            "\n--\n",
            "\n-- \n",
            "\n| ",
            "\nCheers,\n",
            "\nSent from my ",
            "\nTo unsubscribe ",
            " wrote:\n",
        ],
        *["\n--- a/x\n+++ b/x\n", "\n@@ -1 +1 @@\n", "\n+", "\n===\n", "x = 1", "/listinfo/"],
        "\n-------------- next part --------------\n",
    ],
}
MARKUPS = [*MARKS, "adf"]
_ADF_NODES = """paragraph heading blockquote bulletList listItem codeBlock panel expand table
tableRow tableCell taskList taskItem decisionItem caption somethingNew""".split()  # noqa: SIM905
# The address of a link and the language of fenced code are no prose.
_NOT_PROSE = re.compile(r"\]\(\s*(?:<[^>]*>|\S+)|(?:```|~~~)[^\S\n]*\S+(?=\s*$)", re.MULTILINE)
_WORD = re.compile(r"word\d+")


def marked_words(random, markup):
    """A body in which no numbered word comes twice."""
    words = (f"word{number}" for number in range(10**9))
    if markup == "adf":
        return json.dumps({"type": "doc", "content": [_adf_node(random, words, depth=4)]})
    # A few marks that come often meet each other in more ways than many that come once.
    marks = [*random.sample(MARKS[markup], 6), "\n"]
    pieces = (
        random.choice(marks) if random.random() < 0.6 else random.choice(["", " "]) + next(words)
        for _ in range(random.randrange(40))
    )
    # A space after each word keeps it from running into a mark that begins with a digit.
    return re.sub(r"(word\d+)\0(?=\d)", r"\1 ", "\0".join(pieces)).replace("\0", "")


def fault_in_converting(body, markup):
    """What is wrong with the body's conversion, or None."""
    text, sentences, quoted = convert(body, markup)
    if lost := set(_WORD.findall(_NOT_PROSE.sub("", body))) - set(_WORD.findall(text)):
        return f"words are lost: {sorted(lost)}"
    edges = [edge for span in sorted([*sentences, *quoted]) for edge in span]
    if edges != sorted(edges) or list(sentences) != sorted(sentences):
        return "spans overlap or are out of order"
    if not all(text[start:end].strip() and "\n" not in text[start:end] for start, end in sentences):
        return "a sentence is blank or runs over a line"
    return None


def _adf_node(random, words, depth):
    if not depth or random.random() < 0.3:
        marks = [{"type": random.choice(["strong", "strike", "code"])}]
        return {"type": "text", "text": next(words) + random.choice(_ANYWHERE), "marks": marks}
    node = {"type": random.choice(_ADF_NODES)}
    if node["type"] == "expand":
        node["attrs"] = {"title": next(words)}
    return node | {"content": [_adf_node(random, words, depth - 1) for _ in range(3)]}

import pytest

from whyso.text.code_comments import comments_in, comments_on
from whyso.text.convert import convert

C = """\
/* Copyright (c) 2020 Someone. Use it as you like. */
#include <limits.h>

/* Tables cannot hold infinity,
 * so this is low. */
#define WINDOW 4
char *site = "http://a.example /* no comment */";
int low; // Only this line.
int high;

// One thought
// on two lines.
int near;

int far;
"""
PYTHON = '''\
def wait():
    """Sockets drop."""
    return "# no comment"
'''


@pytest.mark.parametrize(
    ("path", "source", "line", "expected"),
    [
        ("a.c", C, 2, []),
        ("a.c", C, 7, ["Tables cannot hold infinity,\nso this is low."]),
        ("a.c", C.replace("\n", "\r\n"), 13, ["One thought\non two lines."]),
        ("a.c", C.replace("int low;", "\nint low;"), 9, ["Only this line."]),
        ("a.c", C.replace("int low;", "\nint low;"), 10, []),
        ("a.c", C, 15, []),
        ("a.py", PYTHON, 1, ["Sockets drop."]),
        ("a.py", PYTHON, 3, ["Sockets drop."]),
        ("a.sql", "\n\n-- Old clients need it.\nSELECT 1;", 4, ["Old clients need it."]),
        ("a.unknown-kind", "# Perhaps a comment.\nx", 2, []),
    ],
)
def test_a_line_gets_the_comments_that_are_about_it(path, source, line, expected):
    assert [comment.text for comment in comments_on({line}, path, source)] == expected


@pytest.mark.parametrize(
    "bookkeeping",
    [
        "Signed-off-by: Ann <ann@example.invalid>\nChange-Id: I1234",
        "ACKs for top commit:\n  ann:\n    utACK 1a2b3c4 since it is much faster now",
        "Reviewers: ann, bob",
        "Fixes #12, #13.",
        "This reverts commit 1a2b3c4d5e6f.",
        "(cherry picked from commit 1a2b3c4)",
    ],
)
@pytest.mark.parametrize(
    "reason",
    ["Fixes a crash on ARM64.", "Side-effect: idle sockets stay open.", "The ACK may be lost."],
)
def test_a_commit_body_keeps_only_what_its_author_says(reason, bookkeeping):
    assert convert(f"{reason}\n\n{bookkeeping}", "commit").text == reason


@pytest.mark.parametrize(
    ("path", "source", "definitions"),
    [
        (
            "A.java",
            "/** a */\nclass Log {\n// b\n@X int size;\nvoid add() {\n// c\nint n;}}",
            "Log Log.size Log.add",
        ),
        (
            "a.h",
            "/* a */\nLIB_API int run(char *p) LIB_NONNULL(1);\n\n// b\n#define MOST 3\n",
            "run MOST",
        ),
        ("a.cc", "// a\nvoid Log::add() {}\n", "Log::add"),
        ("a.cs", "class Log {\n/// a\npublic int Size() { return 1; } }", "Log.Size"),
        ("a.go", "package a\n// a\ntype Log struct{}\n// b\nfunc (l Log) Add() {}", "Log Add"),
        ("a.py", '# a\nMOST = 3\nclass Log:\n  @x\n  def add():\n    """b"""\n', "MOST Log.add"),
        ("a.rs", "impl Log {\n/// a\n#[inline]\nfn add() {} }", "Log.add"),
        ("a.ts", "// a\nexport const add = () => {\n// b\nlet n = 1 }", "add add"),
        ("a.tsx", "// a\nfunction Page() { return <a>// text</a> }", "Page"),
        ("a.js", "const pattern = /[/*]/; class Log {\n// a\nadd() {} }", "Log.add"),
        ("a.rb", "# a\ndef add\n  x = 1\n  # b\n  x\nend\n", "add add"),
    ],
)
def test_a_comment_knows_the_definition_that_it_stands_by(path, source, definitions):
    assert [comment.definition for comment in comments_in(path, source)] == definitions.split()


def test_a_header_keeps_what_is_not_its_licence():
    header = "# Copyright Someone\n#\n# No warranty is given.\n#\n# This file polls.\n"
    assert [comment.text for comment in comments_in("a.py", header)] == ["This file polls."]


def test_a_comments_sentences_have_no_tags_and_no_dead_code():
    body = "Uses a {@link Queue}, as <b>order</b> matters.<p>\nint n = size();\n@param n how many"
    text, sentences, _ = convert(body, "comment")
    assert [text[start:end] for start, end in sentences] == ["Uses a Queue, as order matters."]

import pytest

from whyso.text.code_comments import comments_on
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

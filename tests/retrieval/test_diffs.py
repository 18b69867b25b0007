import pytest

from whyso.errors import SourceError
from whyso.retrieval.diffs import hunks_by_file, removed_from

DIFF = """\
A mail's words.
--- a/a.sql\t2024-01-01
+++ b/a.sql
@@ -2,3 +2,2 @@ a function
 one

--- a comment that looks like a header
\\ No newline at end of file
--- /dev/null
+++ b/new.sql
@@ -0,0 +1 @@
+new
"""
OLD = "one\n\n-- a comment that looks like a header"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("source", "numbers"), [(f"x\n{OLD}", [4]), (f"x\nx\n{OLD}\n{OLD}", [5]), ("other", None)]
)
def test_the_removed_lines_are_found_where_their_hunk_fits(source, numbers, ending):
    [(name, hunks)] = hunks_by_file(DIFF.replace("\n", ending)).items()
    assert (name, removed_from(source.replace("\n", ending), hunks)) == ("a/a.sql", numbers)


@pytest.mark.parametrize(
    ("diff", "cause"),
    [
        ("Just words.", "not a unified diff"),
        (DIFF.partition("--- a comment")[0], "a.sql is cut short"),
        ("--- a/a\n+++ b/a\n@@@ -1 -1 +1 @@@", "diff of a merge"),
    ],
)
def test_a_bad_diff_gets_its_cause(diff, cause):
    with pytest.raises(SourceError, match=cause):
        hunks_by_file(diff)

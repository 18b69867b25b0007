"""What Jira's JSON, XML and CSV say besides their comments, and how they may be damaged."""

import pytest
from exports import csv_text, read, rss
from helpers import jira_issue, saved, texts_by_post

from whyso.records import DESCRIPTION, Notice
from whyso.retrieval.sources.omissions import Omissions

REASON = "We chose WebP, because the files are a third of the size."


def one_row(**columns):
    titles = [name.replace("_", " ") for name in columns]
    return csv_text([["Issue key", "Summary", *titles], ["EX-1", "Title", *columns.values()]])


def outline(text):
    return [each.text if isinstance(each, Notice) else each.key for each in read(text)]


@pytest.mark.parametrize(
    ("status", "resolution", "ending"),
    [
        *(("Closed", name, "done") for name in ("Done", "Erledigt", "Terminé", "完了", "Shipped")),
        *(("Closed", name, "dropped") for name in ("Won’t Do", "Duplikat", "Not A Problem")),
        ("Closed", "Handed over", "closed"),
        ("Geschlossen", "", "closed"),
        ("Offen", "Nicht erledigt", "open"),
    ],
)
def test_an_ending_is_the_same_in_any_language_and_form(status, resolution, ending):
    exports = (
        jira_issue(status={"name": status}, resolution={"name": resolution}),
        rss(f"<status>{status}</status><resolution>{resolution}</resolution>"),
        one_row(Status=status, Resolution=resolution),
    )
    assert [read(export)[0].ending for export in exports] == [ending] * 3


@pytest.mark.parametrize(
    ("export", "ending"),
    [
        (jira_issue(resolution={"id": "10000", "name": "Imekamilika"}), "done"),
        (jira_issue(resolution={"id": "10000", "name": "Works as Designed"}), "dropped"),
        (jira_issue(status={"name": "Live", "statusCategory": {"key": "done"}}), "closed"),
        (rss('<resolution id="-1">Haijatatuliwa</resolution>'), "open"),
    ],
)
def test_jiras_own_ids_stand_in_for_names_that_are_not_known(export, ending):
    assert read(export)[0].ending == ending


@pytest.mark.parametrize(
    "export",
    [
        jira_issue(customfield_1=REASON) | {"names": {"customfield_1": "Design rationale"}},
        jira_issue(
            customfield_1={
                "type": "doc",
                "content": [{"type": "paragraph", "content": [{"type": "text", "text": REASON}]}],
            }
        )
        | {"names": {"customfield_1": "Design rationale"}},
        rss(
            '<customfields><customfield id="customfield_1">'
            "<customfieldname>Design rationale</customfieldname><customfieldvalues>"
            f"<customfieldvalue>{REASON}</customfieldvalue>"
            "</customfieldvalues></customfield></customfields>"
        ),
        {
            "issues": [jira_issue(customfield_1=REASON)],
            "names": {"customfield_1": "Design rationale"},
        },
        one_row(**{"Custom field (Design rationale)": REASON}),
    ],
)
def test_prose_in_a_custom_field_is_a_post_under_its_name(export):
    [thread] = read(export)
    assert thread.posts[1].text == f"Design rationale\n{REASON}"
    assert REASON in [quote.text for quote in thread.sentences()]


def test_a_custom_field_is_neither_doubled_nor_erased_by_another_export(importer, store, tmp_path):
    named = jira_issue(summary="Title", customfield_1=REASON) | {"names": {"customfield_1": "Why"}}
    importer.add(saved(tmp_path / "a.json", named))
    importer.add(saved(tmp_path / "b.csv", one_row(**{"Custom field (Why)": REASON})))
    importer.add(saved(tmp_path / "c.json", jira_issue(summary="Title", updated="2025-01-01")))
    assert texts_by_post(store)["EX-1"][2][1:] == [("customfield_1", "unknown", f"Why\n{REASON}")]


@pytest.mark.parametrize(
    "value",
    ["0|i0001z:", "Mon Feb 06 10:58:04 UTC 2012", "{a=b c, is not set here}", {"value": "Yes"}, 3],
)
def test_a_custom_field_of_data_is_no_post(value):
    assert len(read(jira_issue(customfield_1=value))[0].posts) == 1


@pytest.mark.parametrize(
    "export",
    [
        jira_issue(comments=["Secret."], security={"name": "Staff"}),
        rss('<description>Secret.</description><security id="1">Staff</security>'),
        one_row(Description="Secret.", Security_Level="Staff"),
    ],
)
def test_an_issue_with_a_security_level_is_restricted(export):
    omissions = Omissions()
    [thread] = read(export, omissions)
    assert (thread.key, thread.withheld, thread.title) == ("EX-1", (DESCRIPTION,), "")
    assert not any(post.raw for post in thread.posts)
    assert "restricted_left_out" in [notice.code for notice in omissions.notices()]
    [kept] = read(export, Omissions(keep_restricted=True))
    assert kept.posts[-1].text == "Secret." and all(post.restricted for post in kept.posts)


def test_that_a_csv_cannot_say_what_is_restricted_is_said_once():
    omissions = Omissions()
    for _ in range(2):
        read(one_row(Comment="2024-01-02;ann;Yes."), omissions)
    assert [notice.code for notice in omissions.notices()] == ["restrictions_unknown"]


def test_a_copy_says_what_it_holds_and_withholds():
    issue = jira_issue(comments=["A.", {"body": "B.", "jsdPublic": False}])
    moves = [{"items": [{"field": "Key", "fromString": "OLD-7"}, {"field": "status"}]}]
    [thread] = read(issue | {"id": "901", "changelog": {"histories": moves}})
    assert (thread.complete, thread.withheld) == (("comments",), ("101",))
    assert (thread.tracker_id, thread.former_keys) == ("901", ("OLD-7",))
    issue["fields"]["comment"]["total"] = 30
    assert read(issue)[0].complete == read(rss(""))[0].complete == read(one_row())[0].complete == ()
    [thread] = read(rss('<comments><comment id="5" rolelevel="Staff">B.</comment></comments>'))
    assert (thread.complete, thread.withheld, thread.tracker_id) == (("comments",), ("5",), "901")


@pytest.mark.parametrize(
    "pattern",
    ["Comment_{}", "Comment.{}", "Comment {}", "Comment{}", "Comment ({})", "Comment...{}"],
)
def test_numbered_comment_columns_are_all_read(pattern):
    header = ["Issue key", "Summary", *(pattern.format(n) for n in (1, 2, 3))]
    [thread] = read(csv_text([header, ["EX-1", "T", *(f"2024-01-02;ann;{x}" for x in "ABC")]]))
    assert [post.text for post in thread.posts[1:]] == ["A", "B", "C"]


def test_comments_in_a_column_of_another_name_are_named():
    cell = "2024-01-02 08:30;ann;Yes."
    assert "(field7)" in outline(one_row(Comment=cell, Field7=cell, Attachment=cell))[1]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('A-1;T;"Open\nA-2;T;D\nA-3;T;D\n', ["line 2, was skipped: a quotation", "A-2", "A-3"]),
        ('A-1;T;"Open\nmore\nA-2;T;"D"\n', ["line 2, was skipped: a quotation", "A-2"]),
        ('A-1;T;D\nA-2;T;"They are not', ["A-1", "line 3, was skipped: the file ends too early"]),
        ('A-1;T;"They\nare\n', ["line 2, was skipped: the file ends too early"]),
        ("A-1;T;D\nA-2;Cut sh", ["A-1", "line 3, was skipped: the file ends too early"]),
        ('A-1;"The "big" one";5" wide\nA-2;T;"Like\nA-9;T;D"', ["A-1", "A-2"]),
        ("A-1;Cut sh", ["seems to end too early", "A-1"]),
        ("A-1;T\nA-2;T", ["A-1", "A-2"]),
    ],
)
def test_a_damaged_row_is_named_and_the_others_are_read(rows, expected):
    found = outline("Issue key;Summary;Description\n" + rows)
    assert all(part in each for part, each in zip(expected, found, strict=True))


@pytest.mark.parametrize("pasted", ["\x1b[31m", "&#27;[0m", "\x00", "&#x8;", "\x0c", "\uffff"])
def test_a_control_character_does_not_spoil_an_xml_export(pasted):
    first, second = read("\n" + rss(f"<description>It {pasted}FAILED.</description>", ""))
    assert (first.posts[0].text.split(), second.key) == (["It", "FAILED."], "EX-2")

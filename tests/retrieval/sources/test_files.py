import gzip
import io
import json
import tarfile
import zipfile

import pytest
from exports import csv_text, read
from helpers import jira_issue, saved, texts_by_post
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import SourceError
from whyso.records import Notice, Post, Thread
from whyso.retrieval.sources import files
from whyso.retrieval.sources.omissions import Omissions

HEADER = [
    "Summary",
    "Issue key",
    "Created",
    "Reporter",
    "Reporter Id",
    "Description",
    "Comment",
    "Comment",
]
ROW = [
    "Café queue",
    "EX-1",
    "03/Sep/25 9:06 AM",
    "Sam",
    "id1",
    "One.\nTwo.",
    "05/Sep/25 7:25 AM;id1;Yes; do it.",
    "08/Sep/25 8:07 PM;id2;No.",
]


def sheet(rows=(HEADER, ROW), **dialect):
    return csv_text(rows, **dialect)


def pull(number, *comments, **fields):
    url = f"https://github.com/o/r/pull/{number}"
    item = {"html_url": url, "title": "T", "state": "closed", "body": None, "user": None, **fields}
    events = [
        {"event": "commented", "id": n, "body": c, "user": None} for n, c in enumerate(comments, 1)
    ]
    return {"pull": item, "events": events}


def test_csv_gives_every_comment_its_date_and_author():
    [thread] = read(sheet().encode())
    assert [(post.author, post.date, post.text) for post in thread.posts[1:]] == [
        ("Sam", "2025-09-05T07:25:00Z", "Yes; do it."),
        ("id2", "2025-09-08T20:07:00Z", "No."),
    ]


@pytest.mark.parametrize(
    "content",
    [
        sheet().encode("utf-8-sig"),
        sheet().encode("utf-16"),
        sheet(delimiter=";").encode(),
        sheet(delimiter="\t", lineterminator="\n").encode(),
        sheet([["My export"], [], HEADER, [""] * 8, ROW, []]).encode(),
        sheet().replace("03/Sep/25 9:06 AM", "2025-09-03 09:06").encode(),
        sheet().replace("03/Sep/25 9:06 AM", "03.09.2025 09:06").encode(),
    ],
)
def test_a_csv_as_people_save_it_gives_the_same_thread(content):
    assert read(content) == read(sheet().encode())


def test_a_date_that_could_be_either_is_not_guessed():
    [notice] = read(sheet().replace("03/Sep/25", "03/09/2025").encode())
    assert "line 3" in notice.text and "03/09/2025" in notice.text


def test_another_date_in_the_file_settles_which_comes_first():
    [thread] = read(
        sheet().replace("03/Sep/25", "03/09/2025").replace("08/Sep/25", "28/09/2025").encode()
    )
    assert thread.created.startswith("2025-09-03")


def test_a_huge_cell_imports():
    [thread] = read(sheet([HEADER, [*ROW[:5], "word " * 40_000]]).encode())
    assert thread.posts[0].text.count("word") == 40_000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_in_any_encoding_equal_an_array(encoding):
    issues = [jira_issue("EX-1", ["Naïve."]), jira_issue("EX-2")]
    lines = "\r\n".join(json.dumps(issue, ensure_ascii=False) for issue in issues)
    assert read(lines.encode(encoding)) == read(issues) == read({"issues": issues})


def test_null_user_and_description_are_kept():
    [thread] = read(pull(1, "Still here."))
    assert [(post.author, post.text) for post in thread.posts] == [
        ("unknown", ""),
        ("unknown", "Still here."),
    ]


@pytest.mark.parametrize(
    ("last_words", "successor"),
    [
        ("Closing in favor of #830.", "o/r#830"),
        ("This is not superseded by #830.", None),
        ("See #830.", None),
    ],
)
def test_a_closed_pull_request_may_continue_in_another(last_words, successor):
    assert read(pull(826, last_words))[0].continued_in == successor


def test_build_reports_have_no_text_and_relays_have_their_author():
    relay = (
        "Github user sam commented on the issue:\n\n    https://x.example/1\n  \n    Too slow.\n"
    )
    comments = [
        {"author": {"name": "hadoopqa"}, "body": "-1 overall."},
        {"author": {"name": "githubbot"}, "body": relay},
    ]
    [thread] = read(jira_issue(comments=comments))
    assert [(quote.author, quote.text) for quote in thread.sentences()[1:]] == [
        ("sam", "Too slow.")
    ]


def test_restricted_comments_are_left_out_unless_asked_for():
    issue = jira_issue(
        comments=[
            {"body": "A.", "visibility": {"type": "role"}},
            {"body": "B.", "jsdPublic": False},
            "C.",
        ]
    )
    omissions = Omissions()
    assert [post.text for post in read(issue, omissions)[0].posts[1:]] == ["C."]
    assert omissions.notices()[0].text.startswith("2 restricted")
    assert len(read(issue, Omissions(keep_restricted=True))[0].posts) == 4


def test_an_export_that_lacks_comments_imports_and_says_so(importer, tmp_path):
    partial, bare = jira_issue("EX-1", ["One."]), jira_issue("EX-2")
    partial["fields"]["comment"]["total"] = 30
    del bare["fields"]["comment"]
    added = importer.add(saved(tmp_path / "a.json", [partial, bare]))
    assert added.added == 2
    assert {warning.code for warning in added.warnings} == {"comments_missing", "no_comments"}


def test_xml_entities_are_not_expanded():
    with pytest.raises(SourceError, match="entities"):
        read(b'<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss>&a;</rss>')


def test_deep_nesting_is_refused():
    with pytest.raises(SourceError, match="nested too deeply"):
        read(b"[" * 200_000)


def test_one_bad_file_is_named_and_the_rest_go_in(importer, tmp_path):
    saved(tmp_path / "in" / "good.json", jira_issue())
    saved(tmp_path / "in" / "cut.json", '{"key": "EX-2", "fie')
    added = importer.add(tmp_path / "in")
    assert added.added == 1
    assert [(w.code, "cut.json" in w.text) for w in added.warnings] == [("skipped", True)]


def test_archives_are_told_by_content_and_equal_the_file(importer, store, tmp_path):
    file = saved(tmp_path / "a.json", jira_issue(comments=["One."]))
    with tarfile.open(tmp_path / "tarred", "w:xz") as tar:
        tar.add(file, "x/a.json")
    with zipfile.ZipFile(tmp_path / "zipped", "w") as archive:
        archive.write(tmp_path / "tarred", "inner")
        archive.writestr("__MACOSX/._inner", "junk")
    (tmp_path / "squeezed").write_bytes(gzip.compress(file.read_bytes()))
    importer.add(file)
    before = texts_by_post(store)
    for name in ("tarred", "zipped", "squeezed"):
        added = importer.add(tmp_path / name)
        assert (added.unchanged, added.warnings) == (1, ())
    assert texts_by_post(store) == before


def test_an_archive_that_expands_or_nests_too_far_is_refused(importer, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "EXPANSION_BOUNDS", (files.MB, files.MB))
    (tmp_path / "wide").write_bytes(gzip.compress(b" " * 2 * files.MB))
    with pytest.raises(SourceError, match="expands its archive past 1 MB"):
        importer.add(tmp_path / "wide")
    content = b"[]"
    for _ in range(4):
        content = gzip.compress(content)
    (tmp_path / "deep").write_bytes(content)
    with pytest.raises(SourceError, match="nested in over 3"):
        importer.add(tmp_path / "deep")


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.mark.parametrize("packing", ["zip", "tar"])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        pytest.param(zipped({"[Content_Types].xml": ""}), "Office document", id="docx"),
        pytest.param(gzip.compress(bytes(range(256)) * 9)[:-40], "to its end", id="cut"),
        pytest.param(b" " * 2 * files.MB, "is over 1 MB", id="large"),
        pytest.param(gzip.compress(b" " * 3 * files.MB), "is over 1 MB", id="bomb"),
    ],
)
def test_a_bad_member_is_named_and_the_rest_go_in(tmp_path, monkeypatch, packing, bad, cause):
    monkeypatch.setattr(files, "LARGEST_DOCUMENT", files.MB)
    monkeypatch.setattr(files, "EXPANSION_BOUNDS", (2 * files.MB, 2 * files.MB))
    first, last = (json.dumps(jira_issue(key)).encode() for key in ("EX-1", "EX-2"))
    for name, content in {"a.json": first, "bad": bad, "c.json": last}.items():
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    if packing == "zip":
        (tmp_path / "all").write_bytes(zipped({"a.json": first, "bad": bad, "c.json": last}))
    else:
        with tarfile.open(tmp_path / "all", "w:gz") as tar:
            tar.add(tmp_path / "in", ".")
    one, notice, other = files.read_path(tmp_path / "all")
    assert (one.key, notice.code, other.key) == ("EX-1", "skipped", "EX-2")
    assert "bad " in notice.text.replace(str(tmp_path), "") and cause in notice.text


def test_a_linked_folder_is_read_once_and_a_link_that_is_not_followed_is_named(tmp_path):
    saved(tmp_path / "in" / "real" / "a.json", jira_issue("EX-1"))
    saved(tmp_path / "elsewhere" / "b.json", jira_issue("EX-2"))
    targets = {"one": "../elsewhere", "two": "../elsewhere", "again": "real", "self": "."}
    for name, target in (targets | {"broken": "gone", "loop": "loop", "up": ".."}).items():
        (tmp_path / "in" / name).symlink_to(target)
    found = list(files.read_path(tmp_path / "in"))
    assert sorted(each.key for each in found[:2]) == ["EX-1", "EX-2"]
    named = [each.text.split()[0] for each in found[2:]]
    assert named == [str(tmp_path / "in" / name) for name in ("broken", "loop", "up")]


def test_closing_comments_that_name_keys_are_not_compared_with_each_other(monkeypatch):
    compared = []
    monkeypatch.setattr(Post, "__eq__", lambda one, other: compared.append(one))
    closed = {"resolution": {"name": "Won't Fix"}, "resolutiondate": "2024-01-02T12:00:00Z"}
    [thread] = read(jira_issue(comments=[f"Moved to EX-{n}." for n in range(2, 52)], **closed))
    assert (len(thread.links), thread.continued_in, compared) == (50, "EX-51", [])


def with_each_value_replaced(value, wrong):
    yield wrong
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from (value | {name: each} for each in with_each_value_replaced(inner, wrong))
    elif isinstance(value, list) and value:
        yield from ([each] for each in with_each_value_replaced(value[0], wrong))


@pytest.mark.parametrize("wrong", [None, 7, "\ud800", [[]], {"a": 1}])
def test_a_wrong_type_anywhere_is_stored_or_named(importer, tmp_path, wrong):
    post = {"id": 1, "author": "a", "date": "2024-01-01", "url": "https://x.example", "text": "A."}
    plain = {"key": "A-1", "title": "T", "state": "done", "versions": ["1"], "posts": [post]}
    node = {"url": "https://github.com/o/r/issues/2", "title": "T", "state": "OPEN"}
    node["comments"] = [{"author": {"login": "a"}, "body": "A.", "url": "#issuecomment-1"}]
    samples = (plain, node, pull(1, "A."), jira_issue(comments=["A."]) | {"id": "1"})
    changed = [each for sample in samples for each in with_each_value_replaced(sample, wrong)]
    added = importer.add(saved(tmp_path / "a.json", [jira_issue("OK-1"), *changed]))
    assert added.added > 1
    assert all("a.json, entry" in w.text for w in added.warnings if w.code == "skipped")
    assert all(warning.text.encode() for warning in added.warnings)


FIELDS = "key fields summary comment comments body id pull issue number title url posts text"
KEYS = st.sampled_from(FIELDS.split())
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=15,
)


@settings(max_examples=40)
@given(JSON.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=200))
def test_any_input_gives_threads_notices_or_a_worded_error(content):
    try:
        assert all(isinstance(item, Thread | Notice) for item in read(content))
    except SourceError as error:
        assert str(error).startswith("file ")


@settings(max_examples=40)
@given(
    st.lists(
        st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1).filter(str.strip),
        max_size=4,
    )
)
def test_csv_comments_come_back_as_they_were_written(bodies):
    rows = [
        HEADER[:2] + ["Comment"] * 4,
        ROW[:2] + [f"05/Sep/25 7:25 AM;sam;{body}" for body in bodies],
    ]
    assert [post.raw for post in read(sheet(rows).encode())[0].posts[1:]] == bodies

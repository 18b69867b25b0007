import tarfile
from itertools import permutations

import pytest
from helpers import saved

from whyso.errors import SourceError
from whyso.records import Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.omissions import Omissions

API = "https://api.github.com/repos/o/r"
NODE = {"url": "https://github.com/o/r/pull/1", "title": "Bound the cache"}
ALL_LISTS = ("comments", "reviews", "diff_comments")


def item(section="issues", number=1, **fields):
    return {
        "html_url": f"https://github.com/o/r/{section}/{number}",
        "number": number,
        "title": "Bound the cache",
        "state": "closed",
        "body": "It grows.",
        "user": {"login": "ann"},
        "created_at": "2024-01-01T00:00:00Z",
        "updated_at": "2024-02-01T00:00:00Z",
        **fields,
    }


def comment(id, number=1, **fields):
    return {
        "id": id,
        "html_url": f"https://github.com/o/r/issues/{number}#issuecomment-{id}",
        "issue_url": f"{API}/issues/{number}",
        "user": {"login": "bob"},
        "body": f"Comment {id}.",
        "created_at": f"2024-01-{id:02}T00:00:00Z",
        "updated_at": f"2024-01-{id:02}T00:00:00Z",
        **fields,
    }


def on_diff(id, **fields):
    link = f"https://github.com/o/r/pull/1#discussion_r{id}"
    made = comment(id, html_url=link, pull_request_url=f"{API}/pulls/1", path="a.c", **fields)
    del made["issue_url"]
    return made


def review(id, state="APPROVED"):
    return {
        "id": id,
        "html_url": f"https://github.com/o/r/pull/1#pullrequestreview-{id}",
        "pull_request_url": f"{API}/pulls/1",
        "user": {"login": "cat"},
        "body": "A review.",
        "state": state,
        "submitted_at": f"2024-01-{id:02}T00:00:00Z",
    }


def read(folder, *files):
    """What a folder of these files holds, and the warnings about what it lacks."""
    for number, content in enumerate(files):
        saved(folder / f"{number}.json", content)
    omissions = Omissions()
    return list(read_path(folder, omissions)), [notice.code for notice in omissions.notices()]


def ids(thread):
    return [post.id for post in thread.posts[1:]]


def test_python_github_backup_gives_all_three_kinds_of_comment(tmp_path):
    pull = item(
        "pull",
        merged_at="2024-02-01T00:00:00Z",
        comment_regular_data=[comment(2)],
        comment_data=[on_diff(3), on_diff(4, in_reply_to_id=3)],
        review_data=[review(5), review(6, "PENDING")],
    )
    issue = item(number=2, comments=1, comment_data=[comment(7, 2)], state_reason="not_planned")
    (first, second), lacks = read(tmp_path, pull, issue)
    assert (first.key, first.ending, ids(first)) == ("o/r#1", "done", ["2", "3", "4", "5"])
    assert (first.posts[3].path, first.posts[3].reply_to) == ("a.c", "3")
    assert (second.key, second.ending, ids(second)) == ("o/r#2", "dropped", ["7"])
    assert lacks == []


def test_the_pieces_of_a_pull_request_make_one_thread_in_any_order(tmp_path):
    pieces = [
        item("pull", comments=1, pull_request={}),
        item("pull", merged_at="2024-02-01T00:00:00Z", review_comments=1),
        [comment(2)],
        [on_diff(3), review(4)],
    ]
    for number, files in enumerate(permutations(pieces)):
        [thread], lacks = read(tmp_path / str(number), *files)
        assert (thread.kind, thread.state, ids(thread)) == ("pull", "merged", ["2", "3", "4"])
        assert lacks == []


def test_comments_may_be_inline_or_listed_for_a_whole_repository(tmp_path):
    inline = [item(comments=[comment(2)]), item(number=2, comments=[comment(3, 2)])]
    apart = [item(comments=1), item(number=2, comments=1)], [comment(3, 2), comment(2)]
    threads, lacks = read(tmp_path / "inline", inline)
    assert (list(map(ids, threads)), lacks) == ([["2"], ["3"]], [])
    assert read(tmp_path / "apart", *apart) == (threads, lacks)


def test_the_newest_copy_of_an_issue_or_a_comment_wins(tmp_path):
    later = {"updated_at": "2025-01-01T00:00:00Z", "body": "Edited."}
    [thread], _ = read(tmp_path, item(**later), comment(2, **later), item(), comment(2))
    assert [post.text for post in thread.posts] == ["Edited.", "Edited."]


@pytest.mark.parametrize(
    "partial",
    [
        item(comments=2, comment_data=[comment(2)]),
        item("pull", comments=0, review_comments=1),
        item("pull", comment_data=[on_diff(2)]),
    ],
)
def test_missing_comments_are_reported(tmp_path, partial):
    assert read(tmp_path, partial)[1] == ["comments_missing"]


def test_events_labels_and_milestones_are_no_fault(tmp_path):
    others = [
        [{"event": "referenced", "commit": "abc", "actor": "ann"}],
        [{"name": "bug", "color": "f00", "node_id": "x"}],
        {"html_url": "https://github.com/o/r/milestone/1", "number": 1, "due_on": None},
        [],
    ]
    [thread], lacks = read(tmp_path, item(comments=0), *others)
    assert (thread.key, lacks) == ("o/r#1", [])


def test_comments_without_their_issue_are_named(importer, tmp_path):
    with pytest.raises(SourceError, match=r"alone\.json.* without its issue"):
        importer.add(saved(tmp_path / "alone.json", [comment(2)]))


def test_a_bad_thread_is_named_and_the_rest_go_in(tmp_path):
    (notice, thread), _ = read(tmp_path, item(title=None), item(number=2))
    assert (notice.code, "0.json" in notice.text, thread.key) == ("skipped", True, "o/r#2")


def test_an_archive_gives_what_its_folder_does(tmp_path):
    threads, _ = read(tmp_path / "dump", [comment(2)], item(comments=1))
    with tarfile.open(tmp_path / "dump.tar.xz", "w:xz") as tar:
        tar.add(tmp_path / "dump", "dump")
    assert list(read_path(tmp_path / "dump.tar.xz")) == threads


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("github-rust", (5000, 21534, 501)),
        ("github-neovim", (3775, 29534, 1164)),
        ("github-cython", (4712, 22103, 385)),
    ],
)
def test_a_real_dump_is_read_whole(shared, monkeypatch, name, counts):
    # Converting the Markdown takes most of the time, and changes none of these counts.
    monkeypatch.setattr("whyso.retrieval.sources.posts.convert", lambda *_: ("", (), ()))
    found = list(read_path(shared / "corpora" / f"{name}.tar.xz"))
    assert all(isinstance(each, Thread) for each in found)
    posts = sum(len(thread.posts) for thread in found)
    assert (len(found), posts, sum(thread.state == "merged" for thread in found)) == counts


@pytest.mark.parametrize(
    ("export", "complete"),
    [
        (item(comments=1, comment_data=[comment(2)]), ("comments",)),
        (item(comments=2, comment_data=[comment(2)]), ()),
        (item("pull", comments=0, review_comments=1, review_data=[]), ("comments", "reviews")),
        ({"pull": item("pull"), "events": [], "comments": []}, ALL_LISTS),
        ({"issue": item(comments=3), "events": []}, ("reviews",)),
        (NODE, ()),
        (NODE | {"comments": [], "reviews": [{"body": "A."}]}, ("comments", "reviews")),
        (NODE | {"comments": [], "reviews": [{"comments": []}]}, ALL_LISTS),
        (NODE | {"comments": [{"body": ""}] * 100}, ()),
        (NODE | {"comments": {"nodes": [], "totalCount": 3}}, ()),
    ],
)
def test_a_copy_names_only_the_lists_that_it_holds_whole(tmp_path, export, complete):
    [thread], _ = read(tmp_path, export)
    assert thread.complete == complete


def test_a_comment_hidden_as_spam_is_withheld(tmp_path):
    node = NODE | {"comments": [{"url": "#issuecomment-2", "minimizedReason": "SPAM"}]}
    dumped = item(number=2, comments=[comment(2, 2, minimized={"reason": "spam"})])
    threads, _ = read(tmp_path, node, dumped)
    assert [(thread.withheld, ids(thread)) for thread in threads] == [(("2",), [])] * 2

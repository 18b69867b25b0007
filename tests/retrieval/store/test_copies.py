"""Who owns a thread: what one source's copy may and may not do to another's."""

import pytest
from helpers import jira_issue, saved

from whyso import Whyso
from whyso.errors import StoreError
from whyso.records import Rationale
from whyso.retrieval import lineage

LATER = "2024-02-01T09:00:00.000+0000"
CAP, LEEKS, EVICT = "Let us cap it.", "I grow zzleeks at home.", "Then evict the oldest."
INTERNAL = {"body": LEEKS, "visibility": {"type": "role", "value": "Staff"}}
LINK = {"type": {"outward": "duplicates"}, "outwardIssue": {"key": "EX-7"}}


@pytest.fixture
def whyso(no_embedding):
    return Whyso()


def issue(*comments, **fields):
    """A comment that is None has been deleted, so the others keep their ids and dates."""
    made = jira_issue(comments=[each or "" for each in comments], **fields)
    listed = [each for each in made["fields"]["comment"]["comments"] if each["body"]]
    made["fields"]["comment"] = {"comments": listed, "total": len(listed)}
    return made


def without_comments(**fields):
    made = issue(**fields)
    del made["fields"]["comment"]
    return made


def csv(*comments, updated="2024-01-03 11:00"):
    """The same issue as `issue` makes, exported two hours east of UTC."""
    cells = [f"2024-01-02 12:00;someone;{text}" for text in comments]
    header = ["Issue key", "Summary", "Created", "Updated", *["Comment"] * len(cells)]
    row = ["EX-1", "Title of EX-1", "2024-01-01 11:00", updated, *cells]
    return f"{','.join(header)}\n{','.join(row)}\n"


def comments(store):
    [id] = store.ids()
    return [post.text for post in store.thread(id).posts[1:]]


def files_with(store, word):
    files = (file for file in store.db.path.parent.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes()]


BEFORE = issue(CAP, LEEKS, EVICT)
LOSSES = {
    "deleted": issue(CAP, None, EVICT, updated=LATER),
    "restricted": issue(CAP, INTERNAL, EVICT),
    "deleted, in a CSV": csv(CAP, EVICT, updated="2024-02-01 11:00"),
}


@pytest.mark.parametrize("after", LOSSES.values(), ids=LOSSES)
@pytest.mark.parametrize(
    "names", [("a", "a"), ("a", "b"), ("b", "a"), ("in/a", "in/b"), ("in/b", "in/a")], ids=str
)
def test_a_comment_that_is_gone_leaves_no_trace(whyso, store, tmp_path, names, after):
    old, new = (tmp_path / name for name in names)
    saved(old, BEFORE)
    if old == new:
        whyso.add(old)
        store.keep_rationale(1, store.edition(1), "m", Rationale(roles={LEEKS: (0, 0, 0)}))
        store.db.rows("INSERT INTO vectors VALUES ('of zzleeks', 'e', x'00')")
        saved(tmp_path / "home" / "index.npz", "zzleeks")
    saved(new, after)
    for name in sorted({name.partition("/")[0] for name in names}):
        whyso.add(tmp_path / name)
    for source in whyso.status().source_list:
        assert whyso.sync(source.name, full=True).unchanged == 1
    assert comments(store) == [CAP, EVICT]
    assert files_with(store, "zzleek") == []


POORER = {
    "no comments": without_comments(updated=LATER),
    "an older export": issue(CAP, updated="2024-01-02T10:00:00.000+0000"),
    "the first page": issue(CAP, updated=LATER),
    "titles alone": "Issue key,Summary\nEX-1,Title of EX-1\n",
    "a CSV of the same day": csv(CAP),
    "a newer CSV": csv(CAP, LEEKS, EVICT, updated="2024-02-01 11:00"),
}
POORER["the first page"]["fields"]["comment"]["total"] = 3


@pytest.mark.parametrize("poor", POORER.values(), ids=POORER)
@pytest.mark.parametrize("order", ["rich poor", "poor rich"])
def test_a_poorer_export_changes_no_quote_and_no_link(whyso, store, tmp_path, poor, order):
    saved(tmp_path / "rich", issue(CAP, LEEKS, EVICT, issuelinks=[LINK]))
    saved(tmp_path / "poor", poor)
    for name in order.split():
        whyso.add(tmp_path / name)
    [together] = map(store.thread, store.ids())
    assert whyso.remove("poor") == 0
    alone = store.thread(1)
    assert comments(store) == [CAP, LEEKS, EVICT] and alone.links
    assert (together.sentences(), together.links) == (alone.sentences(), alone.links)


def test_a_file_exported_again_without_comments_keeps_them_until_a_full_sync(
    whyso, store, tmp_path
):
    whyso.add(saved(tmp_path / "a.json", BEFORE))
    whyso.add(saved(tmp_path / "a.json", without_comments(summary="Renamed", updated=LATER)))
    assert (store.heading(1).title, len(comments(store))) == ("Renamed", 3)
    whyso.sync("a", full=True)
    assert comments(store) == []


def test_an_export_of_the_conversation_spares_the_comments_on_the_diff(whyso, store, tmp_path):
    url = "https://github.com/o/r/pull/1"
    pull = {"number": 1, "url": url, "title": "T", "body": "B", "updatedAt": "2024-01-01T00:00:00Z"}
    on_diff = {"url": f"{url}#discussion_r2", "body": CAP}
    said = {"url": f"{url}#issuecomment-1", "body": LEEKS}
    reviews = [{"body": "", "comments": [on_diff]}]
    whyso.add(saved(tmp_path / "a", pull | {"comments": [said], "reviews": reviews}))
    whyso.add(saved(tmp_path / "b", pull | {"comments": [], "updatedAt": "2024-02-01T00:00:00Z"}))
    assert comments(store) == [CAP]


def test_an_edit_shows_and_what_it_took_out_is_wiped(whyso, store, tmp_path):
    whyso.add(saved(tmp_path / "a.json", issue(LEEKS)))
    assert whyso.add(saved(tmp_path / "a.json", issue("I grow things."))).updated == 1
    assert files_with(store, "zzleek") == []
    whyso.add(saved(tmp_path / "b.csv", csv("I grow herbs.", updated="2024-02-01 11:00")))
    assert [(p.id, p.text) for p in store.thread(1).posts[1:]] == [("100", "I grow herbs.")]


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize(
    ("secret", "after"),
    [
        (issue(LEEKS), issue(CAP, updated=LATER)),
        (issue(LEEKS), csv(CAP, updated="2024-02-01 11:00")),
        (issue("Let us [cap|https://x.example/zzleeks] it."), issue(CAP, updated=LATER)),
        (issue(CAP, summary=LEEKS, description=LEEKS), issue(CAP, description=CAP, updated=LATER)),
    ],
)
def test_an_older_source_does_not_keep_what_an_edit_took_out(
    whyso, store, tmp_path, order, secret, after
):
    for name in order:
        whyso.add(saved(tmp_path / name, secret if name == "a" else after))
    whyso.sync("a", full=True)
    assert (comments(store), files_with(store, "zzleek")) == ([CAP], [])


def test_what_an_edit_added_goes_with_its_source(whyso, store, tmp_path):
    whyso.add(saved(tmp_path / "a", issue(CAP)))
    whyso.add(saved(tmp_path / "b", issue(f"{CAP} {LEEKS}", updated=LATER)))
    whyso.remove("b")
    assert (comments(store), files_with(store, "zzleek")) == ([CAP], [])


def test_copies_that_are_alike_are_stored_once(whyso, store, tmp_path):
    for name in "ab":
        whyso.add(saved(tmp_path / name, BEFORE))
    assert store.db.column("SELECT copy FROM holdings") == [None, None]


@pytest.mark.parametrize(
    "public", [issue(CAP, updated=LATER), issue(CAP, INTERNAL), issue(CAP, LEEKS)]
)
def test_restricted_comments_come_and_go_with_their_source(whyso, store, tmp_path, public):
    whyso.add(saved(tmp_path / "public", public))
    whyso.add(saved(tmp_path / "staff", issue(CAP, INTERNAL)), restricted=True)
    whyso.sync("public", full=True)
    assert comments(store) == [CAP, LEEKS]
    assert whyso.remove("staff") == 0
    assert (comments(store), files_with(store, "zzleek")) == ([CAP], [])


@pytest.mark.parametrize("name", ["old", "new"])
def test_an_issue_that_has_become_restricted_goes_and_stays_out(whyso, store, tmp_path, name):
    whyso.add(saved(tmp_path / "old", BEFORE))
    secured = issue(CAP, LEEKS, security={"name": "Staff"}, updated=LATER)
    assert whyso.add(saved(tmp_path / name, secured)).removed == 1
    whyso.sync("old", full=True)
    assert (store.ids(), files_with(store, "zzleek")) == ([], [])
    assert whyso.add(tmp_path / name, restricted=True).added == 1


def test_a_removed_thread_stays_removed_until_it_is_added_again(whyso, store, tmp_path):
    file = saved(tmp_path / "a.json", [BEFORE, jira_issue("EX-2")])
    whyso.add(file)
    assert whyso.remove("EX-1") == 1
    assert [whyso.sync("a", full=full).added for full in (False, True)] == [0, 0]
    assert files_with(store, "zzleek") == files_with(store, "EX-1") == []
    again = whyso.add(file)
    assert (again.added, again.warnings[0].code) == (1, "threads_restored")


def test_a_removed_issue_stays_removed_when_it_is_moved(whyso, store, tmp_path):
    whyso.add(saved(tmp_path / "a", BEFORE | {"id": "7"}))
    whyso.remove("EX-1")
    saved(tmp_path / "a", BEFORE | {"id": "7", "key": "APP-5"})
    assert whyso.sync("a").added == 0


def test_a_record_that_two_sources_hold_is_edited_in_both(whyso, store, tmp_path):
    file = saved(tmp_path / "adr" / "1-cap.md", f"# Cap\n## Decision\n{LEEKS}")
    for source in (file, file.parent):
        whyso.add(source)
    whyso.add(saved(file, f"# Cap\n## Decision\n{CAP}"))
    assert files_with(store, "zzleek") == []


def test_removing_a_source_deletes_its_upload_and_no_other_file(whyso, store, tmp_path):
    upload = saved(tmp_path / "home" / "uploads" / "0123" / "up.json", BEFORE)
    own = saved(tmp_path / "own.json", jira_issue("EX-2"))
    for file in (upload, own):
        assert whyso.remove(whyso.add(file).source) == 1
    assert (files_with(store, "zzleek"), upload.parent.exists(), own.exists()) == ([], False, True)


MOVE = {"histories": [{"items": [{"field": "Key", "fromString": "EX-1", "toString": "APP-5"}]}]}


@pytest.mark.parametrize("name", ["old", "new"])
@pytest.mark.parametrize("clue", [{"id": "7"}, {"changelog": MOVE}])
def test_a_moved_issue_is_one_thread_that_both_keys_find(whyso, store, tmp_path, name, clue):
    whyso.add(saved(tmp_path / "old", BEFORE | {"id": "7"}))
    moved = issue(CAP, LEEKS, EVICT, updated=LATER) | {"key": "APP-5"} | clue
    assert whyso.add(saved(tmp_path / name, moved)).updated == 1
    whyso.sync("old", full=True)
    assert (
        store.find("EX-1") == store.find("https://jira.example/browse/EX-1") == store.ids() == [1]
    )
    assert store.heading(1).key == "APP-5"


def test_a_link_to_an_issues_old_key_leads_to_it(whyso, store, tmp_path):
    moved = jira_issue("APP-5") | {"changelog": MOVE}
    whyso.add(saved(tmp_path / "a", [moved, jira_issue("EX-2", description="See EX-1.")]))
    assert lineage.neighbours(store, 1) == [2]


def test_a_key_in_lower_case_links_to_its_thread(whyso, store, tmp_path):
    text = "See ex-1 and utf-8, but not ex-3.1 or pool-ex-3."
    issues = [jira_issue("EX-1"), jira_issue("EX-2", description=text), jira_issue("EX-3")]
    whyso.add(saved(tmp_path / "a", issues))
    assert [link.key for link in store.heading(2).links] == ["EX-1"]
    assert lineage.neighbours(store, 2) == lineage.named_in(store, "Why ex-1?") == [1]


def test_an_issue_stored_under_both_keys_becomes_one_once_the_move_is_known(whyso, store, tmp_path):
    whyso.add(saved(tmp_path / "a", [BEFORE, without_comments() | {"key": "APP-5"}]))
    moved = without_comments(updated=LATER) | {"key": "APP-5", "changelog": MOVE}
    whyso.add(saved(tmp_path / "b", moved))
    assert comments(store) == [CAP, LEEKS, EVICT]


def test_one_key_and_title_from_another_year_are_another_issue(whyso, store, tmp_path):
    whyso.add(saved(tmp_path / "a", BEFORE))
    whyso.add(saved(tmp_path / "b", csv(CAP).replace("2024", "2019")))
    with pytest.raises(StoreError, match="a:EX-1, b:EX-1"):
        store.find_one("EX-1")

"""Slack's export, as a folder and as a zip."""

import json
import shutil
import zipfile

import pytest
from forums import topic
from helpers import jira_issue, saved, texts_by_post
from syncing import texts

from whyso.errors import SourceError
from whyso.retrieval import lineage
from whyso.text.convert import convert

START = 1_700_000_000


def ts(minute):
    return f"{START + minute * 60}.000100"


def key(minute, channel="dev"):
    return f"{channel}/p{ts(minute).replace('.', '')}"


def message(minute, text, parent=None, **fields):
    thread = {} if parent is None else {"thread_ts": ts(parent)}
    return {"type": "message", "ts": ts(minute), "user": "U1", "text": text, **thread, **fields}


@pytest.fixture
def export(tmp_path):
    def write(*days, channel="dev", **lists):
        (folder := tmp_path / "export" / channel).mkdir(parents=True, exist_ok=True)
        for number, day in enumerate(days, 1):
            saved(folder / f"2023-11-{number:02}.json", day)
        users = [{"id": "U1", "name": "ana"}, {"id": "U2", "name": "ci", "is_bot": True}]
        usual = {"channels": [{"id": "C1", "name": "dev"}], "users": users, "canvases": []}
        for name, entries in (usual | lists).items():
            saved(folder.parent / f"{name}.json", entries)
        return folder.parent

    return write


def test_a_thread_or_a_burst_is_one_discussion(importer, store, export):
    first_day = [
        message(0, "joined", subtype="channel_join"),
        message(1, "Why a queue, <@U1>?"),
        message(2, "Shall we drop XML?", parent=2),
        message(3, "It smooths the load."),
        message(50, "Build passed.", user="U2"),
        message(100, "Lunch?"),
    ]
    second_day = [
        message(2000, "Yes, nobody uses it.", parent=2, subtype="thread_broadcast"),
        message(2001, "An answer to last year.", parent=-9000),
    ]
    added = importer.add(export(first_day, second_day, []))
    assert (added.added, added.warnings) == (4, ())
    assert texts(store, key(1)) == ["Why a queue, @ana?", "It smooths the load."]
    assert texts(store, key(-9000)) == ["", "An answer to last year."]
    thread = store.thread(store.find_one(key(2)))
    assert (thread.title, thread.posts[1].author) == ("#dev: Shall we drop XML?", "ana")
    assert (
        thread.posts[1].url
        == f"https://slack.com/archives/{key(2000, 'C1')}?thread_ts={ts(2)}&cid=C1"
    )


def test_a_channel_that_never_pauses_is_cut_and_loses_nothing(importer, store, export):
    minutes = [n + 10 * (n >= 45) for n in range(130)]
    importer.add(export([message(minute, f"Word {minute}.") for minute in minutes]))
    sizes = [len(store.thread(id).posts) for id in store.ids()]
    assert (sizes[0], sum(sizes), max(sizes) <= 60) == (45, 130, True)


def test_a_link_to_any_message_finds_its_discussion(importer, store, export):
    in_burst = f"https://acme.slack.com/archives/{key(2, 'C1')}"
    in_thread = f"https://acme.slack.com/archives/{key(201, 'C1')}?cid=C1&amp;thread_ts={ts(200)}"
    day = [message(1, "One."), message(2, "Two."), message(200, "Three.", parent=200)]
    day += [message(201, "Four.", parent=200), message(400, f"<{in_burst}|See> and <{in_thread}>")]
    importer.add(export(day))
    assert store.find(in_burst) == store.find(key(1))
    assert set(lineage.linked(store, store.find_one(key(400)))) == {
        *store.find(key(1)),
        *store.find(key(200)),
    }
    with pytest.raises(SourceError, match="only from an export"):
        importer.add(in_burst)


def test_a_ticket_a_topic_and_a_chat_that_link_to_each_other_are_neighbours(
    importer, store, export, tmp_path
):
    avatar = {"cooked": "Yes.", "avatar_template": "/user_avatar/talk.example/ana/1.png"}
    links = f"https://acme.slack.com/archives/{key(2, 'C1')} and https://talk.example/t/old/7/2"
    importer.add(export([message(1, "One."), message(2, "Two.")]))
    importer.add(saved(tmp_path / "a.json", [jira_issue("EX-1", [links]), topic(7, [avatar])]))
    [ticket], [chat], [forum] = map(store.find, ("EX-1", key(1), "talk.example/t/7"))
    assert lineage.neighbours(store, ticket) == [chat, forum]
    assert lineage.neighbours(store, chat) == [ticket]


def test_a_later_export_in_which_a_message_became_a_thread_stores_it_once(importer, store, export):
    importer.add(export([message(1, "One."), message(2, "Two.")]))
    folder = export([message(1, "One."), message(2, "Two.", 2), message(900, "Three.", 2)])
    importer.add(folder)
    assert (texts(store, key(1)), texts(store, key(2, "C1"))) == (["One."], ["Two.", "Three."])


def test_private_channels_and_direct_messages_come_only_when_asked_for(importer, store, export):
    for number, channel in enumerate(("dev", "leads", "D1", "unlisted")):
        text = "Open." if channel == "dev" else "Hush."
        lists = {"groups": [{"id": "G1", "name": "leads"}], "dms": [{"id": "D1"}]}
        folder = export([message(number, text)], channel=channel, **lists)
    added = importer.add(folder)
    assert added.added == 1
    assert sorted(w.code for w in added.warnings) == ["restricted_left_out"] * 2 + ["skipped"]
    assert not any(b"Hush" in file.read_bytes() for file in store.db.path.parent.iterdir())
    assert importer.add(folder, restricted=True).added == 3
    assert store.thread(store.find_one(key(1, "leads"))).posts[0].restricted


def test_a_channel_that_has_become_private_leaves_the_store(importer, export):
    importer.add(export([message(1, "Hush.")]))
    assert importer.add(export(channels=[], groups=[{"id": "C1", "name": "dev"}])).removed == 1


@pytest.mark.parametrize("name", ["lists.json", "users.json", "2023-11-01.json"])
def test_another_trackers_file_may_have_one_of_slacks_names(importer, tmp_path, name):
    assert importer.add(saved(tmp_path / name, [jira_issue()])).added == 1


def test_a_channels_folder_alone_may_be_private(importer, export):
    with pytest.raises(SourceError, match="may be private"):
        importer.add(export([message(1, "Hush.")]) / "dev")


def test_a_zip_is_read_as_its_folder_is(importer, store, export, tmp_path):
    channels = [{"id": "C1", "name": "café"}]
    # Slack does not mark the names in its zip as UTF-8.
    folder = export(
        [message(1, "One.")], channel="café".encode().decode("cp437"), channels=channels
    )
    assert importer.add(shutil.make_archive(tmp_path / "acme", "zip", folder)).added == 1
    before = texts_by_post(store)
    assert (importer.add(folder).added, texts_by_post(store)) == (0, before)
    assert store.heading(1).key == key(1, "café")


def test_edits_and_deletions_are_applied(importer, store, export):
    day = [message(1, "Use FTP."), message(2, "The password is hunter2.")]
    day += [message(3, "Use SSH.", subtype="message_changed", original_ts=ts(1))]
    day += [message(4, "", subtype="message_deleted", original_ts=ts(2))]
    importer.add(export(day))
    assert texts(store, key(1)) == ["Use SSH."]


def test_the_last_change_counts_in_whatever_order_a_zip_has_its_days(importer, store, export):
    edit = {"subtype": "message_changed", "original_ts": ts(1)}
    folder = export(
        [message(1, "Use FTP."), message(2, "Why?"), message(3, "Use hunter2.", **edit)],
        [message(2000, "Use SSH.", **edit)],
    )
    with zipfile.ZipFile(path := folder.with_suffix(".zip"), "w") as archive:
        for file in sorted(folder.rglob("*.json"), reverse=True):
            archive.write(file, file.relative_to(folder))
    importer.add(path)
    assert texts(store, key(1)) == ["Use SSH.", "Why?"]


def test_a_bad_message_or_file_is_named_and_the_rest_go_in(importer, store, export):
    folder = export([message(1, "One."), message(2, "Two.", ts="soon"), message(3, ["x"]), 4])
    cut = json.dumps([message(5, "Five."), message(6, "Six.")])[:-20]
    (folder / "dev" / "2023-11-02.json").write_text(cut)
    added = importer.add(folder)
    assert [warning.code for warning in added.warnings] == ["skipped"] * 4
    assert texts(store, key(1)) == ["One.", "Five."]


@pytest.mark.parametrize(
    ("body", "sentences"),
    [
        ("We *must* keep _it_, `a_b` and ~not~ a*b*c.", ["We must keep it, a_b and a*b*c."]),
        ("Ask <!here> in <#C1|dev>: <https://x.example|x> &lt; 2", ["Ask @here in #dev: x < 2"]),
        ("&gt; Polling is slow.\nI disagree.", ["I disagree."]),
        ("No.\n&gt;&gt;&gt;Polling is slow.\nIt wastes calls.", ["No."]),
        ("Run this:```make all now.```It is quick.", ["Run this:", "It is quick."]),
        ("It is a List<String>.", ["It is a List<String>."]),
        ("Call __init__ with &amp;amp; first.", ["Call __init__ with &amp; first."]),
    ],
)
def test_markup_becomes_the_authors_own_sentences(body, sentences):
    text, spans, _ = convert(body, "slack")
    assert [text[start:end] for start, end in spans] == sentences

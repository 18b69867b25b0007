"""Files as GitLab, Discourse and Slack really wrote them: all that a person said is stored."""

import json
import zipfile
from collections import defaultdict

import pytest


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value:
        if isinstance(each, dict | list):
            yield from objects_in(each)


def in_folder(folder):
    return list(objects_in([json.loads(file.read_bytes()) for file in sorted(folder.iterdir())]))


def stored_posts(store):
    return [post for id in store.ids() for post in store.thread(id).posts]


@pytest.mark.parametrize(("name", "threads"), [("gitlab", 7), ("discourse", 4)])
def test_every_thread_and_post_of_saved_replies_is_stored(shared, importer, store, name, threads):
    objects = in_folder(shared / "samples" / name)
    added = importer.add(shared / "samples" / name)
    assert added.added == threads and "skipped" not in [each.code for each in added.warnings]
    # By its id, since the samples give one note in two versions.
    versions = defaultdict(set)
    for each in objects:
        is_note, is_thread = each.get("system") is False, {"iid", "author"} <= each.keys()
        field = "body" if is_note else "description" if is_thread else "cooked"
        if each.get(field):
            versions[field, each.get("noteable_type", "")[:1], each["id"]].add(each[field])
    stored = {post.raw for post in stored_posts(store)}
    assert len(versions) > 8 and all(bodies & stored for bodies in versions.values())


def test_every_message_of_a_slack_export_is_stored_once(shared, importer, store):
    with zipfile.ZipFile(path := shared / "samples" / "slack" / "export.zip") as export:
        days = [json.loads(export.read(name)) for name in export.namelist() if "/" in name]
    notices = ("bot_message", "bot_add", "channel_join")
    said = [m["ts"].replace(".", "") for d in days for m in d if m.get("subtype") not in notices]
    assert not importer.add(path).warnings
    assert sorted(post.url.rpartition("/p")[2] for post in stored_posts(store)) == sorted(said)

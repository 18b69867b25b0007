"""Which uploads are taken for the same export."""

import json

import pytest
from helpers import jira_issue, saved

from whyso.api import Whyso
from whyso.errors import SourceError


def test_exports_of_two_trackers_stay_apart_under_one_name(tmp_path):
    whyso = Whyso()
    for site in ("https://a.example", "https://b.example", "https://a.example"):
        export = [jira_issue(site=site), jira_issue(f"EX-{whyso.status().threads + 2}", site=site)]
        whyso.add_upload(saved(tmp_path / "issues.json", export), "ada")
    held = {source.name: source.threads for source in whyso.status().source_list}
    assert held == {"issues": 3, "issues-2": 2}


def test_a_bad_upload_is_not_kept_and_replaces_nothing(tmp_path):
    whyso = Whyso()
    whyso.add_upload(saved(tmp_path / "up.json", jira_issue()), "ada")
    with pytest.raises(SourceError):
        whyso.add_upload(saved(tmp_path / "up.json", "{ no export"), "ada")
    assert len(list(tmp_path.rglob("up.json"))) == 1
    assert whyso.sync("up", embed=False).unchanged == 1
    assert whyso.remove("up") == 1
    assert list(tmp_path.rglob("up.json")) == []


def export(*keys, posts=("A cache is proposed.", "It is agreed.")):
    said = [{"text": text} for text in posts]
    return json.dumps([{"key": key, "title": "A cache", "posts": said} for key in keys])


def test_a_colleagues_older_export_takes_no_comment_away(tmp_path):
    whyso, file = Whyso(), tmp_path / "issues.json"
    whyso.add_upload(saved(file, export("A-1")), "ada")
    assert whyso.add_upload(saved(file, export("A-1")), "bob").source == "issues"
    whyso.add_upload(saved(file, export("A-1", posts=["A cache is proposed."])), "bob")
    assert "It is agreed." in [post.text for post in whyso.thread("A-1").posts]


def test_a_download_that_was_cut_short_does_not_replace_the_whole_one(tmp_path):
    whyso, file, whole = Whyso(), tmp_path / "issues.json", export("A-1", "A-2", "A-3")
    whyso.add_upload(saved(file, whole), "ada")
    assert whyso.add_upload(saved(file, whole[:-20]), "ada").warnings
    again = whyso.sync("issues", embed=False)
    assert (again.unchanged, again.warnings) == (3, ())

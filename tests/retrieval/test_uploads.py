"""Which uploads are taken for the same export."""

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

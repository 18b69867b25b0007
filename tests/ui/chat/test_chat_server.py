"""What the chat page's server may fetch, and how it starts."""

import os
from pathlib import Path

import pytest
from helpers import jira_issue, saved, serving
from trackers import Jira

from whyso.api import Whyso
from whyso.errors import SourceError
from whyso.settings import Settings
from whyso.ui.chat import server
from whyso.ui.chat.actions import Actions


@pytest.mark.parametrize(
    ("host", "any_site", "may_add_others"),
    [("127.0.0.1", False, True), ("shared.example", False, False), ("shared.example", True, True)],
)
def test_visitors_to_a_shared_page_fetch_only_from_known_sites(
    tmp_path, monkeypatch, host, any_site, may_add_others
):
    monkeypatch.setenv("WHYSO_CHAT_PASSWORD", "a long password")
    monkeypatch.setattr(server, "_start", lambda *_, **__: None)
    whyso = Whyso(Settings(chat_any_site=any_site))
    own, other = (Jira([jira_issue("EX-1"), jira_issue("EX-2")], cloud=True) for _ in range(2))
    with serving(own) as own_site, serving(other) as other_site:
        whyso.add(f"{own_site}/jira/browse/EX-1", embed=False)
        server.launch(whyso, host, None)
        upload = saved(tmp_path / "upload.json", jira_issue("EX-9", site=f"{other_site}/jira"))
        whyso.add(Path(upload), embed=False)
        assert whyso.add(f"{own_site}/jira/browse/EX-2", embed=False).added == 1
        link = f"{other_site}/jira/browse/EX-2"
        if may_add_others:
            assert whyso.add(link, embed=False).added == 1
            return
        for fetch in (whyso.add, whyso.show):
            with pytest.raises(SourceError, match="chat_any_site"):
                fetch(link)
    assert other.requests == []


@pytest.mark.usefixtures("no_embedding")
def test_no_copy_of_an_upload_outlives_its_source(tmp_path):
    whyso, upload = Whyso(), saved(tmp_path / "gradio" / "0123" / "up.json", jira_issue())
    list(Actions(whyso).add("", [str(upload)]))
    assert whyso.remove("up") == 1
    assert list(tmp_path.rglob("up.json")) == []


def test_the_page_starts_without_asking_the_proxy_for_itself(monkeypatch):
    asked = []
    with serving(lambda request: asked.append(request) or (502, {}, b"")) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "intranet.example")
        server.launch(Whyso(Settings()), "127.0.0.1", None).close()
    assert asked == [] and os.environ["no_proxy"] == "intranet.example"

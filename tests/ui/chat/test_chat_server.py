"""What the chat page's server may fetch, and how it starts."""

import os
from pathlib import Path

import pytest
from chat_sites import Visitor
from helpers import DEMO, jira_issue, saved, serving
from trackers import Jira

from whyso.api import Whyso
from whyso.errors import SourceError, WhysoError
from whyso.settings import Settings
from whyso.ui.chat import server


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


def test_a_visitor_reaches_no_file_and_has_nothing_fetched(site):
    visitor, store, asked = Visitor(site.url), site.whyso.settings.home / "whyso.sqlite", []
    with serving(asked.append) as other:
        for path in (f"file={store}", f"file={DEMO}", f"file={other}/a", f"proxy={other}/a"):
            assert visitor.http.get(f"gradio_api/{path}").status_code == 403
        assert "Failed" in visitor.act("ask", question="Why?", source=f"{other}/o/r").text
    adding = visitor.act("add", urls=str(DEMO), files=[{"name": "a.json", "path": str(DEMO)}])
    assert len(visitor.follow(adding).select(".warning")) == 2
    assert asked == [] and DEMO.exists() and site.whyso.status().sources == 1


def test_the_server_answers_only_its_own_page_under_its_own_name(site):
    visitor = Visitor(site.url)
    assert visitor.post("sources", {"Origin": site.url.rstrip("/")}).status_code == 200
    assert visitor.post("sources", {"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert visitor.http.get("", headers={"Host": "elsewhere.example"}).status_code == 400
    assert visitor.http.get("").headers["content-security-policy"].startswith("default-src 'self'")
    assert visitor.http.get("config").json()["analytics_enabled"] is False
    for bad in ({"action": "launch"}, {"action": "search_decisions", "offset": "x"}):
        assert "did not understand" in visitor.act(**bad).text


def test_another_address_needs_a_login_and_so_does_a_link(team_site):
    with pytest.raises(WhysoError, match="WHYSO_CHAT_PASSWORD"):
        server.launch(team_site.whyso, "shared.example", None)
    visitor = Visitor(team_site.url, signs_in=True)
    visitor.http.cookies.clear()
    assert visitor.http.get("config").status_code == 401
    assert visitor.post("arrive", linked="any").status_code == 401


def test_the_page_starts_without_asking_the_proxy_for_itself(monkeypatch):
    asked = []
    with serving(lambda request: asked.append(request) or (502, {}, b"")) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "intranet.example")
        server.launch(Whyso(Settings()), "127.0.0.1", None).close()
    assert asked == [] and os.environ["no_proxy"] == "intranet.example"

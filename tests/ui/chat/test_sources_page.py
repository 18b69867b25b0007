"""The Sources tab and the login, in a real browser."""

import re

from chat_sites import REASONS, ask, open_tab, press, sign_in
from helpers import DEMO, jira_issue, saved, serving
from playwright.sync_api import expect
from trackers import Jira

MARKUP = "<script>window.ran=1</script><img src=/seen onerror=window.ran=1> ${window.ran=1} {{x}}"
CACHE = "I propose a cache in front of the database, because the report page is slow."


def export(path, key="TT-1", text=CACHE, **fields):
    return saved(path, {"key": key, "title": "A cache", "posts": [{"text": text}], **fields})


def add(page, *files, urls=""):
    open_tab(page, "Sources")
    page.get_by_label("Add trackers").fill(urls)
    page.get_by_label("Or upload exports").set_input_files(files)
    with page.expect_response(lambda reply: '"add"' in _sent(reply)):
        press(page, "Add")
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    return page.locator("#sources .outcome")


def _sent(reply):
    return reply.request.post_data if "component_server" in reply.url else ""


def finished(outcome):
    expect(outcome.locator(".working")).to_have_count(0)
    return outcome.inner_text()


def test_one_bad_file_or_address_keeps_no_other_out(team_page, team_site, tmp_path):
    bad = saved(tmp_path / "my notes (old).json", "{ no export")
    files = [export(tmp_path / "a.json"), bad, export(tmp_path / "b.json", "TT-2")]
    with serving(Jira([jira_issue("EX-1")], cloud=True)) as jira:
        urls = f"{jira}/jira/browse/EX-7\n{DEMO}\n{jira}/jira/browse/EX-1"
        said = finished(add(team_page, *files, urls=urls))
    assert team_site.whyso.status().threads == 3
    assert [said.count(words) for words in ("1 thread added", "Failed")] == [3, 3]
    assert "EX-7" in said and "upload it" in said and bad.name in said
    assert str(team_site.whyso.settings.home) not in said and "gradio" not in said


def test_a_rate_limited_tracker_can_be_stopped(team_page, tmp_path):
    with serving(lambda _: (429, {"Retry-After": "3000"}, {})) as tracker:
        outcome = add(team_page, urls=f"{tracker}/jira/browse/EX-1")
        expect(outcome).to_contain_text("rate limit")
        press(outcome, "Stop")
        assert finished(outcome) == "Stopped."
    assert "1 thread added" in finished(add(team_page, export(tmp_path / "a.json")))


def test_an_export_is_one_source_which_can_be_synced_and_removed(team_page, team_site, tmp_path):
    for name, text in (("tt.json", CACHE), ("copy.json", CACHE), ("tt (1).json", CACHE + " Yes.")):
        said = finished(add(team_page, export(tmp_path / name, text=text)))
    assert "tt: 0 threads added, 1 updated" in said
    expect(team_page.locator(".sources li")).to_have_count(1)
    press(team_page, "Sync")
    expect(team_page.locator(".outcome")).to_contain_text("1 unchanged")
    finished(team_page.locator(".outcome"))
    press(team_page, "Remove")
    expect(team_page.locator("#sources")).to_contain_text("1 thread removedNo source yet")
    assert list(team_site.whyso.settings.home.rglob("*.json")) == []


def test_a_key_with_a_colon_opens_and_a_question_keeps_to_its_source(team_page, tmp_path):
    files = [export(tmp_path / "db.json", "db:cache:1"), export(tmp_path / "web.json", "WEB-1")]
    finished(add(team_page, *files))
    open_tab(team_page, "Ask")
    expect(team_page.locator("#transcript")).to_contain_text("of 2 threads")
    team_page.get_by_label("Search in").select_option("db")
    turn = ask(team_page, "Why was a cache proposed?")
    expect(turn).to_contain_text("Searched 1 thread of db")
    turn.locator("button.key").first.click()
    expect(team_page.locator("#pane .body")).to_have_text(CACHE)


def test_markup_stays_text_and_nothing_comes_from_another_site(team_page, team_site, tmp_path):
    text = f"I propose a cache, `{MARKUP}`, because ![a](/seen) is slow."
    file = export(tmp_path / "t.json", text=text, title=MARKUP, url="javascript:window.ran=1")
    answered = []
    team_page.on("response", lambda response: answered.append(response.url))
    team_page.reload()
    expect(team_page.locator(".welcome")).to_contain_text("The store is empty")
    finished(add(team_page, file))
    open_tab(team_page, "Ask")
    turn = ask(team_page, f"Why was a cache proposed in TT-1? {MARKUP}")
    expect(turn.locator(".answer")).to_contain_text(MARKUP)
    turn.locator(f"{REASONS} button.quote, button.key").first.click()
    expect(team_page.locator("#pane .body")).to_contain_text("![a](/seen)")
    assert team_page.evaluate("window.ran") is None
    assert team_page.locator(".whyso :is(img, script, a)").count() == 0
    assert all(url.startswith((team_site.url, "blob:")) and "/seen" not in url for url in answered)


def test_an_expired_login_asks_to_sign_in_and_keeps_the_question(team_page):
    team_page.context.clear_cookies(name=re.compile("access-token"))
    team_page.get_by_placeholder("Why was X").fill("Why a cache?")
    press(team_page, "Ask")
    team_page.get_by_role("link", name="Sign in again").click()
    sign_in(team_page)
    expect(team_page.get_by_placeholder("Why was X")).to_have_value("Why a cache?")

"""The tabs that browse the store, in a real browser."""

import threading

from chat_sites import PATIENCE, ask, open_tab, press
from helpers import saved
from playwright.sync_api import expect

from whyso.ui.chat import browsing

OPTIONS = [
    "Sessions are lost when the server restarts, so we need somewhere to keep them.",
    "We could keep them in a flat file on the disk.",
    "Another option is to use memcached for them.",
    "Alternatively we could put them in signed cookies.",
    "I propose that we keep the sessions in Postgres instead, because we already back it up.",
    "Agreed, Postgres it is. I have merged the change that keeps sessions in Postgres.",
]


def search(page, label, words):
    page.get_by_role("textbox", name=label).fill(words)
    page.keyboard.press("Enter")


def test_decisions_are_counted_come_in_pages_and_are_found_by_key(page, site, monkeypatch):
    monkeypatch.setattr(browsing, "_DECISIONS_A_PAGE", 2)
    total, titles = site.whyso.count_decisions(), page.locator("#decisions .entry h3")
    open_tab(page, "Decisions")
    search(page, "Words", "")
    expect(page.locator(".pages").first).to_contain_text(f"1–2 of {total} decisions")
    expect(titles).to_have_count(2)
    first = titles.all_inner_texts()
    press(page.locator(".pages").first, "Next")
    expect(page.locator(".pages").first).to_contain_text(f"3–4 of {total} decisions")
    expect(titles).to_have_count(2)
    assert set(first).isdisjoint(titles.all_inner_texts())
    search(page, "Words", "pickle")
    expect(titles.locator(".key")).to_have_text(["PARCEL-7"])
    search(page, "Words", "parcel-3")
    expect(titles.locator(".key").first).to_have_text("PARCEL-3")


def test_of_many_options_the_adopted_one_is_shown_and_named_so(page, site, tmp_path):
    posts = [{"author": f"dev{n}", "text": text} for n, text in enumerate(OPTIONS)]
    thread = {"key": "S-1", "title": "Where to keep sessions", "state": "Fixed", "posts": posts}
    site.whyso.add(saved(tmp_path / "sessions.json", thread))
    open_tab(page, "Decisions")
    search(page, "Words", "S-1")
    expect(page.locator("#decisions .key").first).to_have_text("S-1")
    shown = page.locator("#decisions .entry").first.locator(".part:is(.adopted, .open)").first
    chosen = shown.text_content()
    site.whyso.remove("sessions")
    assert chosen.startswith("Chosen") and "Postgres" in chosen


def test_history_goes_by_keywords_until_the_store_is_embedded(team_page, team_site, tmp_path):
    thread = {"key": "S-1", "title": "Where to keep sessions", "posts": [{"text": OPTIONS[4]}]}
    team_site.whyso.add(saved(tmp_path / "sessions.json", thread), embed=False)
    open_tab(team_page, "History")
    search(team_page, "Topic", "sessions in Postgres")
    expect(team_page.locator("#history .warning")).to_contain_text("by keyword only")
    expect(team_page.locator(".timeline li")).to_contain_text("S-1")


def test_a_topic_that_is_typed_while_the_page_is_busy_is_kept(page, site, monkeypatch):
    over, history = threading.Event(), site.whyso.history
    monkeypatch.setattr(site.whyso, "history", lambda t: over.wait(PATIENCE) and history(t))
    open_tab(page, "History")
    search(page, "Topic", "kubernetes operator")
    expect(page.locator("#history .working")).to_be_visible()
    search(page, "Topic", "payload size limit")
    over.set()
    expect(page.locator(".timeline")).to_contain_text("PARCEL-11")
    expect(page.get_by_role("textbox", name="Topic")).to_have_value("payload size limit")
    expect(page.locator(".timeline li").first).to_contain_text("adopted")


def test_earlier_attempts_are_listed_with_their_fate_in_words(page):
    idea = "Let the dashboard edit the payload of a failed job"
    turn = ask(page, "Has anyone tried letting the dashboard edit a failed job's payload?")
    expect(turn.locator(".precedents .part").first).to_contain_text("PARCEL-12")
    open_tab(page, "Tried before?")
    page.get_by_label("Has this been tried?").fill(idea)
    press(page, "Look for earlier attempts")
    expect(page.locator("#precedents .part").first).to_contain_text("RefusedPARCEL-12")

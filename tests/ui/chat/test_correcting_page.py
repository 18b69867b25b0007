"""Corrections, in a real browser."""

import re

from chat_sites import QUESTIONS, Visitor, ask, open_tab, press
from helpers import POLLING
from playwright.sync_api import expect


def save(page, **fields):
    """Fills in the open form, and gives the turn in which the question is then asked again."""
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    for name, value in ({"author": "Ada"} | fields).items():
        page.locator(f"#correcting [name={name}]").fill(value)
    press(page, "Save")
    expect(turn.locator(".answer")).to_be_visible()
    return turn


def test_any_sentence_can_be_marked_as_the_reason_and_that_can_be_undone(page, site):
    ask(page, POLLING).locator("button.key").first.click()
    page.locator("#pane .sentence", has_text="I measured 10,000").press("Enter")
    expect(page.get_by_label("The question")).to_have_value(POLLING)
    expect(save(page).locator(".because .item").first).to_contain_text("I measured 10,000")
    colleague = Visitor(site.url)
    first = colleague.follow(colleague.act("ask", question=POLLING)).select_one(
        ".correction, .answer"
    )
    assert re.search(r"On \d{4}-\d\d-\d\d, Ada marked", first.text)
    open_tab(page, "Corrections")
    expect(page.locator("#corrections .entry")).to_contain_text("I measured 10,000")
    press(page, "Undo")
    expect(page.locator("#corrections")).to_contain_text("No corrections yet")
    assert site.whyso.corrections.listed() == []


def test_a_thread_can_be_called_outdated_or_wrong(page):
    turn = ask(page, QUESTIONS["PARCEL-5"][0])
    press(turn, "This no longer holds")
    expect(page.get_by_label("What has changed")).to_be_focused()
    page.locator("#correcting [name=author]").fill("Ada")
    page.locator("#correcting [name=newer]").fill("PARCEL-99")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("PARCEL-99 is not in the store")
    turn = save(page, note="We back off per queue now.", newer="PARCEL-6")
    expect(turn.locator(".correction")).to_contain_text(re.compile("PARCEL-6.*per queue now"))
    press(turn, "Wrong thread")
    turn = save(page)
    expect(turn.locator(".correction").first).to_contain_text("wrong thread")
    expect(turn.locator(".answer button.key", has_text="PARCEL-5")).to_have_count(0)


def test_with_nothing_on_record_people_are_named_and_a_reason_can_be_written_down(page):
    turn = ask(page, "Why does the dashboard show a payload in red?")
    expect(turn).to_contain_text("Nothing on record")
    expect(turn.locator(".people .item").first).to_be_visible()
    press(turn, "Write the reason down")
    turn = save(page, note="It <b>stands</b> out.")
    expect(turn.locator(".correction .note")).to_have_text("It <b>stands</b> out.")
    expect(turn.locator("blockquote", has_text="stands")).to_have_count(0)

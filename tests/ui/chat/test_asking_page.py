"""The Ask tab, in a real browser."""

import re
import threading

import pytest
from chat_sites import PATIENCE, QUESTIONS, REASONS, Visitor, ask, open_tab, press
from helpers import GAIN, POLLING, serving
from playwright.sync_api import expect

from whyso.models.chat.providers import load_chat_model
from whyso.progress import Reporter
from whyso.settings import Settings

JITTER = QUESTIONS["PARCEL-5"][0]
FULL = "With analysis"


def test_an_answer_has_its_analysis_its_runners_up_and_its_quotes_in_their_thread(page):
    turn = ask(page, POLLING)
    expect(turn.locator(f"{REASONS} cite a").first).to_have_attribute("rel", "noopener noreferrer")
    turn.get_by_text("Runners-up").click()
    expect(turn.locator(".runners-up .item").first).to_be_visible()
    turn = ask(page, POLLING, FULL)
    recorded = turn.locator(".card .claim.recorded")
    expect(recorded).to_contain_text(GAIN)
    expect(turn.locator(".claim.inferred").first).to_be_visible()
    expect(page.locator(".working, .warning")).to_have_count(0)
    recorded.locator("button.quote").click()
    expect(page.locator("#pane .here")).to_contain_text("corporate proxies")
    expect(page.locator("#pane [data-role=option]").first).to_be_visible()


def test_each_suggested_question_gets_a_sure_answer_and_enter_asks_ones_own(page):
    page.get_by_label("Quick").check()
    expect(page.locator(".looking")).to_have_count(0)
    questions = page.locator(".suggestion").all_inner_texts()
    assert len(questions) >= 3
    for question in questions:
        press(page, question)
        expect(page.locator(".turn .answer")).to_have_class("answer sure")
        press(page, "New conversation")
    expect(page.locator(".suggestion").first).to_be_visible()
    page.get_by_placeholder("Why was X").fill(JITTER)
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_have_text(JITTER)


@pytest.mark.parametrize("stopped", [False, True])
def test_a_follow_up_follows_the_answer_on_the_screen(page, site, stopped):
    ask(page, JITTER)
    site.agents_may_go.clear()
    running = ask(page, POLLING, FULL)
    expect(running).to_contain_text("reads it")
    if stopped:
        press(running, "Stop")
        expect(running.locator(".warning")).to_have_text("Stopped.")
    expect(ask(page, "why not the other option?").locator("button.key").first).to_have_text(
        "PARCEL-1"
    )
    ask(page, JITTER)
    site.agents_may_go.set()
    expect(page.locator(".working")).to_have_count(0)
    expect(ask(page, "why was that?").locator("button.key").first).to_have_text("PARCEL-5")


def test_who_objected_gives_the_objections_with_names(page):
    ask(page, "Why not WebSockets?")
    expect(ask(page, "who objected?").locator(REASONS)).to_contain_text("ops-lead")


def test_a_silent_model_is_noticed_and_then_named_as_the_failure(page, site, monkeypatch):
    over = threading.Event()
    with serving(lambda _: over.wait(PATIENCE)) as address:

        def ask_with(timeout):
            settings = Settings(model="ollama:m", base_url=address, timeout=timeout)
            model = load_chat_model(settings, Reporter())
            monkeypatch.setitem(vars(site.whyso._chat_model), "_model", model)
            return ask(page, POLLING, FULL)

        turn = ask_with(timeout=PATIENCE)
        expect(turn.locator(".working")).to_contain_text("Waiting for the model")
        press(turn, "Stop")
        turn = ask_with(timeout=0.2)
        expect(turn.locator(".warning")).to_contain_text("timed out")
        expect(turn.locator(REASONS)).to_be_visible()
        over.set()


def test_a_double_click_asks_once(page):
    page.get_by_label("Quick").check()
    page.get_by_placeholder("Why was X").fill(JITTER)
    page.get_by_role("button", name="Ask", exact=True).dblclick()
    expect(page.locator(".turn .answer")).to_be_visible()
    ask(page, POLLING)  # Requests go in order, so a second one would be there by now.
    expect(page.locator(".question")).to_have_text([JITTER, POLLING])


def test_the_keyboard_moves_into_a_thread_and_back(page):
    quote = ask(page, POLLING).locator("button.quote").first
    quote.press("Enter")
    expect(page.locator("#pane .here")).to_be_visible()
    expect(page.locator("#pane :focus")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("#pane")).to_be_hidden()
    expect(quote).to_be_focused()


def test_asking_does_not_cancel_explain(page, site):
    site.agents_may_go.clear()
    open_tab(page, "Explain")
    page.get_by_label("Problem").fill("Workers wait for jobs.")
    page.get_by_role("textbox", name="Decision").fill("Use HTTP long polling to the broker.")
    press(page, "Explain this decision")
    expect(page.locator("#explanation .working")).to_be_visible()
    open_tab(page, "Ask")
    turn = ask(page, POLLING, FULL)
    site.agents_may_go.set()
    expect(turn.locator(".analysis")).to_contain_text(GAIN)
    expect(page.locator("#explanation .analysis")).to_contain_text(GAIN)


def test_a_conversation_outlasts_a_dropped_connection_and_a_reload(page, site):
    site.agents_may_go.clear()
    turn = ask(page, POLLING, FULL)
    page.context.set_offline(True)
    expect(page.locator("#connection")).to_contain_text("cannot be reached")
    site.agents_may_go.set()
    page.context.set_offline(False)
    expect(turn.locator(".analysis")).to_contain_text(GAIN)
    expect(page.locator("#connection")).to_be_empty()
    page.reload()
    expect(turn.locator(".analysis")).to_contain_text(GAIN)
    expect(ask(page, "why not the other option?").locator("button.key").first).to_have_text(
        "PARCEL-1"
    )


def test_an_answer_is_copied_linked_to_and_deleted(page, site):
    turn = ask(page, JITTER)
    press(turn, "Copy as Markdown")
    expect(page.locator("#toast")).to_have_text("Copied as Markdown.")
    markdown = page.evaluate("navigator.clipboard.readText()")
    assert "\n" in markdown and "https://tracker.example/browse/PARCEL-5" in markdown
    press(turn, "Copy link")
    expect(page.locator("#toast")).to_have_text("Copied the link.")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto(link)
    expect(page.locator(".linked")).to_contain_text(re.compile(r"as it was on \d{4}-"))
    expect(page.locator(".question")).to_have_text(JITTER)
    colleague, id = Visitor(site.url), link.rpartition("=")[2]
    assert colleague.act("arrive", linked=id).select(".because, .possibly")
    listed = page.locator("#conversations li")
    count = listed.count()
    listed.first.get_by_title("Delete").click()
    expect(listed).to_have_count(count - 1)
    assert "may have been deleted" in colleague.act("arrive", linked=id).text


def test_it_fits_a_phone(page):
    ask(page, POLLING).locator("button.quote").first.click()
    expect(page.locator("#pane .here")).to_be_visible()
    size = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 720})
    widths = page.evaluate("[document.documentElement, pane].map((each) => each.scrollWidth)")
    page.set_viewport_size(size)
    assert max(widths) <= 360

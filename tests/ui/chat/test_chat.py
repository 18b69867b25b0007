"""The chat page, in a real browser."""

import json
import shutil
import threading
from pathlib import Path

import httpx
import pytest
from helpers import DEMO, GAIN, POLLING, POLLING_REPLIES, FakeModel, finding, saved
from playwright.sync_api import expect, sync_playwright

from whyso.api import Whyso
from whyso.errors import WhysoError
from whyso.settings import Settings
from whyso.ui.chat.server import launch
from whyso.ui.chat.watching import VisitorReporter

MARKUP = "<script>window.ran=1</script><img src=/seen onerror=window.ran=1> ${window.ran=1} {{x}}"
ASPECTS = "Name the aspects"
REREAD = "The question again"
# By its thread, each question and some words of the sentence that answers it.
QUESTIONS = {
    "PARCEL-2": ("Why is there no exactly-once delivery?", "Two-phase commit cannot"),
    "PARCEL-3": ("Why isn't the queue kept in Redis?", "loses up to a second"),
    "PARCEL-5": ("Why do retries use jitter?", "spreads the retries out"),
}
REASONS = ":is(.because, .said, .possibly)"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=30_000)
agents_may_go = threading.Event()


def reread(shown):
    """The model's reading, which follows the question that it was asked."""
    own = (finding(words) for question, words in QUESTIONS.values() if question in shown)
    return next(own, POLLING_REPLIES[REREAD])(shown)


def serve(home):
    model = FakeModel(
        rules=POLLING_REPLIES
        | {REREAD: reread}
        | {ASPECTS: lambda _: agents_may_go.wait(120) and POLLING_REPLIES[ASPECTS]}
    )
    return launch(Whyso(Settings(home=home), VisitorReporter(), model), "127.0.0.1", None)


@pytest.fixture(scope="module")
def site(demo, tmp_path_factory):
    page = serve(
        Path(shutil.copytree(demo.settings.home, tmp_path_factory.mktemp("chat") / "home"))
    )
    yield page.local_url
    page.close()


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, site):
    pages = []

    def open_page(url=site):
        pages.append(page := browser.new_page())
        page.goto(url)
        expect(page.locator(".welcome")).to_be_visible()
        return page

    agents_may_go.set()
    yield open_page
    agents_may_go.set()
    for page in pages:
        page.close()


def ask(page, question):
    page.get_by_placeholder("Why was X").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()


def test_an_answer_its_analysis_a_follow_up_and_a_quote_in_its_thread(visit):
    page = visit()
    ask(page, POLLING)
    recorded = page.locator(".card .claim.recorded")  # The trade-off has the claim too.
    expect(recorded).to_contain_text(GAIN)
    expect(page.locator(".claim.recorded")).to_have_count(2)
    expect(page.locator(".claim.inferred").first).to_be_visible()
    expect(page.locator(f"{REASONS} cite a").first).to_have_attribute("rel", "noopener noreferrer")
    expect(page.locator(".working, .warning")).to_have_count(0)
    recorded.locator("button.quote").click()
    expect(page.locator(".drawer mark.here")).to_contain_text("corporate proxies")
    expect(page.locator(".drawer article mark.solution").first).to_be_visible()
    page.get_by_role("button", name="Close").click()
    page.get_by_text("Quick", exact=True).click()
    ask(page, "Why not WebSockets?")
    expect(page.locator(".turn").nth(1).locator(REASONS)).to_contain_text("corporate proxies")
    ask(page, "who objected?")
    expect(page.locator(".turn").nth(2).locator(REASONS)).to_contain_text("ops-lead")


def test_four_visitors_get_their_own_answers_while_the_agents_are_busy_and_can_stop(visit):
    agents_may_go.clear()
    questions = {"PARCEL-1": POLLING} | {key: asked for key, (asked, _) in QUESTIONS.items()}
    pages = {key: visit() for key in questions}
    for key, page in pages.items():
        ask(page, questions[key])
    for key, page in pages.items():
        expect(page.locator(".answer button.key").first).to_have_text(key)
        expect(page.locator(".working")).to_be_visible()
    page.get_by_role("button", name="Stop").first.click()
    expect(page.locator(".warning")).to_have_text("Stopped.")
    expect(page.locator(REASONS)).to_be_visible()
    expect(pages["PARCEL-1"].locator(".working")).to_be_visible()


def test_suggestions_decisions_history_and_explain(visit):
    page = visit()
    page.locator(".suggestion").first.click()
    expect(page.locator(f"{REASONS} blockquote").first).to_be_visible()
    page.get_by_role("tab", name="Decisions").click()
    expect(page.locator(".turn:visible").nth(5)).to_be_visible()
    page.get_by_placeholder("Search the decisions").fill("pickle")
    page.keyboard.press("Enter")
    expect(page.locator(".turn:visible h3")).to_have_count(1)
    page.get_by_role("tab", name="History").click()
    page.get_by_placeholder("A topic").fill("payload size limit")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline li").first).to_contain_text("2023-05")
    page.get_by_role("tab", name="Explain").click()
    page.get_by_label("Problem").fill("Workers wait for jobs.")
    page.get_by_role("textbox", name="Decision").fill("Use HTTP long polling to the broker.")
    page.get_by_role("button", name="Explain this decision").click()
    expect(page.locator(".analysis:visible")).to_contain_text(GAIN)


def test_an_upload_fills_an_empty_store_and_its_markup_stays_inert(visit, tmp_path):
    text = f"I propose a cache, `{MARKUP}`, because ![a](/seen) is slow."
    item = {
        "key": "TT-1",
        "title": MARKUP,
        "url": "javascript:window.ran=1",
        "posts": [{"text": text}],
    }
    served = serve(tmp_path / "empty")
    page, answered = visit(served.local_url), []
    page.on("response", lambda response: answered.append(response.url))
    page.reload()
    expect(page.locator(".welcome")).to_contain_text("The store is empty")
    page.get_by_role("tab", name="Sources").click()
    page.get_by_placeholder("https://github.com/owner").fill(str(DEMO))
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".warning")).to_contain_text("upload it")
    page.get_by_placeholder("https://github.com/owner").fill("")
    page.locator("input[type=file]").set_input_files(saved(tmp_path / "t.json", json.dumps(item)))
    expect(page.locator(".file-preview")).to_be_visible()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("1 thread added")).to_be_visible()
    page.get_by_role("tab", name="Ask").click()
    page.get_by_text("Quick", exact=True).click()
    ask(page, "Why was a cache proposed in TT-1?")
    expect(page.locator(".answer")).to_contain_text(MARKUP)
    page.locator(f"{REASONS} button.quote").first.click()
    expect(page.locator(".drawer .body")).to_contain_text("![a](/seen)")
    assert page.evaluate("window.ran") is None
    assert page.locator(".whyso :is(img, script, a)").count() == 0
    assert all(
        url.startswith((served.local_url, "blob:")) and "/seen" not in url for url in answered
    )
    served.close()


def test_the_server_keeps_its_files_and_answers_only_to_its_own_name(site, demo):
    for file in (demo.settings.home / "whyso.sqlite", DEMO):
        assert httpx.get(f"{site}gradio_api/file={file}").status_code == 403
    assert httpx.get(site, headers={"Host": "elsewhere.example"}).status_code == 400
    assert httpx.get(site).headers["content-security-policy"].startswith("default-src 'self'")
    assert httpx.get(f"{site}config").json()["analytics_enabled"] is False


def test_another_address_needs_a_login(demo, monkeypatch):
    with pytest.raises(WhysoError, match="WHYSO_CHAT_PASSWORD"):
        launch(demo, "0.0.0.0", None)
    monkeypatch.setenv("WHYSO_CHAT_PASSWORD", "a long password")
    page = launch(demo, "127.0.0.1", None)
    assert httpx.get(f"{page.local_url}config").status_code == 401
    page.close()

"""Two servers, and one page on each, since each takes seconds to start."""

import shutil
from pathlib import Path

import pytest
from chat_sites import PASSWORD, PATIENCE, Site, open_tab, press, sign_in
from playwright.sync_api import expect, sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """While it is open, Playwright holds this thread's event loop, which other tests need."""
    names = ["chromium", "chromium-browser", "google-chrome"]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture(scope="session")
def site(demo, tmp_path_factory):
    """The demo tracker, with no login."""
    home = shutil.copytree(demo.settings.home, tmp_path_factory.mktemp("chat") / "home")
    with Site(Path(home)) as served:
        yield served


@pytest.fixture(scope="session")
def team_site(tmp_path_factory):
    """An empty store behind a login."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHYSO_CHAT_PASSWORD", PASSWORD)
        patch.delenv("WHYSO_CHAT_USER", raising=False)
        served = Site(tmp_path_factory.mktemp("team") / "home")
    with served:
        yield served


@pytest.fixture(scope="module")
def open_page(browser, site):
    return _opened(browser, site.url)


@pytest.fixture(scope="module")
def open_team_page(browser, team_site):
    sign_in(page := _opened(browser, team_site.url))
    return page


@pytest.fixture
def page(open_page, site):
    """At a new conversation."""
    yield _afresh(open_page)
    site.agents_may_go.set()
    for correction in site.whyso.corrections.listed():
        site.whyso.corrections.undo(correction.id)


@pytest.fixture
def team_page(open_team_page, team_site):
    yield _afresh(open_team_page)
    for source in team_site.whyso.status().source_list:
        team_site.whyso.remove(source.name)


def _opened(browser, url):
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
    page.set_default_timeout(PATIENCE * 1000)
    page.on("dialog", lambda question: question.accept())
    page.goto(url)
    return page


def _afresh(page):
    page.evaluate("document.querySelectorAll('dialog').forEach((each) => each.close())")
    open_tab(page, "Ask")
    press(page, "New conversation")
    expect(page.locator("#transcript .welcome")).to_be_visible()
    return page

import pytest
from closed_threads import closed
from helpers import POLLING, Listener, saved
from projects import NO_DEPENDENCIES, project_with, refusing_dependencies, thread
from rendered_markdown import outside_code, rendered

from whyso.api import Whyso
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Landmark, Post, Thread
from whyso.settings import Settings
from whyso.ui.render.markdown.overview import overview_page
from whyso.ui.render.markdown.review import review_comment
from whyso.views.overview.areas import areas_of
from whyso.views.overview.citations import citations_in

CACHE = "Cache the rendered pages on disk"


def merged(number, title, body, closed=None, **fields):
    closed = closed or f"{2010 + number}-04-01"
    return thread(number, title, "I agree.", body=body, state="merged", closed=closed, **fields)


@pytest.fixture(scope="module")
def lamp(tmp_path_factory):
    why = "I propose that we {}. This is better, because {}."
    threads = [
        *refusing_dependencies(),
        merged(4, CACHE, why.format("cache the rendered pages on disk", "rendering is slow")),
        merged(
            5,
            "Store times in UTC <b> @all",
            why.format("store all times in UTC", "local times are ambiguous"),
            labels=["enhancement", "storage"],
        ),
        thread(6, "Show local times", body="LAMP-5 made every time UTC."),
        thread(7, "Export times", body="As in LAMP-5, they should be UTC."),
        merged(8, "Sign releases", why.format("sign releases", "mirrors lie"), closed="2022-01-05"),
        merged(11, f'Revert "{CACHE}"', "This reverts LAMP-4, because it served stale pages."),
        thread(
            12, "Add a tray icon", "No, we won't do this.", state="rejected", closed="2022-05-01"
        ),
        thread(13, "Add a new runtime dependency on a logging library"),
    ]
    return project_with(tmp_path_factory.mktemp("lamp"), threads)


def landmarks_in(overview):
    return {each.thread.key: each for area in overview.areas for each in area.landmarks}


def test_the_most_cited_decision_is_told_and_only_that_is_mined(lamp):
    listener = Listener()
    whyso = Whyso(lamp.settings, listener)
    before = whyso.status().mined
    found = whyso.overview(limit=1)
    assert [(key, each.cited) for key, each in landmarks_in(found).items()] == [("LAMP-5", 2)]
    assert whyso.status().mined <= before + 1 and ("Reading decisions", 1, 1) in listener.steps
    page = overview_page(found)
    assert NO_DEPENDENCIES[0] in page and "### storage" in page and "local times are" in page
    assert "<b>" not in rendered(page) and "@all" not in outside_code(rendered(page))


def test_a_digest_goes_by_when_things_happened(lamp):
    found = lamp.overview(since="2021")
    told = landmarks_in(found)
    assert {"LAMP-4", "LAMP-8", "LAMP-12"} <= told.keys() and "LAMP-5" not in told
    assert told["LAMP-4"].thread.decision.reversals[0].thread.key == "LAMP-11"
    assert told["LAMP-12"].thread.fate == "refused"
    assert not found.rules and lamp.overview(since="2012", limit=0).rules
    assert "**reverted** by LAMP-11" in overview_page(found)
    assert "LAMP-4" not in landmarks_in(lamp.overview(since="2022"))


def test_the_command_gives_the_page_or_json_and_refuses_bad_input(lamp, cli, monkeypatch):
    monkeypatch.setenv("WHYSO_HOME", str(lamp.settings.home))
    [found] = cli("overview", "--limit", 1, "--in", "lamp", "--json").objects()
    assert found["markdown"] + "\n" == cli("overview", "--limit", 1).out
    assert found["areas"][0]["landmarks"][0]["thread"]["key"] == "LAMP-5" and found["rules"]
    bare = cli("overview", "--limit", 0, "--rules", 0).out
    assert "1 rule left out" in bare and "none" not in bare
    assert "can tell none" in cli("overview", "--since", 2030).out
    for option, value in (("--since", "last week"), ("--in", "nowhere")):
        ran = cli("overview", option, value)
        assert ran.code and value in ran.err and not ran.out


def test_a_review_raises_the_rule(lamp):
    comment = review_comment(lamp.review("LAMP-13"))
    assert NO_DEPENDENCIES[1] in comment.partition("### Rules that may bear on it")[2]
    assert "Rules" not in review_comment(lamp.review("LAMP-8"))


def test_a_question_about_the_whole_project_points_to_the_overview(demo):
    def warnings(question):
        return [each.code for each in demo.ask(question, quick=True, early=True).warnings]

    assert warnings("Which design choices matter most in this repository?") == ["whole_project"]
    assert warnings(POLLING) == []


def test_areas_come_from_labels_prefixes_folders_and_like_titles():
    def landmark(title, *labels, path=None):
        posts = (Post(id="1", author="a", date=None, url=None, text="", path=path),)
        return Landmark(thread=Thread(key="K", title=title, labels=labels, posts=posts), cited=0)

    landmarks = [
        landmark("Drop the old lexer", "bug", "Parser"),
        landmark("feat(parser): allow trailing commas"),
        landmark("Tidy up", "needs review", path="net/socket.c"),
        landmark("Raise the session timeout"),
        landmark("Let clients negotiate the session timeout"),
        landmark("Add a logo"),
    ]
    areas = areas_of(landmarks, Embedder(Settings().cache, Reporter()))
    sizes = [(area.name, len(area.landmarks)) for area in areas]
    assert sizes == [("parser", 2), ("session", 2), ("net/", 1), (None, 1)]


def test_a_stack_trace_cites_no_thread(store, importer, tmp_path):
    body = "My #1 wish. It crashes since #3:\n\n```\n#2 0x55d5 in evict\n#3 0x55d6 in main\n```"
    crash = closed(number=4, body=body, created_at="2024-02-28T00:00:00Z")
    importer.add(saved(tmp_path / "all.json", [*(closed(number=n) for n in (1, 2, 3)), crash]))
    assert citations_in(store) == {store.find_one("#3"): 1}

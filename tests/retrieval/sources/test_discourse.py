"""Discourse, live on a stand-in and as saved topics."""

import pytest
from forums import Discourse, heading, log_in, topic
from helpers import Listener, saved, serving
from syncing import moment, texts
from trackers import TOKEN

from whyso.errors import SourceError
from whyso.retrieval import lineage
from whyso.retrieval.importing import Importer
from whyso.retrieval.sources.live import places_at_url

pytestmark = pytest.mark.usefixtures("no_waiting")


@pytest.fixture
def live(importer):
    forum = Discourse([])
    with serving(forum) as forum.url:
        forum.add = lambda path="", **how: importer.add(forum.url + path, **how)
        yield forum


def ids(store):
    return sorted(int(store.heading(id).key.rpartition("/")[2]) for id in store.ids())


def fetched(forum):
    return [request.path for request in forum.requests if request.path.startswith("/t/")]


@pytest.mark.parametrize("mega_from", [10_000, 100])
def test_every_page_of_topics_and_posts_is_read(live, store, mega_from):
    live.topics = [topic(1, [f"<p>Reply {n}.</p>" for n in range(134)], pinned=True)]
    live.topics += [*map(topic, range(2, 40)), topic(40, category_id=4)]
    live.mega_from = mega_from
    assert live.add().added == 40
    assert texts(store, f"{live.url}/t/any-slug/1/7") == [
        "Body.",
        *(f"Reply {n}." for n in range(134)),
    ]


def test_a_category_or_a_topic_is_read_alone(live, store):
    live.topics = [topic(1), topic(2, category_id=2), topic(3, category_id=4), topic(4)]
    live.add("/t/a-plan/4/2")
    assert ids(store) == [4]
    live.add("/c/ideas/1/l/top")
    assert ids(store) == [1, 2, 4]


@pytest.mark.parametrize(
    ("path", "location"),
    [
        ("/", ""),
        ("/latest?order=views", ""),
        ("/forum/categories", "/forum"),
        ("/forum/c/ideas/later/2/none", "/forum/c/ideas/later/2"),
        ("/c/ideas", "/c/ideas"),
        ("/t/2-ways/12/3?u=sam", "/t/12"),
        ("/t/12/3", "/t/12"),
        ("/t/12.json", "/t/12"),
    ],
)
def test_pasted_urls_are_understood(path, location):
    places = places_at_url(f"https://talk.example{path}")
    found = [place.location for place in places if place.kind == "discourse"]
    assert found == [f"https://talk.example{location}"]


def test_a_sync_stops_at_what_it_has_and_a_full_one_finds_deleted_topics(live, store):
    live.topics = [topic(1, pinned=True), *(topic(n, ["<p>Old.</p>"]) for n in range(2, 35))]
    live.add()
    live.topics[1] = topic(2, [{"cooked": "<p>New.</p>", "id": 9}], bumped_at=moment(99))
    del live.topics[2]
    live.requests.clear()
    assert (live.add().updated, texts(store, "t/2")) == (1, ["Body.", "New."])
    assert (fetched(live), len(live.requests)) == (["/t/34.json", "/t/2.json"], 5)
    assert live.add(full=True).removed == 1


@pytest.mark.parametrize("setting", [{"default_view": "top"}, {"sort_order": "created"}])
def test_a_category_with_a_view_or_an_order_of_its_own_loses_nothing(live, store, setting):
    live.topics = list(map(topic, range(1, 33)))
    live.categories[1] |= setting
    assert live.add("/c/ideas/1").added == 32
    live.topics[0] = topic(1, ["<p>New.</p>"], bumped_at=moment(99))
    assert (live.add("/c/ideas/1").updated, texts(store, "t/1")) == (1, ["Body.", "New."])


def test_a_topic_that_rises_while_the_list_is_read_is_not_missed(live, store):
    live.topics, listing = list(map(topic, range(1, 33))), live.listing

    def bumping(topics, page):
        live.topics[0]["bumped_at"] = moment(99 if page or fetched(live) else 1)
        return listing(topics, page)

    live.listing = bumping
    assert live.add().added == 32


def test_a_reading_that_breaks_off_goes_on_where_it_stopped(live, store):
    live.topics = list(map(topic, range(1, 9)))
    live.mishaps = dict.fromkeys(range(10, 30), (503, {}, b"down"))
    with pytest.raises(SourceError, match="503"):
        live.add()
    assert ids(store) == [1, 2, 3, 4, 5]
    live.mishaps, live.requests = {"/t/7.json": (500, {}, {})}, []
    added = live.add()
    assert (added.added, added.warnings[0].code, fetched(live)[0]) == (2, "skipped", "/t/5.json")
    live.mishaps = {}
    assert live.add().added == 1


def test_rate_limits_are_waited_out_and_an_endless_list_is_not(live, store):
    live.topics, listener = [topic(1)], Listener()
    live.mishaps = {
        2: (429, {"Retry-After": "3"}, b"Slow down"),
        4: (429, {}, {"extras": {"wait_seconds": 5}}),
    }
    assert Importer(store, listener).add(live.url).added == 1
    assert {total for task, _, total in listener.steps if "rate limit" in task} == {3, 5}
    page = {"topics": [heading(topic(2))], "more_topics_url": "/latest?page=1"}
    live.mishaps = {"/latest.json": {"topic_list": page}}
    with pytest.raises(SourceError, match="never end"):
        live.add()


@pytest.mark.parametrize("lists_categories", [True, False])
def test_what_a_staff_key_sees_comes_only_when_asked_for(
    live, store, monkeypatch, lists_categories
):
    hush = "<p>Hush.</p>"
    replies = [
        {"cooked": hush, "post_type": 4},
        {"cooked": "<p>Spam.</p>", "hidden": True},
        {"cooked": "<p>Gone.</p>", "deleted_at": moment(9)},
    ]
    message = topic(3, opening=hush, archetype="private_message", category_id=None)
    live.topics = [topic(1, replies), topic(2, opening=hush, category_id=3), message]
    live.lists_categories = lists_categories
    log_in(monkeypatch, live.url)
    added = [live.add(), live.add("/t/2"), live.add("/t/3")]
    assert (ids(store), texts(store, "t/1")) == ([1], ["Body."])
    assert {each.warnings[0].code for each in added} == {"restricted_left_out"}
    assert not any(b"Hush" in file.read_bytes() for file in store.db.path.parent.iterdir())
    live.add(restricted=True)
    live.add("/t/3", restricted=True)
    assert (ids(store), texts(store, "t/1")) == ([1, 2, 3], ["Body.", "Hush."])


def test_a_forum_behind_a_login_needs_its_key(live, monkeypatch):
    live.topics, live.needs_login = [topic(1)], True
    with pytest.raises(SourceError, match=r"not permitted.*DISCOURSE_API_KEY"):
        live.add()
    log_in(monkeypatch, live.url)
    assert live.add().added == 1
    log_in(monkeypatch, live.url, "")
    with pytest.raises(SourceError, match="was read with a token"):
        live.add(full=True)


def test_a_redirect_to_another_site_takes_no_key_along(live, monkeypatch):
    other = Discourse([topic(1)])
    log_in(monkeypatch, live.url)
    with serving(other) as elsewhere:
        live.mishaps = {"/t/1.json": (301, {"Location": f"{elsewhere}/t/1.json"}, {})}
        assert live.add("/t/1").added == 1
    assert live.requests[0].headers["api-key"] == TOKEN
    assert not {"Api-Key", "Api-Username"} & set(other.requests[0].headers)


def test_quotes_and_previews_are_nobodys_argument_and_links_are_followed(importer, store):
    cooked = (
        '<aside class="quote" data-topic="2"><div class="title">ana:</div>'
        "<blockquote><p>Polling is slow.</p></blockquote></aside>"
        '<aside class="onebox"><article><p>A page says so.</p></article></aside>'
        '<p>I disagree, as in <a href="/talk/t/a-plan/3/2">the plan</a>.</p>'
        '<div class="lightbox-wrapper"><img src="a.png"><div class="meta">image 3 KB</div></div>'
    )
    closing = {"cooked": "", "post_type": 3, "action_code": "closed.enabled", "username": "mod"}
    first = topic(1, [{"cooked": cooked, "staff": True}, closing], closed=True, tags=["api"])
    with serving(Discourse([first, topic(2), topic(3)], "/talk")) as site:
        importer.add(f"{site}/talk")
    thread = store.thread(id := store.find_one(f"{site}/talk/t/1"))
    said = thread.sentences()[1:]
    assert [(q.text, q.url, q.maintainer) for q in said] == [
        ("I disagree, as in the plan.", f"{site}/talk/t/a-plan/1/2", True)
    ]
    assert (thread.ending, thread.closed_by, thread.labels) == ("closed", "mod", ("api",))
    assert lineage.linked(store, id) == [*store.find("t/2"), *store.find("t/3")]


def test_a_saved_topic_is_joined_with_its_other_files_and_with_the_live_one(
    live, importer, store, tmp_path
):
    whole = topic(1, ["<p>One.</p>", "<p>Two.</p>", {"cooked": "<p>Hush.</p>", "post_type": 4}])
    first, second, *rest = whole["post_stream"]["posts"]
    (folder := tmp_path / "saved").mkdir()
    saved(
        folder / "a.json",
        [
            second,
            {
                "id": 1,
                "post_stream": {
                    "posts": [post | {"post_type": str(post["post_type"])} for post in rest]
                },
            },
        ],
    )
    saved(folder / "b.json", whole | {"post_stream": whole["post_stream"] | {"posts": [first]}})
    saved(folder / "c.json", topic(2, category_id=3))
    categories = [{"id": 3, "read_restricted": True}]
    saved(folder / "site.json", {"archetypes": [], "categories": categories})
    assert {warning.code for warning in importer.add(folder).warnings} == {"restricted_left_out"}
    assert (ids(store), texts(store, "t/1")) == ([1], ["Body.", "One.", "Two."])
    live.topics = [whole]
    assert live.add().added == 0
    assert store.heading(1).url == f"{live.url}/t/a-plan/1"


def test_a_saved_topic_gets_its_link_from_an_avatar(importer, store, tmp_path):
    opening = {"cooked": "Body.", "avatar_template": "/user_avatar/talk.example/ana/{size}/1.png"}
    importer.add(saved(tmp_path / "topic.json", topic(1, opening=opening)))
    assert store.heading(1).url == "https://talk.example/t/a-plan/1"


def test_a_saved_list_of_topics_says_that_it_lacks_their_posts(importer, tmp_path):
    listing = {"topic_list": {"topics": [heading(topic(1))]}}
    with pytest.raises(SourceError, match="only lists topics"):
        importer.add(saved(tmp_path / "latest.json", listing))

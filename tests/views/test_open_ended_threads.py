"""A forum's topic and a chat have no state that shows an outcome, as mail has none."""

from types import SimpleNamespace

import pytest
from forums import topic
from helpers import saved

from whyso.agents.standing import with_standing
from whyso.views.adr import most_discussed
from whyso.views.overview.landmarks import Landmarks


@pytest.fixture
def talks(importer, store, tmp_path):
    """The ids of an open topic of four posts, and of two people's chat of twenty messages."""
    (channel := tmp_path / "talk" / "dev").mkdir(parents=True)
    day = [{"ts": f"17000000{n:02}.000100", "user": f"U{n % 2}", "text": "Ha."} for n in range(20)]
    saved(channel / "2023-11-14.json", day)
    saved(channel.parent / "channels.json", [{"id": "C1", "name": "dev"}])
    saved(channel.parent / "topic.json", topic(1, ["<p>Use a queue.</p>"] * 3))
    importer.add(channel.parent)
    return [store.find_one(key) for key in ("t/1", "dev/p1700000000000100")]


def test_they_may_hold_a_decision_and_small_talk_comes_last(store, talks):
    assert most_discussed(store) == talks


def test_they_may_be_landmarks(store, talks):
    search = SimpleNamespace(store=store, covers=lambda _: True)
    assert set(Landmarks(search, None, None).settled) == set(talks)


@pytest.mark.parametrize(("action", "fate"), [("closed", "refused"), ("autoclosed", "closed")])
def test_last_words_give_a_fate_only_if_a_person_closed_the_topic(
    importer, store, tmp_path, action, fate
):
    objection = "<p>We don't want a second cache, so I am against this.</p>"
    closing = {"cooked": "", "post_type": 3, "action_code": f"{action}.enabled"}
    importer.add(saved(tmp_path / "topic.json", topic(1, [objection, closing], closed=True)))
    assert with_standing(store, 1, store.thread(1)).fate == fate

"""The shipped reader, on the demo tracker."""

import numpy as np
import pytest
import torch
from helpers import POLLING

from whyso.models.downloads import model_folder
from whyso.models.weights import load_trained
from whyso.progress import Reporter
from whyso.reader.card import SHIPPED, WEIGHTS, read_card
from whyso.reader.marker import Marker
from whyso.reader.network import Network
from whyso.reader.selection import prospects_in
from whyso.reader.signs import signs_of
from whyso.reader.windows import open_tokenizer, tokens_of, windows_of
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.sources.plain import read_plain


@pytest.fixture(scope="module")
def read(demo):
    return lambda question: demo._extractor.reader.read(
        question, list(candidates_for(demo._search, question).values())
    )


def test_int8_marks_windows_as_the_trained_network_does(demo):
    recipe = read_card(SHIPPED).recipe
    base = model_folder(recipe.base, Reporter())
    network = Network(base, recipe.rank, recipe.layers).eval()
    load_trained(network, SHIPPED / WEIGHTS)
    windows = [window for key in ("PARCEL-1", "PARCEL-3") for window in windows_of(demo.show(key))]
    with torch.no_grad():
        exact = network(tokens_of(open_tokenizer(base), POLLING, windows))
    quick = Marker(recipe.base, SHIPPED / WEIGHTS, demo.settings.cache, Reporter()).mark(
        POLLING, windows
    )
    ours, theirs = (np.concatenate([marks.reason for marks in each]) for each in (quick, exact))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.97 and np.abs(ours - theirs).mean() < 0.5


def test_readings_come_best_first_and_quote_their_own_thread(read):
    readings = read(POLLING)
    assert (readings[0].thread.key, readings[0].reasons[0].rank) == ("PARCEL-1", 0)
    assert sum(reading.chance for reading in readings) <= 1
    for reading in readings:
        assert {reason.quote for reason in reading.reasons} <= set(reading.thread.sentences())


def test_chances_can_be_compared_between_questions(read):
    assert read(POLLING)[0].chance > 2 * read("Why is the dashboard written in Elm?")[0].chance


def test_no_candidates_give_no_readings(demo):
    assert demo._extractor.reader.read(POLLING, []) == []


def test_a_very_long_thread_offers_no_more_windows_than_a_long_one(demo):
    candidate = next(iter(candidates_for(demo._search, POLLING).values()))

    def offered(comments):
        posts = [{"text": f"Remark {n} is about long polling. " * 10} for n in range(comments)]
        thread = read_plain({"key": "T-1", "title": "Polling", "posts": posts})
        return len(prospects_in([candidate._replace(thread=thread)]))

    assert offered(2000) == offered(200) > 0


def signs_for(question, *texts, markup="plain"):
    posts = [{"text": text, "markup": markup} for text in texts]
    thread = read_plain({"key": "T-1", "title": "Storage", "posts": posts})
    return signs_of(question, list(windows_of(thread)), read_card(SHIPPED).wording)


def test_a_sentence_has_signs_of_the_question_that_stands_beside_it():
    signs = signs_for("why a ring buffer?", "Use a ring buffer. Memory then stays bounded.", "Hi.")
    assert signs["own_share"].tolist() == [1, 0, 0]
    assert signs["before_share"].tolist() == [0, 1, 0]
    assert signs["window_pairs"].tolist() == [1, 1, 1]


def test_a_reply_has_signs_of_what_it_quotes():
    reply = "> Why a ring buffer?\n\nMemory then stays bounded.\n\nThanks for asking."
    signs = signs_for("why a ring buffer?", reply, markup="markdown")
    assert signs["replied_to_share"].tolist() == [1, 1]
    assert signs["after_quote"].tolist() == [1, 0]


@pytest.mark.parametrize("question", ["why?", "why " + "(a+)+$ " * 300])
def test_any_question_gives_finite_signs(question):
    assert all(np.isfinite(column).all() for column in signs_for(question, "a" * 5000).values())


def test_the_wording_tells_a_reason_from_a_remark_and_why_from_why_not():
    signs = signs_for("why not a list?", "It is slower because it copies.", "Thanks, I rebased it.")
    assert signs["wording"][0] > signs["wording"][1]
    assert signs["refusal"][0] > 0 > signs_for("why was a list added?", "Hi.")["refusal"][0]

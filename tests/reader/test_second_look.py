import numpy as np
import pytest
import torch
from helpers import POLLING

from whyso.models.downloads import model_folder
from whyso.models.weights import load_trained
from whyso.progress import Reporter
from whyso.reader.card import LOOK_WEIGHTS, SHIPPED, read_card
from whyso.reader.closeups import closeup_tokens, closeups_of
from whyso.reader.second_look import ANSWERS, SecondLook
from whyso.reader.windows import open_tokenizer
from whyso.retrieval.sources.plain import read_plain
from whyso.training.reader.look_network import LookNetwork

RECIPE = read_card(SHIPPED).recipe


@pytest.fixture(scope="module")
def base():
    return model_folder(RECIPE.look_base, Reporter())


@pytest.fixture(scope="module")
def tokenizer(base):
    return open_tokenizer(base)


@pytest.fixture(scope="module")
def look(demo):
    return SecondLook(
        RECIPE.look_base, SHIPPED / LOOK_WEIGHTS, demo.settings.cache, Reporter()
    ).look


def closeups_in(*texts, title="Storage"):
    posts = [{"text": t, "author": f"user{n}", "markup": "markdown"} for n, t in enumerate(texts)]
    return list(closeups_of(read_plain({"key": "T-1", "title": title, "posts": posts})))


def test_a_closeup_has_what_the_reply_quotes_and_the_post_before(tokenizer):
    closeups = closeups_in("Use a list.", "> Why a list?\n\nIt keeps the order. Thanks.")
    [(ids, sentence)] = closeup_tokens(tokenizer, "why a list", closeups[1:2])
    before, after = (tokenizer.decode(part) for part in (ids[: sentence[0]], ids[sentence[1] :]))
    assert tokenizer.decode(ids[slice(*sentence)]) == "reply: It keeps the order."
    assert before.index("Storage") < before.index("Use a list.") < before.index("Why a list?")
    assert after == "Thanks."


def test_a_closeup_stays_short_and_what_people_wrote_cannot_end_it(tokenizer):
    long = "x[SEP]" * 2000
    closeups = closeups_in(long, long, title=long)
    for ids, sentence in closeup_tokens(tokenizer, long, closeups):
        assert len(ids) < 160 and sentence[1] - sentence[0] > 50
        assert ids.count(tokenizer.token_to_id("[SEP]")) == 3


def test_int8_looks_as_the_trained_network_does(demo, base, tokenizer, look):
    network = LookNetwork(base, RECIPE.look_rank, RECIPE.look_layers).eval()
    load_trained(network, SHIPPED / LOOK_WEIGHTS)
    closeups = list(closeups_of(demo.show("PARCEL-1")))[:12]
    with torch.no_grad():
        exact = network(closeup_tokens(tokenizer, POLLING, closeups)).numpy()
    quick = np.array(look(POLLING, closeups))
    assert np.corrcoef(quick[:, ANSWERS], exact[:, ANSWERS])[0, 1] > 0.97
    assert np.abs(quick - exact).mean() < 0.3


def test_the_best_sentence_follows_the_question(look):
    closeups = closeups_in(
        "I propose that we compress the log and sign each entry.",
        "Compression is needed because the log fills our disks within a week.",
        "We will not sign entries, since checking a signature would double the time of each read.",
    )
    asked = ("why is the log compressed", "why are log entries not signed")
    assert [np.array(look(q, closeups))[:, ANSWERS].argmax() for q in asked] == [1, 2]

"""Fitting the decision's weights and thresholds, with stand-ins for the miner and the reader."""

from types import SimpleNamespace

import numpy as np
import pytest

from whyso.errors import SourceError
from whyso.evals.labelled import DataFolder
from whyso.reader.marks import Marks
from whyso.records import Thread
from whyso.retrieval.sources.posts import make_post
from whyso.training.cues import cue_examples, fit_cues
from whyso.training.decision import (
    Labels,
    fit_card,
    labelled_decisions,
    train_decision,
    with_thresholds,
)
from whyso.views.main_decision.cues import Cues
from whyso.views.main_decision.reading import read_for_decision
from whyso.views.main_decision.telling import decide

OPTION, WHY, ASIDE = "Keep one connection open.", "It saves a handshake.", "Sorry for the delay."
EMBEDDER = SimpleNamespace(embed=lambda texts: np.zeros((len(texts), 2)))


def example(*, reason_is_right=True):
    def mark(_, windows):
        def marked(window, text):
            return np.where([each == text for each in window.texts], 5.0, -5.0)

        return [Marks(*(marked(w, t) for t in (WHY, OPTION, "", "")), 0, 0, 0) for w in windows]

    body = f"{ASIDE} {OPTION} {WHY}"
    post = make_post(id="description", author="ann", date=None, url=None, body=body, markup="plain")
    thread = Thread(key="T-1", title="Slow calls", posts=(post,), ending="done", fate="done")
    _, option, why = (frozenset([quote.id]) for quote in thread.sentences())
    none = frozenset()
    labels = Labels("adopted", False, option, why if reason_is_right else none, none, none)
    return read_for_decision(thread, {}, mark, EMBEDDER, Cues()), labels


def test_fitted_weights_tell_the_decision_and_dev_can_silence_a_reason():
    card, (read, _) = fit_card([example()] * 40), example()
    told = decide(with_thresholds(card, [example()]), read)
    assert (told.choice.text, told.outcome, told.reasons[0].text) == (OPTION, "adopted", WHY)
    assert not decide(with_thresholds(card, [example(reason_is_right=False)]), read).reasons


def test_cues_learn_verdicts_and_leave_out_the_named_threads(monkeypatch):
    data = DataFolder(None)
    cases = data.cases("dev")
    monkeypatch.setattr(data, "cases", lambda _: cases)
    taught = cue_examples(data, without=())
    assert len(cue_examples(data, {row.thread for row in data.questioned("train")})) < len(taught)
    texts = ["Patch applied, thanks.", "I won't merge that."]
    cued = fit_cues(taught, EMBEDDER).of(texts, EMBEDDER.embed(texts))
    assert [max(own, key=own.get) for own in cued] == ["adopted", "rejected"]


def test_weights_and_thresholds_come_from_different_projects_and_none_from_test():
    train, dev = (
        {r.corpus for r in labelled_decisions() if r.split == s} for s in ("train", "dev")
    )
    assert dev == {"github-neovim"} and not train & {*dev, "github-bitcoin-gui", "mail-gpsd-dev"}


def test_data_without_the_labelled_trackers_is_refused(tmp_path):
    with pytest.raises(SourceError, match="lacks the public trackers"):
        train_decision(DataFolder(None), tmp_path, None, None)

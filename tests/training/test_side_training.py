import numpy as np

from whyso.agents.sides import read_sides_card
from whyso.evals.labelled import DataFolder
from whyso.reader.marks import Marks
from whyso.reader.phrases import reads_like
from whyso.training.sides import fit_scale, train_sides


def test_a_side_that_dev_does_not_bear_out_is_never_shown():
    gain, cost, neither = ({"good": a, "bad": b, "bias": 1} for a, b in [(1, 0), (0, 1), (0, 0)])
    train = [(gain, "gain"), (cost, "cost"), (neither, None)] * 50
    scale = fit_scale(train, [(gain, "gain"), (cost, "gain")] * 50)
    assert [scale.likelier(signs)[0] for signs in (gain, cost)] == ["gain", "cost"]
    assert scale.least["gain"] < 1 and not scale.is_sure("cost", 1.0)


def test_the_sample_trains_a_card_that_loads(tmp_path):
    def mark(question, windows):
        lengths = (np.log([len(text) for text in window.texts]) for window in windows)
        return [Marks(own, own, -own, own, 0.0, 0.0, np.zeros(3)) for own in lengths]

    train_sides(DataFolder(None), tmp_path, mark)
    card = read_sides_card(tmp_path)
    assert reads_like(card.retraction, "Sorry, I take that back.")
    assert not reads_like(card.retraction, "The test was wrong.")

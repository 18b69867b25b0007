import pytest
import torch

from whyso.training.fitting import fit


def test_an_interrupted_training_ends_where_a_whole_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr("whyso.training.fitting._SECONDS_BETWEEN_SAVES", 0)

    def train(name, stop_at=None):
        def on_step(done, _):
            steps.append(done)
            if done == stop_at:
                raise KeyboardInterrupt

        torch.manual_seed(0)
        model, steps = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1)), []
        options = {
            "rate": 0.1,
            "decay": 0.1,
            "seed": 0,
            "checkpoint": tmp_path / name,
            "on_step": on_step,
        }
        fit(
            model,
            lambda i: model(torch.ones(4) * i).square().sum(),
            [[1], [2], [3], [4]],
            **options,
        )
        return model[1].weight.tolist(), steps

    with pytest.raises(KeyboardInterrupt):
        train("cut", stop_at=2)
    assert train("cut") == (train("whole")[0], [3, 4])

"""The converted encoders against transformers', and the choice of a device."""

import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from helpers import POLLING
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from whyso.errors import ModelError
from whyso.miner.card import SHIPPED, WEIGHTS, Recipe
from whyso.miner.meanings import Meanings
from whyso.models.devices import best_device, taking_turns, usable_cores
from whyso.models.downloads import model_folder
from whyso.models.encoders import Embedder, Reranker
from whyso.models.entailment import Entailment
from whyso.models.runtime import Encoder, read_tokenizer
from whyso.models.torch_engine import TorchEngine
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, Settings

TEXTS = [
    "We poll because proxies drop idle sockets.",
    "Thanks!",
    "A ring buffer never allocates, so a stalled consumer cannot exhaust the memory. " * 13,
]
no_gpu = pytest.mark.skipif(best_device("auto").type != "cpu", reason="this machine has a GPU")


def states_of(_, *layers):
    return np.concatenate(layers)


def likeness(ours, theirs):
    ours, theirs = map(np.concatenate, (ours, theirs))
    return np.mean(np.vecdot(ours, theirs) / np.prod(np.linalg.norm([ours, theirs], axis=2), 0))


def tiny_model(folder, kind, **options):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=30522, intermediate_size=64, **sizes, **options)
    model = AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    shutil.copyfile(
        model_folder(EMBEDDER, Reporter()) / "tokenizer.json", folder / "tokenizer.json"
    )
    return model


@pytest.mark.parametrize("name, tuning", [(EMBEDDER, None), (Recipe().base, SHIPPED / WEIGHTS)])
def test_int8_gives_each_token_the_states_that_torch_does(name, tuning):
    encoder = Encoder(name, Settings().cache, Reporter(), "cpu", tuning)
    ids = [each.ids for each in read_tokenizer(encoder.folder, 256).encode_batch(TEXTS)]
    types, layers = [[0] * len(own) for own in ids], [0, 2, encoder.depth]
    exact = TorchEngine(name, tuning, "cpu", Reporter()).read(ids, types, layers, states_of)
    assert likeness(encoder.read(ids, states_of, layers=layers), exact) > 0.99


@pytest.mark.parametrize("kind", [Entailment, Reranker])
def test_a_pair_is_classified_as_transformers_does_it(kind):
    ours, claim = kind(Settings().cache, Reporter()), "Proxies are the reason for polling."
    base = model_folder(kind.name, Reporter())
    model, exact = AutoModelForSequenceClassification.from_pretrained(base), []
    for text in TEXTS[:2]:
        pair = read_tokenizer(base, 64).encode(*[text, claim][:: 1 if kind is Entailment else -1])
        ids, types = torch.tensor([pair.ids]), torch.tensor([pair.type_ids])
        exact.append(model(ids, token_type_ids=types).logits[0].detach())
    if kind is Reranker:
        assert np.allclose(ours.score(claim, TEXTS[:2]), torch.cat(exact), atol=0.4)
        assert len(ours.score(claim, [])) == 0
        return
    for judged, logits in zip(ours.judge(TEXTS[:2], claim), exact, strict=True):
        expected = dict(
            zip(model.config.id2label.values(), logits.softmax(0).tolist(), strict=True)
        )
        assert judged == pytest.approx(expected, abs=0.005)


def test_a_vector_does_not_depend_on_what_is_embedded_with_it():
    embedder = Embedder(Settings().cache, Reporter())
    alone = np.concatenate([embedder.embed([text]) for text in TEXTS])
    assert np.array_equal(embedder.embed(TEXTS), alone)


def test_search_and_the_miner_share_one_embedder():
    embedder, meanings = (
        Embedder(Settings().cache, Reporter()),
        Meanings(EMBEDDER, Settings(), None),
    )
    assert embedder._encoder._engine is meanings._encoder._engine


def test_weights_cannot_overflow_on_a_processor_without_vnni(tmp_path):
    tiny_model(tmp_path / "own", "bert")
    folder = Encoder(str(tmp_path / "own"), tmp_path, Reporter()).folder
    tensors = map(onnx.numpy_helper.to_array, onnx.load(folder / "encoder.onnx").graph.initializer)
    weights = [tensor.astype(int) for tensor in tensors if tensor.dtype == np.int8]
    assert 120 * 255 < max(255 * np.abs(w[::2] + w[1::2]).max() for w in weights) < 2**15


@pytest.mark.parametrize(
    "kind, options, converted",
    [("roberta", {}, True), ("bert", {"hidden_act": "relu"}, False), ("electra", {}, False)],
)
def test_an_encoder_that_cannot_be_converted_runs_in_torch(tmp_path, kind, options, converted):
    model, ids = tiny_model(tmp_path / "own", kind, **options), [[101, 2057, 8554, 102]]
    encoder = Encoder(str(tmp_path / "own"), tmp_path / "cache", Reporter())
    exact = model(torch.tensor(ids)).last_hidden_state.detach().numpy()
    assert likeness(encoder.read(ids, states_of), exact) > 0.999
    assert encoder.folder.is_relative_to(tmp_path / "cache") == converted


def test_an_adapter_for_another_model_is_an_error(tmp_path):
    encoder = Encoder(EMBEDDER, tmp_path, Reporter(), tuning=SHIPPED / WEIGHTS)
    with pytest.raises(ModelError, match="for another model"):
        encoder.read([[101, 102]], states_of)


def test_onnx_runtime_is_told_to_send_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    tiny_model(tmp_path / "own", "bert")
    Encoder(str(tmp_path / "own"), tmp_path, Reporter()).read([[101, 102]], states_of)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@no_gpu
@pytest.mark.parametrize("command", [("ask", POLLING), ("mine",)])
def test_a_device_that_is_not_there_is_one_clear_error(cli, demo_home, store, command):
    store.db.rows("DELETE FROM mined")
    code, out, err = cli(*command, "--device", "cuda")
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert "the device cuda is not there" in err


def test_a_device_that_does_not_exist_is_refused(cli, monkeypatch):
    monkeypatch.setenv("WHYSO_DEVICE", "tpu")
    code, _, err = cli("status")
    assert code == 1 and "'cpu', 'cuda' or 'mps'" in err


def test_calls_to_mps_come_from_one_thread_at_a_time():
    inside, start = [], threading.Barrier(4)

    def call(_):
        start.wait()
        with taking_turns(torch.device("mps")):
            inside.append(None)
            time.sleep(0.02)
            together = len(inside)
            inside.pop()
        return together

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(call, range(4))) == {1}


def test_a_scheduler_may_limit_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert usable_cores() == 1

"""Each encoder's tokens a second on one core, beside bare matrix products of its shapes.

python benchmarks/encoders.py

The products are those of its linear layers, in int8 and in float32, with nothing between them.
whyso runs entailment in float32, and the others in int8.
"""

import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from whyso.miner import card as miner
from whyso.models.checkpoints import read_config
from whyso.models.runtime import Encoder, open_session
from whyso.progress import Reporter
from whyso.reader import card as reader
from whyso.settings import EMBEDDER, ENTAILMENT_MODEL, RERANKER, load_settings

TEXTS, ROUNDS = 8, 5
# The model, its tuning, and about how many tokens it is given at a time.
ENCODERS = {
    "embedder": (EMBEDDER, None, 64),
    "reader": (reader.Recipe().base, reader.SHIPPED / reader.WEIGHTS, 176),
    "miner": (miner.Recipe().base, miner.SHIPPED / miner.WEIGHTS, 160),
    "entailment": (ENTAILMENT_MODEL, None, 64),
    "reranker": (RERANKER, None, 96),
}


def bare_products(config: dict, tokens: int, *, whole: bool) -> Callable[[], object]:
    width, inner = config["hidden_size"], config["intermediate_size"]
    shapes = [(width, 3 * width), (width, width), (width, inner), (inner, width)]
    kind, given, held = ("MatMulInteger", "uint8", "int8") if whole else ("MatMul", "f4", "f4")
    inputs = {f"rows{size}": np.ones((tokens, size), given) for size in (width, inner)}
    graph, random = helper.make_graph([], "products", [], []), np.random.default_rng(0)
    for name, rows in inputs.items():
        element = helper.np_dtype_to_tensor_dtype(rows.dtype)
        graph.input.append(helper.make_tensor_value_info(name, element, rows.shape))
    for number, shape in enumerate(shapes * config["num_hidden_layers"]):
        weight = random.integers(-63, 64, shape, np.int8).astype(held)
        graph.initializer.append(numpy_helper.from_array(weight, f"w{number}"))
        graph.node.append(helper.make_node(kind, [f"rows{shape[0]}", f"w{number}"], [f"{number}"]))
        result = TensorProto.INT32 if whole else TensorProto.FLOAT
        graph.output.append(helper.make_tensor_value_info(f"{number}", result, None))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session = open_session(model.SerializeToString())
    return lambda: [session.run(["0"], inputs) for _ in range(TEXTS)]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    for role, (name, tuning, tokens) in ENCODERS.items():
        encoder = Encoder(
            name, load_settings().cache, Reporter(), "cpu", tuning, int8=role != "entailment"
        )
        ids = np.random.default_rng(0).integers(1000, 20_000, (TEXTS, tokens)).tolist()
        bare = partial(bare_products, read_config(encoder.folder), tokens)
        works = [partial(encoder.read, ids, lambda *_: None), bare(whole=True), bare(whole=False)]
        # Turn about, so that a busy moment on the machine slows all alike.
        times = np.median([list(map(seconds, works)) for _ in range(ROUNDS)], axis=0)
        own, whole, floats = TEXTS * tokens / times
        print(
            f"{role}: {own:,.0f} tokens a second, {own / whole:.2f} of bare int8 ({whole:,.0f}) "
            f"and {own / floats:.1f} times bare float32 ({floats:,.0f})"
        )


if __name__ == "__main__":
    main()

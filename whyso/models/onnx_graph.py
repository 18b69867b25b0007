"""Writes a BERT, RoBERTa or DeBERTa as an ONNX graph, without torch or transformers.

The graph reads one text, so there is no padding, and no result depends on another text.
"""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from whyso.models.checkpoints import Array, Checkpoint, read_config

_LONGEST_FOR_DEBERTA = 256  # tokens
_LARGEST = 127
_MICROSOFT = "com.microsoft"  # the operators that ONNX Runtime adds to the standard

# For each option that changes the computation: transformers' default, and the one written here.
_BERT: dict[str, tuple[object, object]] = {
    "hidden_act": ("gelu", "gelu"),
    "position_embedding_type": ("absolute", "absolute"),
}
_DEBERTA_V3 = _BERT | {
    "conv_kernel_size": (0, 0),
    "max_relative_positions": (-1, -1),
    "norm_rel_ebd": ("none", "layer_norm"),
    "pos_att_type": (None, ["p2c", "c2p"]),
    "position_biased_input": (True, False),
    "position_buckets": (-1, 256),
    "relative_attention": (False, True),
    "share_att_key": (False, True),
    "type_vocab_size": (0, 0),
}
_LAYOUTS = {"bert": _BERT, "roberta": _BERT, "deberta-v2": _DEBERTA_V3}


def can_write_graph(base: Path) -> bool:
    config = read_config(base)
    layout = _LAYOUTS.get(config["model_type"])
    return (
        layout is not None
        and all(config.get(name, usual) == needed for name, (usual, needed) in layout.items())
        and all((base / name).exists() for name in ("model.safetensors", "tokenizer.json"))
    )


def write_graph(checkpoint: Checkpoint, file: Path, *, int8: bool) -> None:
    """Its inputs are `ids` and `types`. Its outputs are each layer's states, named from "0" up."""
    is_deberta = checkpoint.config["model_type"] == "deberta-v2"
    graph = (_Deberta if is_deberta else _Bert)(checkpoint, int8)
    # In a file of their own, the weights are mapped, so a word that is not used is never read.
    onnx.save(graph.build(), file, save_as_external_data=True, location=f"{file.name}.data")


class _Bert:
    projections = ("query", "key", "value")

    def __init__(self, checkpoint: Checkpoint, int8: bool) -> None:
        self.weights, self.config, self._int8 = checkpoint, checkpoint.config, int8
        self.heads, self.width = self.config["num_attention_heads"], self.config["hidden_size"]
        self.size = self.width // self.heads
        self.scale, self.epsilon = self.size**-0.5, self.config.get("layer_norm_eps", 1e-12)
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [], []),
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)],
            ir_version=9,
        )
        self._names = (f"value{number}" for number in itertools.count())

    def build(self) -> onnx.ModelProto:
        graph, declare = self._model.graph, helper.make_tensor_value_info
        graph.input.extend(declare(name, TensorProto.INT64, ["n"]) for name in ("ids", "types"))
        self.length = self.op("Shape", "ids")
        states = self.normed(self.embedded(), "embeddings.LayerNorm")
        for depth in range(self.config["num_hidden_layers"] + 1):
            states = self.layer(states, f"encoder.layer.{depth - 1}") if depth else states
            graph.node.append(helper.make_node("Identity", [states], [str(depth)]))
            graph.output.append(declare(str(depth), TensorProto.FLOAT, ["n", self.width]))
        return self._model

    def embedded(self) -> str:
        first = self.config["pad_token_id"] + 1 if self.config["model_type"] == "roberta" else 0
        positions = self.weights["embeddings.position_embeddings.weight"][first:]
        types = self.weights["embeddings.token_type_embeddings.weight"]
        placed = self.op("Add", self.words(), self.op("Slice", positions, [0], self.length))
        return self.op("Add", placed, self.op("Gather", types, "types"))

    def words(self) -> str:
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        return self.op("Cast", self.op("Gather", table, "ids"), to=TensorProto.FLOAT)

    def layer(self, states: str, name: str) -> str:
        context = self.attention(states, f"{name}.attention.self")
        attended = self.dense(context, f"{name}.attention.output")
        states = self.normed(self.op("Add", attended, states), f"{name}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.dense(states, f"{name}.intermediate"))
        # A few tokens have huge values here. Scaled down, they cost the others no precision.
        largest = self.op("Max", self.op("ReduceMax", inner, [1]), np.float32(1))
        weight, bias = self.pair(f"{name}.output.dense")
        fed = self.op("Mul", self.linear(self.op("Div", inner, largest), weight), largest)
        summed = self.op("Add", self.op("Add", fed, bias), states)
        return self.normed(summed, f"{name}.output.LayerNorm")

    def attention(self, states: str, name: str) -> str:
        each = zip(*(self.pair(f"{name}.{own}") for own in self.projections), strict=True)
        joined = (np.concatenate([query * self.scale, key, value]) for query, key, value in each)
        projected = self.linear(states, *joined)
        by_head = self.op("Reshape", projected, [-1, 3 * self.heads, self.size])
        by_head = self.op("Transpose", by_head, perm=[1, 0, 2])
        query, key, value = (
            self.op("Slice", by_head, [part * self.heads], [(part + 1) * self.heads])
            for part in range(3)
        )
        shares = self.op("Softmax", self.scores(query, key, name))
        context = self.op("Transpose", self.op("MatMul", shares, value), perm=[1, 0, 2])
        return self.op("Reshape", context, [-1, self.width])

    def scores(self, query: str, key: str, name: str) -> str:
        return self.op("FusedMatMul", query, key, transB=1, domain=_MICROSOFT)

    def dense(self, rows: str, name: str) -> str:
        return self.linear(rows, *self.pair(f"{name}.dense"))

    def linear(self, rows: str, weight: Array, bias: Array | str = "") -> str:
        """In int8, each output has a scale of its own, and the rows are rounded as they come."""
        if not self._int8:
            return self.op("Gemm", rows, weight.T, bias)
        # Without VNNI, a processor adds the products of two neighbouring weights in 16 bits. So
        # their sum must fit in a byte too, or it would overflow there.
        pairs = weight[:, ::2] + weight[:, 1::2]
        scales = np.abs(np.hstack([weight, pairs])).max(1).clip(1e-8) / _LARGEST
        whole = np.round(weight.T / scales).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", rows, whole, scales, "", bias, domain=_MICROSOFT)

    def normed(self, rows: str, name: str) -> str:
        return self.op("LayerNormalization", rows, *self.pair(name), epsilon=self.epsilon)

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node, and gives the name of its output. An input is a name or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = next(self._names)
        self._model.graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = next(self._names)
        self._model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name


class _Deberta(_Bert):
    """A token also attends by its distance from the other. See deberta_attention.py."""

    projections = ("query_proj", "key_proj", "value_proj")

    def __init__(self, checkpoint: Checkpoint, int8: bool) -> None:
        super().__init__(checkpoint, int8)
        self.scale = (3 * self.size) ** -0.5
        distances = np.arange(_LONGEST_FOR_DEBERTA, -_LONGEST_FOR_DEBERTA, -1)
        self._forward, self._backward = map(self._embedded_distances, (distances, -distances))

    def embedded(self) -> str:
        return self.words()

    def scores(self, query: str, key: str, name: str) -> str:
        to_position = self._by_distance(query, self._forward, f"{name}.key_proj", 1)
        from_position = self._by_distance(key, self._backward, f"{name}.query_proj", self.scale)
        bias = self.op("Add", to_position, self.op("Transpose", from_position, perm=[0, 2, 1]))
        return self.op("Add", super().scores(query, key, name), bias)

    def _by_distance(self, tokens: str, distances: Array, projection: str, scale: float) -> str:
        """Scores each token against each distance, and reads those off as against each token."""
        weight, bias = self.pair(projection)
        table = np.einsum("oi,di->od", weight, distances) + bias[:, None]
        table = (table * scale).reshape(self.heads, self.size, -1)
        n, middle = self.length, [_LONGEST_FOR_DEBERTA]
        near = self.op("Slice", table, self.op("Sub", middle, n), self.op("Add", middle, n), [2])
        # In rows that are one shorter, each token's scores begin one distance earlier.
        flat = self.op("Reshape", self.op("MatMul", tokens, near), [self.heads, -1])
        shifted = self.op("Slice", flat, n, [np.iinfo(np.int64).max], [1])
        rows = self.op("Reshape", shifted, self.op("Concat", [self.heads], n, [-1], axis=0))
        return self.op("Slice", rows, [0], n, [2])

    def _embedded_distances(self, distances: NDArray[np.int_]) -> Array:
        """Far ones share a bucket."""
        buckets, farthest = self.config["position_buckets"], self.config["max_position_embeddings"]
        exact = buckets // 2
        far = np.log(np.abs(distances).clip(exact) / exact) / np.log((farthest - 1) / exact)
        far = np.sign(distances) * (np.ceil(far * (exact - 1)) + exact)
        places = np.where(np.abs(distances) <= exact, distances, far).astype(int) + buckets
        rows = self.weights["encoder.rel_embeddings.weight"][places]
        spread = np.sqrt(rows.var(1, keepdims=True) + self.epsilon)
        normed = (rows - rows.mean(1, keepdims=True)) / spread
        gain, bias = self.pair("encoder.LayerNorm")
        return np.asarray(normed * gain + bias)

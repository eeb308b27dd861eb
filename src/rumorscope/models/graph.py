"""The ONNX graph of a BERT or DeBERTa encoder, assembled from its weights."""

from typing import Any

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper

from rumorscope.models.base import BaseModel
from rumorscope.models.deberta import LONGEST, distance_vectors, first_adapted, merged
from rumorscope.models.weights import EXPORTED, MARK_VECTORS, POSITION_VECTORS, Weights, dequantize, quantize

_RUNTIME = "com.microsoft"


def assemble(base: BaseModel, weights: Weights, *, quantized: bool = True) -> bytes:
    """A graph from `words` [texts, tokens, width] and `marks` [texts, tokens] to the states that a head reads."""
    if EXPORTED in weights:
        return weights[EXPORTED].tobytes()
    kind, weights = (_Deberta, merged(base, weights)) if base.takes_adapter else (_Bert, weights)
    graph = kind(weights, base.config, quantized)
    states = helper.make_tensor_value_info(graph.states(), TensorProto.FLOAT, None)
    words = helper.make_tensor_value_info("words", TensorProto.FLOAT, ["texts", "tokens", base.config["hidden_size"]])
    marks = helper.make_tensor_value_info("marks", TensorProto.INT64, ["texts", "tokens"])
    return _serialized(helper.make_graph(graph.nodes, "encoder", [words, marks], [states], graph.constants))


def smallest() -> bytes:
    """A graph with which to try a provider."""
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1]) for name in "xy")
    return _serialized(helper.make_graph([helper.make_node("MatMul", ["x", "x"], ["y"])], "trial", [x], [y]))


def _serialized(graph: GraphProto) -> bytes:
    operators = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()


class _Bert:
    def __init__(self, weights: Weights, config: dict, quantized: bool) -> None:
        self.floats, self.config, self.quantized = weights, config, quantized
        self.weights = quantize(weights) if quantized else dequantize(weights)
        self.nodes: list = []
        self.constants: list = []
        if quantized:
            self.step, self.zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        self.length = self.node("Shape", "marks", start=1)

    def states(self) -> str:
        positions = self.node("Slice", self.constant(self.weights[POSITION_VECTORS]), self.constant([0]), self.length)
        x = self.normalize(self.node("Add", self.marked("words"), positions), "embeddings.LayerNorm")
        for layer in range(self.config["num_hidden_layers"]):
            x = self.layer(x, f"encoder.layer.{layer}")
        return x

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].T)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def marked(self, x: str) -> str:
        return self.node("Add", x, self.node("Gather", self.constant(self.weights[MARK_VECTORS]), "marks"))

    def normalize(self, x: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", x, scale, bias, epsilon=self.config["layer_norm_eps"])

    def linear(self, x: str, *names: str) -> list[str]:
        products = self.byte_products(x, names) if self.quantized else self.float_products(x, names)
        return [self.node("Add", y, self.weight(f"{name}.bias")) for y, name in zip(products, names, strict=True)]

    def float_products(self, x: str, names: tuple[str, ...]) -> list[str]:
        return [self.node("MatMul", x, self.weight(f"{name}.weight")) for name in names]

    def byte_products(self, x: str, names: tuple[str, ...]) -> list[str]:
        # Each token is scaled by itself. The runtime's own dynamic quantisation shares one scale across
        # the batch, which would let a text's result depend on its neighbours.
        peak = self.node("ReduceMax", self.node("Abs", x), self.constant([-1]))
        quantized = self.node("QuantizeLinear", self.node("Div", x, peak), self.step, self.zero)
        outputs = []
        for name in names:
            matrix, scale = self.weight(f"{name}.weight"), self.weight(f"{name}.weight_scale")
            product = self.node("MatMulIntegerToFloat", quantized, matrix, self.step, scale, self.zero, domain=_RUNTIME)
            outputs.append(self.node("Mul", product, peak))
        return outputs

    def attention(self, x: str, name: str) -> str:
        parts = self.linear(x, *(f"{name}.{part}" for part in ("query", "key", "value")))
        # A pruned layer has fewer heads than its base.
        heads = self.config["num_attention_heads"] * len(self.floats[f"{name}.key.bias"]) // self.config["hidden_size"]
        return self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)

    def layer(self, x: str, name: str) -> str:
        attended = self.attention(x, f"{name}.attention.self")
        x = self.node("Add", *self.linear(attended, f"{name}.attention.output.dense"), x)
        x = self.normalize(x, f"{name}.attention.output.LayerNorm")
        inner = self.node("Gelu", *self.linear(x, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.normalize(
            self.node("Add", *self.linear(inner, f"{name}.output.dense"), x), f"{name}.output.LayerNorm"
        )


class _Deberta(_Bert):
    """Positions enter as distances, in each layer's attention.

    Under an adapter, the one state that comes out is the pooler's. Without one, the graph ends where it would begin.
    """

    def states(self) -> str:
        x = self.normalize("words", "embeddings.LayerNorm")
        for layer in range(self.config["num_hidden_layers"]):
            if layer == first_adapted(self.config):
                if MARK_VECTORS not in self.weights:
                    return x
                x = self.marked(x)
            x = self.layer(x, f"encoder.layer.{layer}")
        first = self.node("Gather", x, self.constant([0]), axis=1)
        return self.node("Gelu", *self.linear(first, "pooler.dense"), domain=_RUNTIME)

    def attention(self, x: str, name: str) -> str:
        query, key, value = self.linear(x, *(f"{name}.{part}_proj" for part in ("query", "key", "value")))
        heads = self.config["num_attention_heads"]
        scale = (3 * self.config["hidden_size"] / heads) ** -0.5
        as_query, as_key = (
            scale * (vectors @ self.floats[f"{name}.{part}_proj.weight"].T + self.floats[f"{name}.{part}_proj.bias"])
            for part, vectors in zip(("query", "key"), distance_vectors(self.floats, self.config), strict=True)
        )
        to_keys = self.node("Transpose", self.by_distance(key, as_query), perm=[0, 1, 3, 2])
        bias = self.node("Add", self.by_distance(query, as_key), to_keys)
        return self.node(
            "MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, scale=scale, domain=_RUNTIME
        )

    def by_distance(self, x: str, table: np.ndarray) -> str:
        """[texts, heads, i, j]: token i's product with the table's row for j - i, picked out by reshaping."""

        def sizes(*parts: tuple[int, int]) -> str:
            """Each part is (a, b), for a × length + b."""
            factors, terms = (self.constant(numbers) for numbers in zip(*parts, strict=True))
            return self.node("Add", self.node("Mul", self.length, factors), terms)

        heads, last = self.config["num_attention_heads"], self.constant([-1])
        table = table.astype(np.float32).reshape(len(table), heads, -1).transpose(1, 2, 0)
        near = self.node("Slice", self.constant(table), sizes((-1, LONGEST)), sizes((1, LONGEST)), last)
        x = self.node("Transpose", self.node("Reshape", x, self.constant([0, 0, heads, -1])), perm=[0, 2, 1, 3])
        flat = self.node("Reshape", self.node("MatMul", x, near), self.constant([0, 0, -1]))
        flat = self.node("Slice", flat, sizes((1, -1)), last, last)
        rows = self.node("Reshape", flat, sizes((0, 0), (0, 0), (1, 0), (2, -1)))
        return self.node("Slice", rows, self.constant([0]), self.length, last)

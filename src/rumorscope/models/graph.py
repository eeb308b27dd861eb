"""The ONNX graph of a BERT encoder, assembled from quantized weights."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rumorscope.models.weights import Weights

_RUNTIME = "com.microsoft"


def assemble(weights: Weights, config: dict) -> bytes:
    """A graph from summed embeddings to the tokens' last states, both [texts, tokens, width]."""
    graph = _Graph(weights, config)
    x = graph.normalize("embeddings", "embeddings.LayerNorm")
    for layer in range(config["num_hidden_layers"]):
        x = graph.layer(x, f"encoder.layer.{layer}")
    shape = ["texts", "tokens", config["hidden_size"]]
    inputs, outputs = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("embeddings", x))
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    ).SerializeToString()


class _Graph:
    def __init__(self, weights: Weights, config: dict) -> None:
        self.weights, self.config = weights, config
        self.nodes: list = []
        self.constants: list = []
        self.step, self.zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].T)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def normalize(self, x: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", x, scale, bias, epsilon=self.config["layer_norm_eps"])

    def linear(self, x: str, *names: str) -> list[str]:
        # Each token is scaled by itself. The runtime's own dynamic quantisation shares one scale across
        # the batch, which would let a text's result depend on its neighbours.
        peak = self.node("ReduceMax", self.node("Abs", x), self.constant([-1]))
        quantized = self.node("QuantizeLinear", self.node("Div", x, peak), self.step, self.zero)
        outputs = []
        for name in names:
            matrix, scale = self.weight(f"{name}.weight"), self.weight(f"{name}.weight_scale")
            product = self.node("MatMulIntegerToFloat", quantized, matrix, self.step, scale, self.zero, domain=_RUNTIME)
            outputs.append(self.node("Add", self.node("Mul", product, peak), self.weight(f"{name}.bias")))
        return outputs

    def layer(self, x: str, name: str) -> str:
        heads = self.linear(x, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = self.node(
            "MultiHeadAttention", *heads, num_heads=self.config["num_attention_heads"], domain=_RUNTIME
        )
        x = self.node("Add", *self.linear(attended, f"{name}.attention.output.dense"), x)
        x = self.normalize(x, f"{name}.attention.output.LayerNorm")
        inner = self.node("Gelu", *self.linear(x, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.normalize(
            self.node("Add", *self.linear(inner, f"{name}.output.dense"), x), f"{name}.output.LayerNorm"
        )

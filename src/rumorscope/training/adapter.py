"""The upper half of a frozen DeBERTa encoder, under a low-rank adapter.

Written out, since it then scores only the distances that a batch has. The lower half runs as it will in use:
in integers, which is quicker, and lets the adapter learn around the rounding.
"""

import torch
from torch import nn
from torch.nn import functional

from rumorscope.models.base import WORD_VECTORS, BaseModel
from rumorscope.models.deberta import LONGEST, distance_vectors, first_adapted
from rumorscope.models.network import Network

RANK = 32
PARTS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


class Adapter(nn.Module):
    def __init__(self, base: BaseModel, device: str, precision: torch.dtype) -> None:
        super().__init__()
        self.config, self.inputs = base.config, Network(base, base.weights).states
        self.frozen = {
            name: torch.tensor(value).to(device, precision if value.ndim == 2 else torch.float32)
            for name, value in base.weights.items()
            if name != WORD_VECTORS
        }
        self.distances = [torch.tensor(rows, device=device) for rows in distance_vectors(base.weights, self.config)]
        layers = range(first_adapted(self.config), self.config["num_hidden_layers"])
        self.trained = {}
        for name in [*(f"encoder.layer.{layer}.{part}" for layer in layers for part in PARTS), "pooler.dense"]:
            outputs, inputs = self.frozen[f"{name}.weight"].shape
            self.trained[f"{name}.down"] = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            self.trained[f"{name}.up"] = nn.Parameter(torch.zeros(outputs, RANK))
        self.registered = nn.ParameterList(self.trained.values())

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        padding = (mask[:, None, None] - 1) * 1e4
        for layer in range(first_adapted(self.config), self.config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            attended = self._attention(x, padding, f"{name}.attention.self")
            x = x + self._linear(attended, f"{name}.attention.output.dense")
            x = self._normalize(x, f"{name}.attention.output.LayerNorm")
            # Only the first token's last state is read.
            x = x[:, :1] if layer == self.config["num_hidden_layers"] - 1 else x
            inner = functional.gelu(self._linear(x, f"{name}.intermediate.dense"))
            x = self._normalize(x + self._linear(inner, f"{name}.output.dense"), f"{name}.output.LayerNorm")
        return functional.gelu(self._linear(x[:, 0], "pooler.dense"))

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        y = functional.linear(x, self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"])
        if f"{name}.up" not in self.trained:
            return y
        narrow = functional.linear(x, self.trained[f"{name}.down"]).flatten(0, -2)
        return torch.addmm(y.flatten(0, -2), narrow, self.trained[f"{name}.up"].T).view(y.shape)

    def _normalize(self, x: torch.Tensor, name: str) -> torch.Tensor:
        scale, bias = self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"]
        return functional.layer_norm(x, scale.shape, scale, bias, self.config["layer_norm_eps"])

    def _attention(self, x: torch.Tensor, padding: torch.Tensor, name: str) -> torch.Tensor:
        def heads(rows: torch.Tensor, part: str) -> torch.Tensor:
            projected = self._linear(rows, f"{name}.{part}_proj")
            return projected.unflatten(-1, (self.config["num_attention_heads"], -1)).transpose(-2, -3)

        def by_distance(tokens: torch.Tensor, table: torch.Tensor) -> torch.Tensor:
            flat = torch.einsum("bhid,hmd->bhim", tokens, table).flatten(2)[..., length - 1 : -1]
            return flat.unflatten(-1, (length, -1))[..., :length]

        length = x.shape[1]
        query, key, value = (heads(x, part) for part in ("query", "key", "value"))
        forward, backward = (rows[LONGEST - length : LONGEST + length] for rows in self.distances)
        scores = (query @ key.mT).float() + by_distance(query, heads(backward, "key"))
        scores = scores + by_distance(key, heads(forward, "query")).mT
        return ((scores / (3 * key.shape[-1]) ** 0.5 + padding).softmax(-1) @ value).transpose(1, 2).flatten(2)

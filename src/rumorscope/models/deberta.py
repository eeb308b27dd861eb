"""What training and inference share of a DeBERTa encoder under a low-rank adapter (Hu et al. 2022)."""

import numpy as np

from rumorscope.models.base import WORD_VECTORS, BaseModel
from rumorscope.models.pairs import CLAIM_TOKENS, WINDOW_TOKENS
from rumorscope.models.weights import Weights

LONGEST = WINDOW_TOKENS + CLAIM_TOKENS + 3


def first_adapted(config: dict) -> int:
    """The lower half of the layers stays as it is, so training needs no gradients there. Marks enter above it."""
    return config["num_hidden_layers"] // 2


def merged(base: BaseModel, adapter: Weights) -> dict[str, np.ndarray]:
    weights = {name: value.astype(np.float32) for name, value in base.weights.items() if name != WORD_VECTORS}
    weights |= {name: value.astype(np.float32) for name, value in adapter.items()}
    for name in [name.removesuffix(".up") for name in adapter if name.endswith(".up")]:
        weights[f"{name}.weight"] += weights.pop(f"{name}.up") @ weights.pop(f"{name}.down")
    return weights


def distance_vectors(weights: Weights, config: dict) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distance from 1 - LONGEST to LONGEST, and the same for the opposite distances.

    Far distances share rows, on a logarithmic scale (He et al. 2021).
    """
    rows = weights["encoder.rel_embeddings.weight"].astype(np.float32)
    rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + config["layer_norm_eps"])
    rows = rows * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    span, distance = config["position_buckets"], np.arange(1 - LONGEST, LONGEST + 1)
    near, farthest = span // 2, config["max_position_embeddings"] - 1
    far = np.ceil(np.log(np.abs(distance).clip(near) / near) / np.log(farthest / near) * (near - 1)) + near
    bucket = np.where(np.abs(distance) <= near, distance, np.sign(distance) * far).astype(int)
    return rows[(span + bucket).clip(0, 2 * span - 1)], rows[(span - bucket).clip(0, 2 * span - 1)]

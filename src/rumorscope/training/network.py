"""The stance network in PyTorch: a cross-encoder whose word vectors stay those of the base model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from rumorscope.models.base import BaseModel
from rumorscope.models.pairs import MARKS, Tokens
from rumorscope.models.weights import EXPORTED, MARK_VECTORS, Weights, dequantize, quantize
from rumorscope.schema import CONTEXTS, METHOD_PARTS, STANCES
from rumorscope.training.adapter import Adapter
from rumorscope.training.descent import DEVICE, HALF
from rumorscope.training.layers import Layers, exported

AS_INFERENCE = {"support": "entailment", "deny": "contradiction"}


class StanceNetwork(nn.Module):
    def __init__(self, base: BaseModel, start: Weights, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.base, width = base, base.words.shape[1]
        precision = torch.bfloat16 if HALF else torch.float32
        self.layers = Adapter(base, DEVICE, precision) if base.takes_adapter else Layers(base, start)
        self.head = nn.Linear(base.config["hidden_size"], len(STANCES) + len(METHOD_PARTS))
        self.marks = nn.Parameter(torch.zeros(MARKS, width))
        # A mark is learnt as the sum of its three meanings, so that rare marks profit from common ones.
        self.meanings = nn.Parameter(torch.zeros(len(CONTEXTS) + 2, width))
        marks = torch.arange(MARKS)
        parts = torch.column_stack([nn.functional.one_hot(marks // 4), marks // 2 % 2, marks % 2])
        self.parts = nn.Buffer(parts.float(), persistent=False)
        trained, first = self._trained(), dequantize(start) if start else _beginning(base)
        with torch.no_grad():
            for name in trained.keys() & first.keys():
                trained[name][: len(first[name])] = torch.tensor(first[name])
        self.to(DEVICE)

    def forward(self, batch: Sequence[Tokens]) -> torch.Tensor:
        def padded(rows: list[np.ndarray]) -> torch.Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(DEVICE)

        words = padded(self.layers.inputs(batch)).float()
        marks = self._mark_vectors()[padded([tokens.marks for tokens in batch])]
        mask = padded([np.ones_like(tokens.ids) for tokens in batch])
        with torch.autocast(DEVICE, torch.bfloat16, enabled=HALF):
            vectors = self.layers(words + marks, mask)
        return self.head(vectors.float()).cpu()

    def weights(self) -> Weights:
        """As they are stored."""
        tensors = self._trained() | {MARK_VECTORS: self._mark_vectors()}
        weights = {name: value.detach().cpu().numpy().copy() for name, value in tensors.items()}
        if isinstance(self.layers, Adapter):
            return weights | {name: weights[name].astype(np.float16) for name in self.layers.trained}
        if not self.base.is_bert:
            weights[EXPORTED] = exported(self.layers, tensors[MARK_VECTORS].detach())
        return quantize(weights)

    def _mark_vectors(self) -> torch.Tensor:
        return self.marks + self.parts @ self.meanings

    def _trained(self) -> dict[str, torch.Tensor]:
        own = {MARK_VECTORS: self.marks, "head.weight": self.head.weight, "head.bias": self.head.bias}
        return {**self.layers.trained, **own}


def _beginning(base: BaseModel) -> Weights:
    """What the base model knows already: its token type, or how to tell entailment from contradiction."""
    if base.is_bert:
        return {MARK_VECTORS: base.weights[MARK_VECTORS][[0] * MARKS]}
    if not base.takes_adapter:
        return {}
    row_of = {label: int(row) for row, label in base.config["id2label"].items()}
    rows = [row_of[AS_INFERENCE.get(stance, "neutral")] for stance in STANCES]
    return {f"head.{part}": base.weights[f"classifier.{part}"][rows] for part in ("weight", "bias")}

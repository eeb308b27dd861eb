"""Any encoder that transformers can load, with all its layers trained."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from transformers import AutoModel

from rumorscope.models.base import BaseModel
from rumorscope.models.pairs import Tokens
from rumorscope.models.weights import MARK_VECTORS, Weights


class Layers(nn.Module):
    def __init__(self, base: BaseModel, start: Weights) -> None:
        super().__init__()
        self.words = base.words
        self.model = AutoModel.from_pretrained(base.folder, dtype=torch.float32, attn_implementation="eager")
        self.model.set_input_embeddings(nn.Embedding(1, base.words.shape[1]).requires_grad_(False))
        if base.is_bert:  # The marks take the place of its token types.
            self.model.pooler = None
            self.model.get_parameter(MARK_VECTORS).requires_grad_(False).zero_()
            for layer in self.model.encoder.layer:  # Dropout on attention costs a CPU a fifth of its speed.
                layer.attention.self.dropout.p = 0
            for name, module in list(self.model.named_modules()):  # A pruned model is narrower than its base.
                if isinstance(module, nn.Linear) and f"{name}.weight" in start:
                    self.model.set_submodule(name, nn.Linear(*reversed(start[f"{name}.weight"].shape)))
        self.trained = {name: value for name, value in self.model.named_parameters() if value.requires_grad}

    def inputs(self, batch: Sequence[Tokens]) -> list[np.ndarray]:
        return [self.words[tokens.ids] for tokens in batch]

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.model(inputs_embeds=x, attention_mask=mask).last_hidden_state
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class _Unpadded(nn.Module):
    def __init__(self, layers: Layers, marks: torch.Tensor) -> None:
        super().__init__()
        self.layers, self.marks = layers, nn.Buffer(marks)

    def forward(self, words: torch.Tensor, marks: torch.Tensor) -> torch.Tensor:
        return self.layers(words + self.marks[marks], torch.ones_like(marks))[:, None]


def exported(layers: Layers, marks: torch.Tensor) -> np.ndarray:
    """The bytes of an ONNX graph, in full precision, for an encoder that `models.graph` cannot assemble."""
    example = torch.zeros(2, 7, marks.shape[1]), torch.zeros(2, 7, dtype=torch.long)
    file, sizes = io.BytesIO(), {0: "texts", 1: "tokens"}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Unpadded(layers, marks).cpu().eval(),
            example,
            file,  # type: ignore[arg-type]
            input_names=["words", "marks"],
            dynamic_axes={"words": sizes, "marks": sizes},
            dynamo=False,
        )
    return np.frombuffer(file.getvalue(), np.uint8)

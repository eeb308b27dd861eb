"""The stance network in PyTorch: a cross-encoder whose word vectors stay those of the base model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel

from rumorscope.models.base import WORD_VECTORS, BaseModel
from rumorscope.models.pairs import MARKS, Tokens
from rumorscope.models.weights import MARK_VECTORS, Weights
from rumorscope.schema import CONTEXTS, METHOD_PARTS, STANCES


class StanceNetwork(nn.Module):
    def __init__(self, base: BaseModel, start: Weights, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.words = base.weights[WORD_VECTORS]
        # Dropout on attention costs a CPU a fifth of its speed.
        changes = {"vocab_size": 1, "pad_token_id": 0, "type_vocab_size": MARKS, "attention_probs_dropout_prob": 0}
        config = BertConfig.from_dict(base.config | changes, attn_implementation="eager")
        self.bert = BertModel(config, add_pooling_layer=False)
        self.head = nn.Linear(config.hidden_size, len(STANCES) + len(METHOD_PARTS))
        # A mark is learnt as the sum of its three meanings, so that rare marks profit from common ones.
        self.meanings = nn.Parameter(torch.zeros(len(CONTEXTS) + 2, config.hidden_size))
        marks = torch.arange(MARKS)
        parts = torch.column_stack([nn.functional.one_hot(marks // 4), marks // 2 % 2, marks % 2])
        self.parts = nn.Buffer(parts.float(), persistent=False)
        weights = start or {**base.weights, MARK_VECTORS: base.weights[MARK_VECTORS][[0] * MARKS]}
        with torch.no_grad():
            for name, parameter in self._shipped().items():
                if start or not name.startswith("head."):
                    parameter.copy_(torch.tensor(weights[name]))

    def forward(self, batch: Sequence[Tokens]) -> torch.Tensor:
        def padded(rows: list[np.ndarray]) -> torch.Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(self.meanings.device)

        words = padded([self.words[tokens.ids] for tokens in batch])
        marks = padded([tokens.marks for tokens in batch])
        mask = padded([np.ones_like(tokens.ids) for tokens in batch])
        embeddings = words + self.parts[marks] @ self.meanings
        states = self.bert(inputs_embeds=embeddings, token_type_ids=marks, attention_mask=mask).last_hidden_state
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)).float()

    def weights(self) -> Weights:
        weights = {name: parameter.detach().cpu().numpy().copy() for name, parameter in self._shipped().items()}
        weights[MARK_VECTORS] += (self.parts @ self.meanings).detach().cpu().numpy()
        return weights

    def _shipped(self) -> dict[str, nn.Parameter]:
        named = {name.removeprefix("bert."): parameter for name, parameter in self.named_parameters()}
        return {name: parameter for name, parameter in named.items() if name not in (WORD_VECTORS, "meanings")}

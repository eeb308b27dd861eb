"""Zero-shot stance from any model of natural language inference, through transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rumorscope.errors import RumorscopeError, log
from rumorscope.extras import require
from rumorscope.models.base import MDEBERTA, PINNED
from rumorscope.models.baselines.inference import LABELS, as_reading
from rumorscope.models.stance import Pair, Reading, softmax
from rumorscope.progress import in_chunks
from rumorscope.text import for_model

TOKENS = 512
BATCH = 16


class ZeroShot:
    """Runs on the CPU, in float32."""

    def __init__(self, name: str = MDEBERTA, revision: str | None = PINNED[MDEBERTA].revision) -> None:
        if not name:
            raise RumorscopeError("Name a Hub model or a folder after `nli:`, or give `nli` alone for mDeBERTa.")
        require("train", "`nli`")
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        config = _pretrained(AutoConfig, name, revision)
        self._columns = _columns(name, config.id2label)
        self._tokenizer = _pretrained(AutoTokenizer, name, revision)
        self._network = _pretrained(AutoModelForSequenceClassification, name, revision, dtype="float32")
        self._limit = min(TOKENS, self._tokenizer.model_max_length, getattr(config, "max_position_embeddings", TOKENS))

    def read(self, pairs: Sequence[Pair], description: str = "Reading stance") -> Reading:
        inputs = [(for_model(text), for_model(claim)) for claim, text, _ in pairs]
        lengths = {pair: len(self._tokenizer(*pair, verbose=False).input_ids) for pair in dict.fromkeys(inputs)}
        if cut := sum(lengths[pair] > self._limit for pair in inputs):
            log.warning("Pairs of which this baseline reads only %d word pieces: %d.", self._limit, cut)
        found: dict[tuple[str, str], np.ndarray] = {}
        for batch in in_chunks(sorted(lengths, key=lengths.__getitem__), description, BATCH):
            found |= zip(batch, self._infer(batch), strict=True)
        return as_reading(np.array([found[pair] for pair in inputs]), pairs)

    def cut_claims(self, claims: Sequence[str]) -> int:
        """How many claims are too long even beside an empty text. `read` counts the pairs that it cuts."""
        return sum(len(self._tokenizer(for_model(c), verbose=False).input_ids) > self._limit for c in set(claims))

    def _infer(self, batch: Sequence[tuple[str, str]]) -> np.ndarray:
        import torch

        texts, claims = map(list, zip(*batch, strict=True))
        tokens = self._tokenizer(
            texts, claims, padding=True, truncation=True, max_length=self._limit, return_tensors="pt"
        )
        with torch.inference_mode():
            return softmax(self._network(**tokens).logits[:, self._columns].double().numpy())


def _columns(name: str, id2label: dict[int, str]) -> list[int]:
    """Where the model has each of `LABELS`. Models differ in their order, so none is assumed."""
    columns = {label: n for n, own in id2label.items() for label in LABELS if own.lower().startswith(label[:6])}
    if len(columns) < len(LABELS):
        raise RumorscopeError(
            f"The labels of {name} are {', '.join(id2label.values())}, but stance needs {', '.join(LABELS)}. "
            "Choose a model with these three, or name them under id2label in its config.json."
        )
    return [columns[label] for label in LABELS]


def _pretrained(kind: Any, name: str, revision: str | None, **options: str) -> Any:
    """The Hub is asked only for what is not on this machine."""
    for local in (True, False):
        try:
            return kind.from_pretrained(
                name, revision=revision, local_files_only=local, trust_remote_code=False, **options
            )
        except Exception as error:  # The hub passes on the errors of whichever HTTP client it uses.
            cause = error
    raise RumorscopeError(
        f"The inference model {name} could not be loaded. Give a folder that transformers saved, or a Hub name "
        f"while connected. The cause: {str(cause).partition(chr(10))[0]}"
    ) from cause

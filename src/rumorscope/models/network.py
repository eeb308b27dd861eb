"""Running an encoder on ONNX Runtime, on all cores or on a GPU."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import onnxruntime

from rumorscope.cores import cores
from rumorscope.errors import RumorscopeError
from rumorscope.files import cache_folder, replacing
from rumorscope.models.base import BaseModel
from rumorscope.models.device import Device, device
from rumorscope.models.pairs import Tokens
from rumorscope.models.weights import EXPORTED, Weights

GRAPH_VERSION = 1


def fingerprint(weights: Weights) -> str:
    """Tells sets of weights apart by their biases and scales, which all training moves, without reading the rest."""
    vectors = (weights[name].tobytes() for name in sorted(weights) if weights[name].ndim == 1 and name != EXPORTED)
    return hashlib.sha256(b"".join(vectors)).hexdigest()[:16]


def check_base(base: BaseModel, wanted: str) -> None:
    """A network that travels finds its base model by name, and a variable can point that name anywhere."""
    if fingerprint(base.weights) != wanted:
        raise RumorscopeError(f"The base model in {base.folder} is not the one that the run began with. Copy that one.")


@lru_cache(maxsize=4)
def _session(graph: Path, on: Device) -> onnxruntime.InferenceSession:
    return on.session(str(graph))


class Network:
    """The base model's word vectors under a set of layers."""

    def __init__(self, base: BaseModel, weights: Weights) -> None:
        self._words, self._width = base.words, base.config["hidden_size"]
        self.device = device()
        self.name = f"{GRAPH_VERSION}-{fingerprint(weights)}" + ("" if self.device.quantized else "-float")
        path = cache_folder() / f"network-{self.name}.onnx"
        if not path.exists():
            from rumorscope.models.graph import assemble

            with replacing(path) as draft:
                draft.write_bytes(assemble(base, weights, quantized=self.device.quantized))
        self._session = _session(path, self.device)

    def pool(self, inputs: Sequence[Tokens]) -> np.ndarray:
        """The mean of each input's token vectors."""
        # The runtime's own mean adds in an order that depends on the batch.
        means = self._run(inputs, lambda states: states.mean(axis=0))
        return np.array(means, np.float32).reshape(len(inputs), self._width)

    def states(self, inputs: Sequence[Tokens]) -> list[np.ndarray]:
        """Each input's token vectors."""
        return self._run(inputs, np.asarray)

    def _run(self, inputs: Sequence[Tokens], finish: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """A batch holds inputs of one length, so no padding can touch a result."""
        by_length = defaultdict(list)
        for row, tokens in enumerate(inputs):
            by_length[len(tokens.ids)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in sorted(by_length.items(), reverse=True)
            for size in [max(self.device.batch_tokens // length, 1)]
            for start in range(0, len(rows), size)
        ]

        def run(rows: list[int]) -> list[np.ndarray]:
            ids, marks = np.stack([inputs[row].ids for row in rows]), np.stack([inputs[row].marks for row in rows])
            words = self._words[ids].astype(np.float32, copy=False)
            return list(map(finish, self._session.run(None, {"words": words, "marks": marks})[0]))

        with ThreadPoolExecutor(self.device.threads or cores()) as workers:
            results = dict(zip(chain(*batches), chain.from_iterable(workers.map(run, batches)), strict=True))
        return [results[row] for row in range(len(inputs))]

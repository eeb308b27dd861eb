"""What the warning model's recipe and benchmarks keep on disk, so that nothing slow is computed twice."""

import pickle
import sqlite3
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rumorscope.files import replacing


class Kept:
    """A `Memory` of network outputs, by the network's name: a new stance model reads again, the encoder does not."""

    def __init__(self, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._store = sqlite3.connect(work / "networks.sqlite", timeout=60)
        self._store.execute("CREATE TABLE IF NOT EXISTS rows (network, input, row, PRIMARY KEY (network, input))")

    def recall(self, network, inputs):
        query = "SELECT input, row FROM rows WHERE network = ? AND input = ?"
        found = (row for item in inputs for row in self._store.execute(query, (network, item)))
        return {item: np.frombuffer(row, np.float32) for item, row in found}

    def keep(self, network, rows):
        with self._store:
            self._store.executemany(
                "REPLACE INTO rows VALUES (?, ?, ?)", [(network, item, row.tobytes()) for item, row in rows.items()]
            )


def kept(path: Path, compute: Callable):
    """Delete the file after changing the code that made it."""
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())

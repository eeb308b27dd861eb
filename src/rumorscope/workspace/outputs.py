"""The networks' outputs, kept in the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from rumorscope.workspace.database import Workspace

KEYS_AT_ONCE = 900


@dataclass(frozen=True)
class Outputs:
    """A `models.memory.Memory`."""

    workspace: Workspace

    def recall(self, network: str, inputs: Sequence[str]) -> Mapping[str, np.ndarray]:
        wanted = {_key(network, item): item for item in inputs}
        keys = list(wanted)
        found: dict[str, np.ndarray] = {}
        with self.workspace.reading() as db:
            for start in range(0, len(keys), KEYS_AT_ONCE):
                some = keys[start : start + KEYS_AT_ONCE]
                rows = db.execute(f"SELECT key, row FROM outputs WHERE key IN ({','.join('?' * len(some))})", some)
                found |= {wanted[key]: np.frombuffer(row, "<f4") for key, row in rows}
        return found

    def keep(self, network: str, rows: Mapping[str, np.ndarray]) -> None:
        values = [(_key(network, item), row.astype("<f4").tobytes()) for item, row in rows.items()]
        with self.workspace.writing(durable=False) as db:
            db.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", values)


def _key(network: str, item: str) -> bytes:
    return blake2b(f"{network}\0{item}".encode(errors="surrogatepass"), digest_size=16).digest()

"""A worker's side of a stage."""

import hashlib
import pickle
import socket
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

import ray

from rumorscope.cluster.parts import Carried, unpacked
from rumorscope.errors import RumorscopeError
from rumorscope.models.memory import remembering
from rumorscope.models.stages import Work

LIBRARIES = ("numpy", "onnxruntime", "polars", "scipy", "sklearn", "tokenizers")
# Ray gives each chunk one CPU, but every library would start a thread for each core of the node.
THREADS = ("RUMORSCOPE_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
ENVIRONMENT = dict.fromkeys(THREADS, "1") | {"CUDA_VISIBLE_DEVICES": "-1", "RAY_USAGE_STATS_ENABLED": "0"}


@cache
def installation() -> dict[str, str]:
    """What must be the same on every node. Two checkouts can share a version number, so the files are compared."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in (".py", ".json", ".safetensors"):
            digest.update(path.read_bytes())
    return {"rumorscope": digest.hexdigest()[:12]} | {name: import_module(name).__version__ for name in LIBRARIES}


@dataclass(frozen=True)
class Order:
    """The pickled work, with its model or catalogue, lies in Ray's object store. A worker fetches it once."""

    work: ray.ObjectRef
    installation: dict[str, str]
    remembers: bool


def carry_out(row: dict, order: Order) -> dict:
    """The outcome is the result and the networks' new outputs, or an error for the user."""
    outcome: object
    try:
        _check(order.installation)
        texts, known = unpacked(row["part"])
        with remembering(memory := Carried(known)):
            outcome = _work(order.work)(texts), memory.new if order.remembers else {}
    except (RumorscopeError, OSError) as error:
        outcome = RumorscopeError(f"On the Ray node {socket.gethostname()}: {error}")
    return {"number": row["number"], "outcome": pickle.dumps(outcome)}


def _check(wanted: dict[str, str]) -> None:
    here = installation()
    if others := [f"{name} is {here.get(name)}, not {it}" for name, it in wanted.items() if here.get(name) != it]:
        raise RumorscopeError(
            f"{'; '.join(others)}. Results could differ. "
            "Install the same versions on every node as where the command runs."
        )


@lru_cache(maxsize=1)
def _work(pickled: ray.ObjectRef) -> Work:
    return pickle.loads(ray.get(pickled))

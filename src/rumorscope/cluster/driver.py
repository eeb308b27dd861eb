"""Handing a stage's chunks to Ray Data, and taking in their results."""

import pickle
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import ray
import ray.data

from rumorscope.cluster.parts import packed
from rumorscope.cluster.worker import ENVIRONMENT, Order, carry_out, installation
from rumorscope.errors import RumorscopeError
from rumorscope.models.memory import Memory, current_memory, remembering
from rumorscope.models.stages import T, Work


class RayCluster:
    """A `models.stages.Cluster`."""

    def __init__(self) -> None:
        self.done = 0

    def cpus(self) -> int:
        return int(ray.cluster_resources().get("CPU", 0))

    def map(self, work: Work[T], chunks: Sequence[Sequence[str]]) -> Iterator[T]:
        memory = current_memory()
        # A trial on one text builds the indexes that the work needs, once for all workers, and shows its networks.
        with remembering(trial := _Trial(memory)):
            work(chunks[0][:1])
        parts = [
            packed(chunk, {name: trial.recall(name, chunk) for name in sorted(trial.networks)}) for chunk in chunks
        ]
        order = Order(ray.put(ray.cloudpickle.dumps(work)), installation(), memory is not None)
        # A run that an error left open would outlive the connection, and Ray then ends the whole process.
        with closing(_carried_out(order, parts)) as rows:
            for number, row in zip(range(len(parts)), rows, strict=True):
                if row["number"] != number:
                    raise RumorscopeError(f"Ray gave chunk {row['number']} in the place of {number}. Run this again.")
                if isinstance(outcome := pickle.loads(row["outcome"]), RumorscopeError):
                    raise outcome
                result, new = outcome
                for network, outputs in new.items():
                    trial.keep(network, outputs)
                self.done += 1
                yield result


@dataclass
class _Trial:
    """The run's memory, if it has one, with a note of which networks it is asked for."""

    memory: Memory | None
    networks: set[str] = field(default_factory=set)

    def recall(self, network: str, inputs: Sequence[str]) -> Mapping[str, np.ndarray]:
        self.networks.add(network)
        return self.memory.recall(network, inputs) if self.memory else {}

    def keep(self, network: str, rows: Mapping[str, np.ndarray]) -> None:
        if self.memory:
            self.memory.keep(network, rows)


def _carried_out(order: Order, parts: list[bytes]) -> Generator[dict]:
    """Ray runs a part again if its worker or node is lost, and hands on one result for each."""
    rows = [{"number": number, "part": part} for number, part in enumerate(parts)]
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.execution_options.preserve_order = True
    dataset.context.enable_progress_bars = False
    try:
        # Tasks and not actors: Ray Data starts its actors anew for each stage, whereas a task finds a warm process.
        done = dataset.map(partial(carry_out, order=order), num_cpus=1, runtime_env={"env_vars": ENVIRONMENT})
        yield from done.iter_rows()
    except Exception as error:  # Ray Data's errors have no base of their own.
        cause = str(error).strip().rpartition("\n")[2]
        raise RumorscopeError(
            f"The Ray cluster could not finish a stage ({cause}). Check that every node is up, has memory to spare, "
            'and has this rumorscope with its extra: pip install ".[ray]"'
        ) from error

"""Time and peak memory of every feature, interface and size, and `analyze` beside the do-it-yourself stack.

python benchmarks/wide.py DATA WORK [PART ...] [--sizes N ...] [--features NAME ...] [--interfaces NAME ...] [--again]

start      `--help`, and one `stance` call
features   every feature on the topic, at 100, 10,000 and 100,000 posts
stack      both on the same 2,000 posts of the topic and of the stream, and `analyze` at 10,000 and 100,000
accuracy   both on the labelled test posts. This alone needs no idle machine
study      `analyze` on 2,053 posts with 100,348 comments
million    `analyze` on a tenth, a quarter and all of the stream, and `read`
tables     measure nothing

wide_inputs.py describes the inputs. WORK keeps them, the product's cache, and results.jsonl, from which the tables are
printed. A finished cell is skipped. The stack needs sentence-transformers, and both base models downloaded.
"""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from wide_accuracy import accuracy
from wide_inputs import MILLION, STACK_POSTS, STUDY_SIZE, Inputs
from wide_ledger import SMALL, Cell, Ledger
from wide_process import measured
from wide_runs import COMMAND, PYTHON, SHELL, STACK, WEB, Runs
from wide_tables import tables

PARTS = ("start", "features", "stack", "accuracy", "study", "million")
SIZES = (SMALL, 10_000, 100_000)
INTERFACES = {"cli": SHELL, "python": PYTHON, "web": WEB}
ON_WORKSPACE = ("rerun", "adapt", "serve")
FEATURES = ("read", "match", "stance", "warn", "verify", "credibility", "effectiveness", "analyze", *ON_WORKSPACE)
REPEATS = 5


@dataclass(frozen=True)
class Bench:
    runs: Runs
    ledger: Ledger
    asked: argparse.Namespace

    def start(self) -> None:
        self._take("stance", "topic", SMALL)
        calls = {
            "--help": partial(measured, [*COMMAND, "--help"]),
            "one stance": partial(self.runs.feature, "stance", SHELL, "topic", 1),
        }
        for name, call in calls.items():
            self.ledger.take(Cell(name, SHELL, "topic", 1), partial(_median, call), again=self.asked.again)

    def features(self) -> None:
        for size in sorted(self.asked.sizes or SIZES):
            for feature in self.asked.features:
                for interface in map(INTERFACES.get, self.asked.interfaces):
                    if (interface == WEB) == (feature == "serve"):
                        self._take(feature, "topic", size, interface)

    def stack(self) -> None:
        for export in ("topic", "stream"):
            self._take_stack(export, STACK_POSTS)
            for size in sorted({STACK_POSTS, *(self.asked.sizes or SIZES)}):
                self._take("analyze", export, size)

    def accuracy(self) -> None:
        size = len(self.runs.inputs.table("test"))
        self._take_stack("test", size)
        self._take_alone(Cell("analyze", SHELL, "test", size))

    def study(self) -> None:
        self._take("analyze", "study", STUDY_SIZE)

    def million(self) -> None:
        for size in sorted(self.asked.sizes or (MILLION // 10, MILLION // 4, MILLION)):
            for feature in ("read", "analyze"):
                self._take(feature, "stream", size)

    def _take(self, feature: str, export: str, size: int, interface: str = SHELL) -> None:
        """After a small run, which fills the cache."""
        if feature == "credibility":
            size = min(size, len(self.runs.inputs.table("articles")))
        if size > SMALL and feature not in ON_WORKSPACE:
            self._take(feature, export, SMALL)
        if feature in ON_WORKSPACE and not self.runs.results(export, size).exists():
            self._take("analyze", export, size)
        self._take_alone(Cell(feature, interface, export, size))

    def _take_alone(self, cell: Cell) -> None:
        self.ledger.take(cell, partial(self.runs.feature, *cell), again=self.asked.again)

    def _take_stack(self, export: str, size: int) -> None:
        self.ledger.take(Cell("tuning", STACK, export, 0), partial(self.runs.tune_stack, export))
        self.ledger.take(Cell("analyze", STACK, export, size), partial(self.runs.stack, export, size))

    def scores(self) -> list[dict]:
        labelled = self.runs.inputs.table("test")
        folders = {"analyze": self.runs.results("test", len(labelled)), "stack": self.runs.stack_folder("test")}
        is_done = all((folder / "stances.csv").exists() for folder in folders.values())
        return accuracy(labelled, folders) if is_done else []


def _median(measure: Callable[[], dict]) -> dict:
    return sorted((measure() for _ in range(REPEATS)), key=lambda row: row["seconds"])[REPEATS // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="part", help="by default, all")
    parser.add_argument("--sizes", nargs="+", type=int, help="for features, stack and million")
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--again", action="store_true", help="measure finished cells again, but for the stack's")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - {*PARTS, "tables"}:
        parser.error(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)} and tables.")
    work = asked.work.resolve()
    (work / "results").mkdir(parents=True, exist_ok=True)
    os.environ["RUMORSCOPE_CACHE"] = str(work / "cache")
    bench = Bench(Runs(Inputs(asked.data, work)), Ledger(work / "results.jsonl"), asked)
    for part in asked.parts or PARTS:
        if part in PARTS:
            getattr(bench, part)()
    print(*tables(bench.ledger, bench.scores()), sep="\n")
    if bench.ledger.failed:
        sys.exit(f"Cells that failed: {len(bench.ledger.failed)}.")


if __name__ == "__main__":
    main()

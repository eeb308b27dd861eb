"""The command line, with a clock on each stage of `analyze`. A stage's time leaves out that of the stages within it.

python benchmarks/wide_stages.py STAGES.json analyze POSTS ...
"""

import json
import pkgutil
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from wide_process import own_peak

FUNCTIONS = {
    "reading": ["workspace.exports:read_exports", "workspace.exports:assembled", "sources.claims:read_claims"],
    "linking": ["debunking.forest:forest", "debunking.forest:Forest.heads", "analysis.warning:conversations"],
    "first pass": ["matching.matcher:Matcher._screened"],
    "retrieval": ["matching.matcher:Matcher.__init__", "matching.matcher:Matcher.match"],
    "stance": ["matching.matcher:Matcher.stances", "debunking.threads:ThreadReader.read"],
    "narratives": ["warning.ranking:Watch.narratives"],
    "study": ["analysis.pipeline:analysis_of"],
    "workspace": ["workspace.runs:analyze", "workspace.outputs:Outputs.recall", "workspace.outputs:Outputs.keep"],
    "report": ["report.folder:ResultFolder.write"],
}


class Clock:
    """Seconds by stage, and the megabytes by which each raised the process's peak memory."""

    def __init__(self) -> None:
        self.seconds, self.megabytes = Counter(), Counter()
        self._open, self._last = ["start"], self._now()

    def wrapped(self, stage: str, function: Callable) -> Callable:
        @wraps(function)
        def timed(*arguments, **options):
            if threading.current_thread() is not threading.main_thread():
                return function(*arguments, **options)
            self._settle()
            self._open.append(stage)
            try:
                return function(*arguments, **options)
            finally:
                self._settle()
                self._open.pop()

        return timed

    def _settle(self) -> None:
        before, self._last = self._last, self._now()
        self.seconds[self._open[-1]] += self._last[0] - before[0]
        self.megabytes[self._open[-1]] += self._last[1] - before[1]

    @staticmethod
    def _now() -> tuple[float, float]:
        return time.perf_counter(), own_peak("self") / 1e6


def install(clock: Clock) -> None:
    """A function is replaced wherever it was imported to. One that no longer exists is an error."""
    found = [
        (stage, f"rumorscope.{name}", pkgutil.resolve_name(f"rumorscope.{name}"))
        for stage, names in FUNCTIONS.items()
        for name in names
    ]
    modules = [module for name, module in sys.modules.items() if name.startswith("rumorscope.")]
    for stage, name, function in found:
        is_method = "." in name.partition(":")[2]
        for owner in [pkgutil.resolve_name(name.rpartition(".")[0])] if is_method else modules:
            for attribute in [attribute for attribute, value in vars(owner).items() if value is function]:
                setattr(owner, attribute, clock.wrapped(stage, function))


if __name__ == "__main__":
    from rumorscope.cli import main

    record, clock = Path(sys.argv.pop(1)), Clock()
    install(clock)
    try:
        main()
    finally:
        spent = {stage: [round(clock.seconds[stage], 2), round(clock.megabytes[stage])] for stage in FUNCTIONS}
        record.write_text(json.dumps(spent))

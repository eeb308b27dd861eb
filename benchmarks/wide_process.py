"""The time and peak memory of a process, with those that it starts. Linux only."""

import re
import resource
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

FIRST_POLL_SECONDS, POLL_SECONDS = 0.005, 0.1


def measured(command: Sequence[str | Path]) -> dict:
    """Seconds on the clock and of the processors, and megabytes."""
    start, used = time.perf_counter(), _processor_seconds()
    with watched(command) as (process, figures):
        said = process.communicate()[1]
        seconds = time.perf_counter() - start
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, stderr=said)
    return figures | {"seconds": round(seconds, 3), "processor_seconds": round(_processor_seconds() - used, 2)}


@contextmanager
def watched(command: Sequence[str | Path]) -> Iterator[tuple[subprocess.Popen, dict]]:
    """The peak is polled, because the one that the kernel reports at a child's end includes its parent's."""
    figures, ended = {"megabytes": 0}, threading.Event()

    def poll() -> None:
        pause = FIRST_POLL_SECONDS
        while not ended.wait(pause := min(1.05 * pause, POLL_SECONDS)):
            figures["megabytes"] = max(figures["megabytes"], round(_peak(process.pid) / 1e6))

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        threading.Thread(target=poll, daemon=True).start()
        try:
            yield process, figures
        finally:
            ended.set()
            process.terminate()


def own_peak(pid: int | str) -> int:
    """In bytes. A process that has just ended has none."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def _peak(pid: int | str) -> int:
    with suppress(OSError):
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return own_peak(pid) + sum(map(_peak, children.split()))
    return 0


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

"""Recounting in a process of its own, so that it never holds up a page or a save."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from rumorscope.errors import RumorscopeError
from rumorscope.workspace import runs
from rumorscope.workspace.database import Workspace

NICENESS = 5


class Recounter:
    """The process recounts for each line that it reads, and answers with any error. It ends when the app does."""

    def __init__(self, workspace: Workspace) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(workspace.folder)]
        self._process = self._start()

    def __call__(self) -> None:
        if self._process.poll() is not None:
            self._process = self._start()
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.write(b"\n")
        if not (answer := self._process.stdout.readline()):
            raise RumorscopeError("The recount stopped. The terminal that runs `serve` may say why.")
        if error := json.loads(answer):
            raise RumorscopeError(error)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def _start(self) -> subprocess.Popen:
        return subprocess.Popen(self._command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _work(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the app, which then ends this process.
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    for _ in sys.stdin:
        problem = None
        try:
            with Workspace(folder) as workspace:
                runs.recount(workspace)
        except (RumorscopeError, OSError) as error:
            problem = str(error)
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), json.dumps(problem).encode() + b"\n")


if __name__ == "__main__":
    _work(sys.argv[1])

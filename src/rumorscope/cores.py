"""How many threads to work on."""

import os

from rumorscope.errors import RumorscopeError


def cores() -> int:
    """The cores that this process may use, which under a job scheduler or `taskset` are not all the machine's."""
    if given := os.environ.get("RUMORSCOPE_THREADS"):
        if not given.isdecimal() or int(given) < 1:
            raise RumorscopeError(f'RUMORSCOPE_THREADS must be a number of threads, such as 4, not "{given}".')
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

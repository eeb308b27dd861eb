"""A command on this machine, and then on a Ray cluster of two one-CPU nodes on loopback. Give it without -o.

python benchmarks/cluster.py analyze POSTS --claims FILE

Each way runs twice, since the first run fills the caches. On two cores, the difference is what the cluster costs.
"""

import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

two_nodes = runpy.run_path(str(Path(__file__).parents[1] / "tests/cluster/loopback.py"))["two_nodes"]


def timed(name: str, arguments: list[str]) -> dict[str, bytes]:
    """The tables that the command wrote."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out" if arguments[0] == "analyze" else "out.csv")
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "rumorscope", *arguments, "-o", output], check=True)
        print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)
        return {path.name: path.read_bytes() for path in Path(folder).rglob("*.csv")}


if __name__ == "__main__":
    if not (command := sys.argv[1:]):
        sys.exit(__doc__)
    runs = [timed(f"one machine, {run} run", command) for run in ("first", "second")]
    with two_nodes() as address:
        runs += [timed(f"cluster, {run} run", [*command, "--ray", address]) for run in ("first", "second")]
    if different := [name for name in runs[0] if any(run.get(name) != runs[0][name] for run in runs)]:
        sys.exit(f"These tables differ between the runs: {', '.join(different)}")
    print(f"Tables that are the same in all runs, byte for byte: {len(runs[0])} of {len(runs[0])}")

"""Each feature as a user would call it, in a process of its own."""

import json
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from wide_accuracy import coverage
from wide_inputs import Inputs
from wide_process import measured
from wide_web import served

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-m", "rumorscope"]
SHELL, PYTHON, WEB, STACK = "command line", "Python", "web API", "stack"
WRITES_FOLDER = ("analyze", "effectiveness")
ADAPT_LABELS, AGREEMENT = 200, 0.7


@dataclass(frozen=True)
class Runs:
    inputs: Inputs

    def results(self, export: str, size: int) -> Path:
        """What `analyze` left, from the command line. Later features work on copies of it."""
        return self.inputs.work / "results" / f"{export}-{size}"

    def stack_folder(self, export: str) -> Path:
        return self.inputs.work / "stack" / export

    def feature(self, name: str, interface: str, export: str, size: int) -> dict:
        inputs = self.inputs
        if name == "analyze":
            return self._analyze(interface, export, size)
        if name == "rerun":
            with self._copy(size) as folder:
                return _call("analyze", interface, inputs.later_posts(size), output=folder)
        if name == "adapt":
            with self._copy(size) as folder:
                _label(folder)
                return _call("adapt", interface, folder)
        if name == "serve":
            with self._copy(size) as folder:
                return served(folder, inputs.table(export, size))
        tables = {"stance": inputs.pairs, "credibility": inputs.articles, "effectiveness": inputs.replies}
        source = tables[name](size) if name in tables else inputs.posts(export, size)
        options = {"claims": inputs.claims(export)} if name in ("match", "verify") else {}
        options |= {"authorities": inputs.authorities(size)} if name == "verify" else {}
        with TemporaryDirectory() as scratch:
            if interface == SHELL or name in WRITES_FOLDER:
                options["output"] = Path(scratch, "out" if name in WRITES_FOLDER else "out.csv")
            return _call(name, interface, source, **options)

    def tune_stack(self, export: str) -> dict:
        folder = self.stack_folder(export)
        folder.mkdir(parents=True, exist_ok=True)
        figures = _stack("tune", self.inputs.tuning(export), self.inputs.claims(export), folder)
        return figures | {"threshold": float((folder / "threshold").read_text())}

    def stack(self, export: str, size: int) -> dict:
        folder = self.stack_folder(export)
        figures = _stack("run", self.inputs.posts(export, size), self.inputs.claims(export), folder)
        return figures | _json(folder / "seconds.json") | coverage(self.inputs.table(export, size), folder)

    def _analyze(self, interface: str, export: str, size: int) -> dict:
        posts, claims = self.inputs.posts(export, size), self.inputs.claims(export)
        with TemporaryDirectory(dir=self.inputs.work) as scratch:
            output, stages = Path(scratch, "results"), Path(scratch, "stages.json")
            if interface == PYTHON:
                return _call("analyze", interface, posts, claims=claims, output=output)
            clocked = [sys.executable, HERE / "wide_stages.py", stages]
            figures = measured([*clocked, "analyze", posts, "--claims", claims, "--output", output])
            figures["workspace_megabytes"] = round((output / "workspace.sqlite").stat().st_size / 1e6)
            shutil.rmtree(kept := self.results(export, size), ignore_errors=True)
            shutil.move(output, kept)
            return figures | coverage(self.inputs.table(export, size), kept) | {"stages": _json(stages)}

    @contextmanager
    def _copy(self, size: int) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.inputs.work) as scratch:
            yield shutil.copytree(self.results("topic", size), Path(scratch, "results"))


def _call(function: str, interface: str, source: Path, **options: Path) -> dict:
    if interface == SHELL:
        return measured([*COMMAND, function, source, *(f"--{name}={path}" for name, path in options.items())])
    keywords = {name: str(path) for name, path in options.items()}
    return measured([sys.executable, "-c", f"import rumorscope; rumorscope.{function}({str(source)!r}, **{keywords})"])


def _stack(*arguments: str | Path) -> dict:
    return measured([sys.executable, HERE / "wide_stack.py", *arguments])


def _label(folder: Path) -> None:
    """Invented labels, most of which agree with the model."""
    from rumorscope.schema import REPLY_STANCES
    from rumorscope.sources.labels import read_reviews
    from rumorscope.workspace import intake, results
    from rumorscope.workspace.database import Workspace

    with Workspace(folder) as workspace, workspace.changing() as db:
        result, dice = results.latest(db), random.Random(0)
        read = result.stances.sample(fraction=1, shuffle=True, seed=0).head(ADAPT_LABELS)
        stances = [own if dice.random() < AGREEMENT else dice.choice(REPLY_STANCES) for own in read["stance"]]
        intake.add_labels(db, read_reviews(read.select("post_id", "claim_id", stance=pl.Series(stances))), result.posts)


def _json(path: Path) -> dict:
    return json.loads(path.read_bytes())

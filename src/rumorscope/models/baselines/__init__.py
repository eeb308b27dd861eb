"""The published ways of reading stance that our models are measured against, and the choice among them all."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from rumorscope.models.stance import Pair, Reading, stance_model


class Reader(Protocol):
    """A baseline gives no method: its readings' `methods` are all 0."""

    def read(self, pairs: Sequence[Pair], description: str = ...) -> Reading: ...

    def cut_claims(self, claims: Sequence[str]) -> int: ...


def stance_reader(model: str | Path) -> Reader:
    """`two-stage`, `nli`, `nli:NAME`, or whatever `stance_model` takes."""
    if model == "two-stage":
        from rumorscope.models.baselines.two_stage import TwoStage

        return TwoStage()
    if model == "nli" or (isinstance(model, str) and model.startswith("nli:")):
        from rumorscope.models.baselines.nli import ZeroShot

        return ZeroShot() if model == "nli" else ZeroShot(str(model).removeprefix("nli:"), revision=None)
    return stance_model(model)

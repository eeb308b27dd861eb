"""Cut a model down to the heads and neurons that matter most on a table of pairs. It needs training afterwards.

python recipe/prune.py MODEL pairs.parquet FOLDER

Units go in the order of Optimal Brain Surgeon (Hassibi and Stork 1993), with the curvature factored into that of a
block's units and that of its output. Then each block's output matrix is refitted to what the whole model computed.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn import functional

from rumorscope.models import weights as files
from rumorscope.models.base import base_model
from rumorscope.sources.pairs import read_labelled_pairs
from rumorscope.training.examples import examples

KEPT_SHARE = 0.33
PAIRS = 1400
HEAD_WIDTH = 32
NEURONS_AT_ONCE = 32
HEAD_COST = 2.4
"""The time that a head takes, in that of `NEURONS_AT_ONCE` neurons."""
DAMPING = 1e-3


@dataclass(frozen=True)
class Block:
    """Half a layer: the matrices into its units, and the one out of them."""

    into: tuple[str, ...]
    out: str

    @property
    def attends(self) -> bool:
        return len(self.into) > 1

    def units(self, weights: dict[str, Tensor], x: Tensor, lengths: list[int]) -> Tensor:
        parts = [functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"]) for name in self.into]
        if not self.attends:
            return functional.gelu(parts[0])
        by_text = zip(
            *(part.unflatten(1, (-1, HEAD_WIDTH)).transpose(0, 1).split(lengths, 1) for part in parts), strict=True
        )
        return (
            torch.cat([functional.scaled_dot_product_attention(*text) for text in by_text], 1)
            .transpose(0, 1)
            .flatten(1)
        )

    def summed(self, weights: dict[str, Tensor], x: Tensor, units: Tensor) -> Tensor:
        return x + functional.linear(units, weights[f"{self.out}.dense.weight"], weights[f"{self.out}.dense.bias"])

    def normalized(self, weights: dict[str, Tensor], x: Tensor) -> Tensor:
        return _norm(weights, x, f"{self.out}.LayerNorm")


def blocks() -> Iterator[Block]:
    for layer in (f"encoder.layer.{number}" for number in range(base_model().config["num_hidden_layers"])):
        yield Block(
            tuple(f"{layer}.attention.self.{part}" for part in ("query", "key", "value")), f"{layer}.attention.output"
        )
        yield Block((f"{layer}.intermediate.dense",), f"{layer}.output")


def _norm(weights: dict[str, Tensor], x: Tensor, name: str) -> Tensor:
    return functional.layer_norm(x, x.shape[1:], weights[f"{name}.weight"], weights[f"{name}.bias"], 1e-12)


def embedded(weights: dict[str, Tensor], inputs: list) -> tuple[Tensor, list[int]]:
    """All the inputs' tokens in one row each, and how many each input has."""
    lengths = [len(tokens.ids) for tokens in inputs]
    ids, marks = (np.concatenate([getattr(tokens, part) for tokens in inputs]) for part in ("ids", "marks"))
    places = torch.cat([weights[files.POSITION_VECTORS][:length] for length in lengths])
    x = torch.tensor(base_model().words[ids]) + weights[files.MARK_VECTORS][marks] + places
    return _norm(weights, x, "embeddings.LayerNorm"), lengths


def curvatures(weights: dict[str, Tensor], inputs: list) -> dict[Block, list[Tensor]]:
    """Each block's second moments: of its units with a constant, and of the logits' gradient at its output."""
    moments = {block: [0.0, 0.0] for block in blocks()}
    for start in range(0, len(inputs), 16):
        x, lengths = embedded(weights, inputs[start : start + 16])
        x, units, sums = x.requires_grad_(), [], []
        for block in moments:
            units.append(block.units(weights, x, lengths))
            sums.append(block.summed(weights, x, units[-1]))
            x = block.normalized(weights, sums[-1])
        logits = torch.stack([text.mean(0) for text in x.split(lengths)]) @ weights["head.weight"].T
        gradients = torch.autograd.grad((logits * torch.randn_like(logits).sign()).sum(), sums)
        for block, unit, gradient in zip(moments, units, gradients, strict=True):
            # A token counts by how much the answer hangs on it.
            say = gradient.norm(dim=1, keepdim=True)
            unit = functional.pad(unit.detach(), (0, 1), value=1) * say.sqrt()
            moments[block][0] += unit.T @ unit
            moments[block][1] += (gradient / say.sqrt()).T @ (gradient / say.sqrt())
    return {block: [of_units, of_output / of_units[-1, -1]] for block, (of_units, of_output) in moments.items()}


def removals(block: Block, matrix: Tensor, of_units: Tensor, of_output: Tensor) -> Iterator[tuple[float, list[int]]]:
    """Groups of units, cheapest first and all but the last, with the loss that each adds for the time that it saves."""
    moments = of_units.double()
    inverse = torch.linalg.inv(moments + DAMPING * moments.diag().mean() * torch.eye(len(moments)))[:-1, :-1]
    matrix = torch.linalg.cholesky(of_output.double() + 1e-9 * torch.eye(len(of_output))).T @ matrix.double()
    left, loss = torch.arange(len(inverse)), 0.0

    def cost(units: Tensor) -> float:
        return (matrix[:, units] * torch.linalg.solve(inverse[units][:, units], matrix[:, units].T).T).sum().item()

    while len(left) > HEAD_WIDTH:
        if block.attends:
            units = min(left.split(HEAD_WIDTH), key=cost)
        else:
            units = left[(matrix.square().sum(0) / inverse.diag())[left].argsort()[:NEURONS_AT_ONCE]]
        loss = max(loss, cost(units) / (HEAD_COST if block.attends else 1))
        yield loss, units.tolist()
        update = torch.linalg.solve(inverse[units][:, units], inverse[units])
        matrix, inverse = matrix - matrix[:, units] @ update, inverse - inverse[:, units] @ update
        left = left[~torch.isin(left, units)]


def removed(weights: dict[str, Tensor], moments: dict[Block, list[Tensor]], share: float) -> dict[Block, list[int]]:
    """The units to go, so that `share` of the time that units take remains."""
    steps = [
        (loss, block, units)
        for block, pair in moments.items()
        for loss, units in removals(block, weights[f"{block.out}.dense.weight"], *pair)
    ]
    steps.sort(key=lambda step: step[0])
    saved = np.cumsum([HEAD_COST if block.attends else 1 for _, block, _ in steps])
    gone = steps[: np.searchsorted(saved, (1 - share) * saved[-1])]
    return {block: [unit for _, own, units in gone if own == block for unit in units] for block in moments}


def refitted(weights: dict[str, Tensor], gone: dict[Block, list[int]], inputs: list) -> dict[str, Tensor]:
    """Block by block, so that each makes up for the errors of those before it."""
    small, (x, lengths) = dict(weights), embedded(weights, inputs)
    own = x
    for block, units in gone.items():
        out = f"{block.out}.dense"
        kept = np.setdiff1d(np.arange(weights[f"{out}.weight"].shape[1]), units)
        small |= {name: weights[name][kept] for into in block.into for name in (f"{into}.weight", f"{into}.bias")}
        wanted = block.summed(weights, x, block.units(weights, x, lengths))
        given = functional.pad(block.units(small, own, lengths), (0, 1), value=1)
        moments = (given.T @ given).double()
        moments += DAMPING * moments.diag().mean() * torch.eye(len(moments))
        fit = torch.linalg.solve(moments, (given.T @ (wanted - own)).double()).float()
        small |= {f"{out}.weight": fit[:-1].T.contiguous(), f"{out}.bias": fit[-1]}
        x, own = block.normalized(weights, wanted), block.normalized(weights, own + given @ fit)
    return small


def prune(model: Path, table: Path, folder: Path) -> None:
    torch.manual_seed(0)
    card, stored = files.load(model)
    weights = {name: torch.tensor(value) for name, value in files.dequantize(stored).items()}
    pairs = read_labelled_pairs(table).filter(pl.col("split").ne_missing("dev")).sample(PAIRS, seed=0)
    inputs = examples(base_model(), pairs).inputs
    small = refitted(weights, removed(weights, curvatures(weights, inputs), KEPT_SHARE), inputs)
    files.save(folder, files.Card(card.base), files.quantize({name: value.numpy() for name, value in small.items()}))


if __name__ == "__main__":
    prune(*map(Path, sys.argv[1:]))

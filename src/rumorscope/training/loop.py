"""Training the stance network, and keeping the weights that do best on development data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score

from rumorscope.errors import log
from rumorscope.models.stance import METHOD_MEMBERS, impossible_stances
from rumorscope.schema import STANCES
from rumorscope.training.descent import batches, descend
from rumorscope.training.examples import Examples
from rumorscope.training.network import StanceNetwork

NEW_WEIGHTS_RATE = 1e-3
METHOD_LOSS = 1.5
PATIENCE = 2
SCORING_BATCH = 32


@dataclass(frozen=True)
class Settings:
    epochs: int
    learning_rate: float
    batch_size: int
    seed: int


def fit(network: StanceNetwork, train: Examples, dev: Examples, settings: Settings, checkpoint: Path) -> None:
    """Leave the network with its best epoch's weights."""
    random = np.random.default_rng(settings.seed)
    epochs = [batches(train.lengths, settings.batch_size, random) for _ in range(settings.epochs)]
    groups: list[dict] = [
        {"params": [*network.layers.trained.values(), network.marks], "lr": settings.learning_rate},
        {"params": [network.meanings, *network.head.parameters()], "lr": NEW_WEIGHTS_RATE},
    ]
    for notes in descend(network, groups, epochs, lambda rows: _loss(network, train, rows), checkpoint):
        if settings.epochs == 1:
            return
        scores = notes["scores"] = [*notes.get("scores", []), _score(network, dev)]
        log.info("Epoch %d: development macro-F1 %.3f", len(scores), scores[-1])
        if scores[-1] == max(scores):
            notes["best"] = {name: value.clone() for name, value in network.state_dict().items()}
        elif max(scores[-PATIENCE:]) < max(scores):
            break
    network.load_state_dict(notes["best"])


def macro_f1(guess: np.ndarray, dev: Examples) -> float:
    """Of stance, averaged over the contexts."""
    truth = np.where(dev.stances[np.arange(len(guess)), guess], guess, dev.stances.argmax(1))
    groups = [dev.contexts == context for context in set(dev.contexts)]
    return float(np.mean([f1_score(truth[rows], guess[rows], average="macro") for rows in groups]))


def _logits(network: StanceNetwork, examples: Examples, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    logits = network([examples.inputs[row] for row in rows])
    stance = logits[:, : len(STANCES)].masked_fill(torch.tensor(impossible_stances(examples.contexts[rows])), -1e4)
    return stance, logits[:, len(STANCES) :] @ torch.tensor(METHOD_MEMBERS.T)


def _loss(network: StanceNetwork, examples: Examples, rows: np.ndarray) -> torch.Tensor:
    """The log of the summed probability of the labels that a row allows, and the cross-entropy with its teacher."""
    logits = _logits(network, examples, rows)
    stance, method = (
        (scores.logsumexp(1) - scores.masked_fill(~torch.tensor(allowed[rows]), -1e4).logsumexp(1)).mean()
        - (scores.log_softmax(1) * torch.tensor(taught[rows])).sum(1).mean()
        for scores, allowed, taught in zip(logits, (examples.stances, examples.methods), examples.taught, strict=True)
    )
    return stance + METHOD_LOSS * method


@torch.no_grad()
def _score(network: StanceNetwork, dev: Examples) -> float:
    network.eval()
    guess = np.empty(len(dev.inputs), int)
    for rows in batches(dev.lengths, SCORING_BATCH, np.random.default_rng(0)):
        guess[rows] = _logits(network, dev, rows)[0].argmax(1).numpy()
    return macro_f1(guess, dev)

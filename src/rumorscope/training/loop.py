"""The training loop: resumable, and keeping the weights that do best on development data."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score

from rumorscope.errors import log
from rumorscope.files import replacing
from rumorscope.models.stance import METHOD_MEMBERS, impossible_stances
from rumorscope.models.weights import Weights
from rumorscope.progress import track
from rumorscope.schema import STANCES
from rumorscope.training.examples import Examples
from rumorscope.training.network import StanceNetwork

BATCH = 32
WARM_UP = 0.06
NEW_WEIGHTS_RATE = 1e-3
METHOD_LOSS = 1.5
CHECKPOINT_STEPS = 200
PATIENCE = 2


@dataclass(frozen=True)
class Settings:
    epochs: int
    learning_rate: float
    seed: int


def fit(network: StanceNetwork, train: Examples, dev: Examples, settings: Settings, checkpoint: Path) -> Weights:
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    random = np.random.default_rng(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in _batches(train, random)]
    epoch_steps = len(batches) // settings.epochs
    new: dict = {"params": [network.meanings, *network.head.parameters()], "lr": NEW_WEIGHTS_RATE}
    optimizer = torch.optim.AdamW([{"params": network.bert.parameters()}, new], settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches))
    )
    parts: dict = {"network": network, "optimizer": optimizer, "schedule": schedule}
    state: dict = {"step": 0, "scores": [], "best": None}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        for name, part in parts.items():
            part.load_state_dict(state[name])
        torch.set_rng_state(state["random"])
        log.info("Resuming at step %d of %d.", state["step"], len(batches))

    for step in track(range(state["step"] + 1, len(batches) + 1), "Training", len(batches) - state["step"]):
        network.train()
        rows = batches[step - 1]
        _loss(_logits(network, train, rows), train, rows).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % epoch_steps == 0:
            scores = state["scores"] = [*state["scores"], _score(network, dev)]
            log.info("Epoch %d: development macro-F1 %.3f", len(scores), scores[-1])
            if scores[-1] == max(scores):
                state["best"] = {name: value.clone() for name, value in network.state_dict().items()}
            elif max(scores[-PATIENCE:]) < max(scores):
                break
        if step % CHECKPOINT_STEPS == 0 or step % epoch_steps == 0:
            state |= {name: part.state_dict() for name, part in parts.items()}
            with replacing(checkpoint) as draft:
                torch.save(state | {"step": step, "random": torch.get_rng_state()}, draft)
    network.load_state_dict(state["best"])
    return network.weights()


def _batches(examples: Examples, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches of roughly one length, so that little time goes on padding."""
    lengths = np.array([len(tokens.ids) for tokens in examples.inputs])
    order = np.argsort(lengths * random.uniform(0.92, 1.08, len(lengths)))
    for start in random.permutation(range(0, len(order), BATCH)):
        yield order[start : start + BATCH]


def _logits(network: StanceNetwork, examples: Examples, rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    device = network.meanings.device.type
    half = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    with torch.autocast(device, torch.bfloat16, enabled=half):
        logits = network([examples.inputs[row] for row in rows]).cpu()
    stance = logits[:, : len(STANCES)].masked_fill(torch.tensor(impossible_stances(examples.contexts[rows])), -1e4)
    return stance, logits[:, len(STANCES) :] @ torch.tensor(METHOD_MEMBERS.T)


def _loss(logits: tuple[torch.Tensor, torch.Tensor], examples: Examples, rows: np.ndarray) -> torch.Tensor:
    """The log of the summed probability of the labels that a row allows."""
    stance, method = (
        (scores.logsumexp(1) - scores.masked_fill(~torch.tensor(allowed[rows]), -1e4).logsumexp(1)).mean()
        for scores, allowed in zip(logits, (examples.stances, examples.methods), strict=True)
    )
    return stance + METHOD_LOSS * method


@torch.no_grad()
def _score(network: StanceNetwork, dev: Examples) -> float:
    """Macro-F1 of stance, averaged over the contexts."""
    network.eval()
    guess = np.empty(len(dev.inputs), int)
    for rows in _batches(dev, np.random.default_rng(0)):
        guess[rows] = _logits(network, dev, rows)[0].argmax(1).numpy()
    truth = np.where(dev.stances[np.arange(len(guess)), guess], guess, dev.stances.argmax(1))
    groups = [dev.contexts == context for context in set(dev.contexts)]
    return float(np.mean([f1_score(truth[rows], guess[rows], average="macro") for rows in groups]))

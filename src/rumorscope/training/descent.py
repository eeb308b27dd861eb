"""Gradient descent that resumes where it was interrupted."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from rumorscope.errors import log
from rumorscope.files import replacing
from rumorscope.progress import track

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HALF = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
WARM_UP = 0.06
CHECKPOINT_STEPS = 200


def batches(lengths: Sequence[int], size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Batches of roughly one length, so that little time goes on padding."""
    order = np.argsort(lengths * random.uniform(0.92, 1.08, len(lengths)))
    return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]


def descend(
    network: torch.nn.Module,
    groups: list[dict],
    epochs: list[list[np.ndarray]],
    loss: Callable[[np.ndarray], torch.Tensor],
    checkpoint: Path,
) -> Iterator[dict]:
    """Yields after each epoch. What the caller puts into the yielded notes is kept in the checkpoint."""
    steps = [rows for epoch in epochs for rows in epoch]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * len(steps)), 1 - step / len(steps), 1)
    )
    parts: dict = {"network": network, "optimizer": optimizer, "schedule": schedule}
    state: dict = {"step": 0, "notes": {}}
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu")
        for name, part in parts.items():
            part.load_state_dict(state[name])
        torch.set_rng_state(state["random"])
        log.info("Resuming at step %d of %d.", state["step"], len(steps))

    for step in track(range(state["step"] + 1, len(steps) + 1), "Training", len(steps) - state["step"]):
        network.train()
        loss(steps[step - 1]).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if ends_epoch := step % len(epochs[0]) == 0:
            yield state["notes"]
        if (ends_epoch or step % CHECKPOINT_STEPS == 0) and step < len(steps):
            state |= {name: part.state_dict() for name, part in parts.items()}
            with replacing(checkpoint) as draft:
                torch.save(state | {"step": step, "random": torch.get_rng_state()}, draft)

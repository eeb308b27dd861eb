"""A base model made ready for training: copied into one layout, and perhaps adapted to the user's posts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer, PreTrainedTokenizerBase

from rumorscope.errors import RumorscopeError, log
from rumorscope.models.base import PINNED, base_model
from rumorscope.models.deberta import LONGEST
from rumorscope.text import for_model
from rumorscope.training.descent import DEVICE, batches, descend

MASKED_SHARE = 0.15
LEARNING_RATE = 5e-5
BATCH = 32
TOKENS = 128


def prepared(name: str, folder: Path, posts: Sequence[str], seed: int) -> str:
    """What `base_model` opens: a pinned name, or else `folder`, so that a trained model needs nothing outside it."""
    if name in PINNED and not posts:
        return name
    if (folder / "tokenizer.json").exists():
        return str(folder)
    source = base_model(name).folder if name in PINNED else name
    torch.manual_seed(seed)
    try:
        tokenizer = AutoTokenizer.from_pretrained(source)
        model = (AutoModelForMaskedLM if posts else AutoModel).from_pretrained(source, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise RumorscopeError(f"The base {name} could not be loaded: {str(error).splitlines()[0]}") from error
    if len(tokenizer("")["input_ids"]) != 2 or getattr(model.config, "max_position_embeddings", 512) < LONGEST + 2:
        raise RumorscopeError(
            f"The base {name} will not do. Give an encoder like BERT, which puts one token before a text and one "
            f"after it, and reads at least {LONGEST + 2}."
        )
    if posts:
        _adapt(model.to(DEVICE), tokenizer, posts, folder / "checkpoint.pt", seed)
    encoder = model.base_model
    words = encoder.get_input_embeddings().weight
    encoder.config.word_vectors = next(key for key, value in encoder.named_parameters() if value is words)
    encoder.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def _adapt(model: Any, tokenizer: PreTrainedTokenizerBase, posts: Sequence[str], checkpoint: Path, seed: int) -> None:
    """One pass of masked-language training (Devlin et al. 2019). The word vectors stay, as in all training here."""
    texts = sorted({for_model(post) for post in posts} - {""})
    if not texts:
        raise RumorscopeError("The posts to adapt the base to have no words.")
    log.info("Adapting the base to %d posts.", len(texts))
    model.get_input_embeddings().requires_grad_(False)

    def loss(rows: np.ndarray) -> torch.Tensor:
        batch = tokenizer([texts[row] for row in rows], padding=True, truncation=True, max_length=TOKENS)
        ids, mask = (torch.tensor(batch[name]) for name in ("input_ids", "attention_mask"))
        draw = torch.rand(ids.shape).masked_fill(torch.isin(ids, torch.tensor(tokenizer.all_special_ids)), 1)
        hidden, kind = draw <= max(MASKED_SHARE, draw.min().item()), torch.rand(ids.shape)
        shown = torch.where(hidden & (kind < 0.9), torch.randint_like(ids, len(tokenizer)), ids)
        shown = shown.masked_fill(hidden & (kind < 0.8), tokenizer.mask_token_id)
        # Scoring a whole vocabulary costs more than the layers do, so only the hidden tokens get there.
        with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][hidden.to(DEVICE)]):
            logits = model(shown.to(DEVICE), attention_mask=mask.to(DEVICE)).logits
        return torch.nn.functional.cross_entropy(logits, ids[hidden].to(DEVICE))

    epoch = batches([len(text) for text in texts], BATCH, np.random.default_rng(seed))
    for _ in descend(model, [{"params": model.parameters(), "lr": LEARNING_RATE}], [epoch], loss, checkpoint):
        checkpoint.unlink(missing_ok=True)

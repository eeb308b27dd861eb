"""The pretrained base model: where its files come from, and how they are read."""

import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rumorscope.errors import RumorscopeError, log

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MDEBERTA = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
WORD_VECTORS = "embeddings.word_embeddings.weight"
NUMBERS = {"F32": "<f4", "F16": "<f2"}


class Pin(NamedTuple):
    revision: str
    megabytes: int
    variable: str
    """The environment variable that names a folder to use instead."""


PINNED = {
    MINILM: Pin("e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480, "RUMORSCOPE_BASE_MODEL"),
    MDEBERTA: Pin("b5113eb38ab63efdd7f280f8c144ea8b13f978ce", 575, "RUMORSCOPE_ACCURATE_BASE_MODEL"),
}


@dataclass(frozen=True)
class BaseModel:
    """An encoder in a Hugging Face folder."""

    folder: Path

    @cached_property
    def config(self) -> dict:
        return json.loads((self.folder / "config.json").read_bytes())

    @property
    def is_bert(self) -> bool:
        return self.config["model_type"] == "bert" and self.config.get("hidden_act", "gelu") == "gelu"

    @property
    def takes_adapter(self) -> bool:
        """The base of `accurate`. Any other DeBERTa comes without its inference head, and is trained whole."""
        return self.config["model_type"] == "deberta-v2" and "classifier.weight" in self.weights

    @property
    def words(self) -> np.ndarray:
        return self.weights[self.config.get("word_vectors", WORD_VECTORS)]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def frame(self) -> tuple[int, int]:
        """The tokens that open and close a text."""
        opening, closing = self.tokenizer.encode("").ids
        return opening, closing

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """Mapped, not loaded: the word vectors are 384 MB, and a run touches few of them."""
        content = np.asarray(np.memmap(self.folder / "model.safetensors", mode="r"))
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        return {
            name.removeprefix("deberta."): content[start:][slice(*entry["data_offsets"])]
            .view(NUMBERS[entry["dtype"]])
            .reshape(entry["shape"])
            for name, entry in json.loads(content[8:start].tobytes()).items()
            if entry.get("dtype") in NUMBERS
        }


def base_model(name: str = MINILM) -> BaseModel:
    """Open a folder, or one of the `PINNED` models of the Hugging Face Hub, which is downloaded once."""
    return _open(os.environ.get(PINNED[name].variable) or name if name in PINNED else name)


@cache
def _open(name: str) -> BaseModel:
    folder = _from_hub(name, PINNED[name]) if name in PINNED else Path(name)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise RumorscopeError(f"The base model's folder {folder} lacks {', '.join(missing)}.")
    return BaseModel(folder)


def _from_hub(name: str, pin: Pin) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. The hub's own look-up takes a quarter of a second to import.
    folder = Path(HF_HUB_CACHE, "--".join(["models", *name.split("/")]), "snapshots", pin.revision)
    if all((folder / file).is_file() for file in FILES):
        return folder
    from huggingface_hub import hf_hub_download

    log.warning("Downloading the base model %s (%d MB) from huggingface.co. This happens once.", name, pin.megabytes)
    try:
        paths = [hf_hub_download(name, file, revision=pin.revision) for file in FILES]
    except Exception as error:  # The hub passes on the errors of whichever HTTP client it uses.
        raise RumorscopeError(
            f"The base model is not on this machine and could not be downloaded ({type(error).__name__}). "
            f"Connect once and run this again. Or, on another machine, save {', '.join(FILES)} from "
            f"https://huggingface.co/{name}/tree/{pin.revision} into a folder, "
            f"and set {pin.variable} to that folder here."
        ) from error
    return Path(paths[0]).parent

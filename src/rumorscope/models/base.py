"""The pretrained base model: where its files come from, and how they are read."""

import json
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rumorscope.errors import RumorscopeError, log

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MINILM_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
MINILM_MEGABYTES = 480
FOLDER_VARIABLE = "RUMORSCOPE_BASE_MODEL"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
WORD_VECTORS = "embeddings.word_embeddings.weight"


@dataclass(frozen=True)
class BaseModel:
    """A BERT-style encoder in a Hugging Face folder."""

    folder: Path

    @cached_property
    def config(self) -> dict:
        return json.loads((self.folder / "config.json").read_bytes())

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
            name.removeprefix("bert."): content[start:][slice(*entry["data_offsets"])]
            .view("<f4")
            .reshape(entry["shape"])
            for name, entry in json.loads(content[8:start].tobytes()).items()
            if entry.get("dtype") == "F32"
        }


def base_model(name: str = MINILM, revision: str | None = MINILM_REVISION) -> BaseModel:
    """Open a folder, or a model of the Hugging Face Hub, which is downloaded once."""
    if name == MINILM:
        name = os.environ.get(FOLDER_VARIABLE) or name
    return _open(name, revision)


@cache
def _open(name: str, revision: str | None) -> BaseModel:
    folder = Path(name) if Path(name).is_dir() or Path(name).is_absolute() else _from_hub(name, revision)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise RumorscopeError(f"The base model's folder {folder} lacks {', '.join(missing)}.")
    return BaseModel(folder)


def _from_hub(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    size = f" ({MINILM_MEGABYTES} MB)" if name == MINILM else ""
    log.warning("Downloading the base model %s%s from huggingface.co. This happens once.", name, size)
    try:
        paths = [hf_hub_download(name, file, revision=revision) for file in FILES]
    except Exception as error:  # The hub passes on the errors of whichever HTTP client it uses.
        raise RumorscopeError(
            f"The base model is not on this machine and could not be downloaded ({type(error).__name__}). "
            f"Connect once and run this again. Or, on another machine, save {', '.join(FILES)} from "
            f"https://huggingface.co/{name}/tree/{revision or 'main'} into a folder, "
            f"and set {FOLDER_VARIABLE} to that folder here."
        ) from error
    return Path(paths[0]).parent

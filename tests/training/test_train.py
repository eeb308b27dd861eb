"""Training on a tiny random encoder. Skipped without the `train` extra."""

import itertools

import numpy as np
import polars as pl
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import rumorscope
from rumorscope.models import weights
from rumorscope.models.base import base_model
from rumorscope.models.encoder import Encoder
from rumorscope.training.splits import held_out

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

THINGS = [f"thing{n}" for n in range(20)]
WORDS = {
    "yes": ("support", None),
    "no": ("deny", "denial"),
    "police": ("deny", "refutation"),
    "really": ("query", None),
}
PAIRS = pl.DataFrame(
    [(thing, f"{word} {other}", *WORDS[word]) for thing, other, word in itertools.product(THINGS, THINGS[:5], WORDS)],
    ["claim", "text", "stance", "method"],
    orient="row",
)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder, vocabulary = tmp_path_factory.mktemp("base"), ["[CLS]", "[SEP]", "[UNK]", *THINGS, *WORDS]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(vocabulary)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return str(folder)


def train(base, folder):
    return rumorscope.train(PAIRS, output=folder, base=base, epochs=8, learning_rate=5e-3)


def test_a_trained_model_is_used_without_pytorch_and_can_be_trained_on(base, tmp_path):
    result = rumorscope.stance(PAIRS, model=train(base, tmp_path / "first"))
    assert (result["stance"] == PAIRS["stance"]).all()
    second = rumorscope.train(PAIRS, output=tmp_path / "second", start=tmp_path / "first", epochs=2, learning_rate=5e-3)
    assert rumorscope.stance(PAIRS, model=second).select("stance", "method").equals(PAIRS.select("stance", "method"))
    assert sorted(path.name for path in second.iterdir()) == ["model.json", "weights.safetensors"]


def test_an_interrupted_run_resumes_to_the_same_weights(base, tmp_path, monkeypatch, caplog):
    from rumorscope.training import loop

    whole, calls, loss = train(base, tmp_path / "whole"), itertools.count(), loop._loss

    def dying(*arguments):
        if next(calls) == 15:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(loop, "_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        train(base, tmp_path / "resumed")
    with caplog.at_level("INFO", "rumorscope"):
        resumed = weights.load(train(base, tmp_path / "resumed"))[1]
    assert "Resuming" in caplog.text
    assert all(np.array_equal(value, resumed[name]) for name, value in weights.load(whole)[1].items())


def test_the_quantized_graph_agrees_with_transformers():
    texts, base = ["The Oster bridge collapsed last night.", "听说大桥封了"], base_model()
    reference = transformers.AutoModel.from_pretrained(base.folder)
    for text, ours in zip(texts, Encoder().encode(texts), strict=True):
        theirs = (
            reference(torch.tensor([base.tokenizer.encode(text).ids])).last_hidden_state[0].mean(0).detach().numpy()
        )
        assert ours @ theirs / np.linalg.norm(theirs) > 0.995


def test_rewordings_of_a_claim_stay_on_one_side():
    claims = [*THINGS, "the Oster bridge collapsed", "Oster bridge has collapsed"]
    sides = [held_out(claims, 0.5, seed) for seed in range(8)]
    assert all(side[-1] == side[-2] for side in sides)
    assert {side[-1] for side in sides} == {True, False}

"""Training on a tiny random encoder. Skipped without the `train` extra."""

import itertools
import shutil

import numpy as np
import polars as pl
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import rumorscope
from rumorscope.models import weights
from rumorscope.models.base import base_model
from rumorscope.models.encoder import Encoder
from rumorscope.models.network import Network
from rumorscope.models.pairs import Tokens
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


SPECIAL = {
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "unk_token": "[UNK]",
    "pad_token": "[PAD]",
    "mask_token": "[MASK]",
}
VOCABULARY = [*SPECIAL.values(), *THINGS, *WORDS]
SIZES = {"vocab_size": len(VOCABULARY), "hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}


def saved(model, config, folder):
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(VOCABULARY)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL).save_pretrained(folder)
    torch.manual_seed(0)
    model.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    config = transformers.BertConfig(num_hidden_layers=1, **SIZES)
    return saved(transformers.AutoModel, config, tmp_path_factory.mktemp("base"))


def train(base, folder, pairs=PAIRS, **options):
    return rumorscope.train(pairs, output=folder, base=base, **{"epochs": 8, "learning_rate": 5e-3} | options)


def test_a_trained_model_is_used_without_pytorch_and_can_be_trained_on(base, tmp_path):
    result = rumorscope.stance(PAIRS, model=train(base, tmp_path / "first"))
    assert (result["stance"] == PAIRS["stance"]).all()
    second = rumorscope.train(PAIRS, output=tmp_path / "second", start=tmp_path / "first", epochs=2, learning_rate=5e-3)
    assert rumorscope.stance(PAIRS, model=second).select("stance", "method").equals(PAIRS.select("stance", "method"))
    assert sorted(path.name for path in second.iterdir()) == ["base", "model.json", "weights.safetensors"]


def test_a_pruned_model_trains_on_with_the_heads_and_neurons_that_it_has(base, tmp_path):
    card, whole = weights.load(train(base, tmp_path / "whole", epochs=1))
    narrow = weights.dequantize(whole)
    for name, value in narrow.items():
        if ".self." in name or ".intermediate." in name:
            narrow[name] = value[:16]
        elif name.endswith("output.dense.weight"):
            narrow[name] = value[:, :16].copy()
    weights.save(tmp_path / "whole", card, weights.quantize(narrow))
    trained = rumorscope.train(PAIRS, output=tmp_path / "on", start=tmp_path / "whole", epochs=8, learning_rate=5e-3)
    assert weights.load(trained)[1]["encoder.layer.0.attention.self.key.weight"].shape == (16, 32)
    assert rumorscope.stance(PAIRS, model=trained)["stance"].equals(PAIRS["stance"])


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


def test_another_kind_of_encoder_makes_a_folder_that_can_be_moved(tmp_path):
    config = transformers.RobertaConfig(num_hidden_layers=1, pad_token_id=3, **SIZES)
    base = saved(transformers.AutoModel, config, tmp_path / "base")
    moved = train(base, tmp_path / "model").rename(tmp_path / "moved")
    shutil.rmtree(base)
    assert rumorscope.stance(PAIRS, model=moved)["stance"].equals(PAIRS["stance"])


def test_a_grid_keeps_its_best_trial_and_compares_them_all(base, tmp_path):
    folder = train(base, tmp_path, learning_rate=[1e-7, 5e-3])
    grid = pl.read_csv(folder / "grid.csv")
    assert grid["learning_rate"].to_list() == [5e-3, 1e-7]
    assert weights.load(folder)[0].macro_f1 == grid["macro_f1"][0] > grid["macro_f1"][1]


def test_a_student_learns_unlabelled_rows_from_its_teacher(base, tmp_path):
    teacher, is_dev = train(base, tmp_path / "teacher"), pl.col("claim") == THINGS[0]
    pairs = PAIRS.select(
        "claim", "text", stance=pl.when(is_dev).then("stance"), split=pl.when(is_dev).then(pl.lit("dev"))
    )
    with pytest.raises(rumorscope.RumorscopeError, match="no stance"):
        train(base, tmp_path / "student", pairs)
    student = train(base, tmp_path / "student", pairs, teacher=teacher)
    assert rumorscope.stance(PAIRS, model=student)["stance"].equals(PAIRS["stance"])


def test_adapting_to_posts_teaches_the_base_their_language(base, tmp_path, monkeypatch):
    from rumorscope.training import bases

    monkeypatch.setattr(bases, "LEARNING_RATE", 1e-2)
    posts = pl.DataFrame({"text": [f"{one} {other} police really" for one in THINGS for other in THINGS]})
    folder = train(base, tmp_path, adapt_to=posts)
    name = "encoder.layer.0.output.dense.weight"
    assert not np.allclose(base_model(str(folder / "base")).weights[name], base_model(base).weights[name], atol=1e-3)
    assert rumorscope.stance(PAIRS, model=folder)["stance"].equals(PAIRS["stance"])


def test_a_users_own_files_are_not_replaced(base, tmp_path):
    (tmp_path / "base").mkdir()
    with pytest.raises(rumorscope.RumorscopeError, match="another folder"):
        train(base, tmp_path)


def test_an_adapter_agrees_with_transformers_in_training_and_in_use(tmp_path):
    from rumorscope.training.network import StanceNetwork

    config = transformers.DebertaV2Config(
        **SIZES,
        num_hidden_layers=2,
        pooler_hidden_size=32,
        initializer_range=0.15,
        relative_attention=True,
        position_buckets=8,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
        id2label={0: "entailment", 1: "contradiction", 2: "neutral"},
    )
    base = base_model(saved(transformers.AutoModelForSequenceClassification, config, tmp_path))
    reference = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path)
    random, network = np.random.default_rng(0), StanceNetwork(base, {}, 0).requires_grad_(False)
    inputs = [Tokens(random.integers(len(VOCABULARY), size=n), random.integers(12, size=n)) for n in (3, 11, 40)]
    theirs = np.array([reference(torch.tensor(tokens.ids)[None]).logits[0].tolist() for tokens in inputs])
    assert network(inputs)[:, :3].numpy() == pytest.approx(theirs, abs=0.05)

    for parameter in [*network.layers.trained.values(), network.meanings]:
        parameter.normal_(0, 0.12)
    stored, trained = network.weights(), network(inputs).numpy()
    assert np.abs(trained[:, :3] - theirs).max() > 0.3
    in_use = Network(base, stored).pool(inputs) @ stored["head.weight"].T + stored["head.bias"]
    assert in_use == pytest.approx(trained, abs=0.05)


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

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from rumorscope import RumorscopeError
from rumorscope.models.baselines import stance_reader
from rumorscope.models.baselines.two_stage import bertscore, decide
from rumorscope.schema import STANCES

CLAIM = "The Oster bridge collapsed last night."
WORDS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "bridge", "fell", "stands", "the"]


def tiny_model(folder, labels):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        id2label=dict(enumerate(labels)),
        initializer_range=0.5,
        max_position_embeddings=32,
        **sizes,
    )
    transformers.BertForSequenceClassification(config).half().save_pretrained(folder)
    return f"nli:{folder}"


def test_zero_shot_agrees_with_the_pipeline_of_transformers_whatever_the_order_of_labels(tmp_path):
    reader = stance_reader(tiny_model(tmp_path, ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"]))
    pairs = [("bridge fell", "the bridge stands the the", "post"), ("bridge fell", "fell", "reply_to_rumor")]
    reading = reader.read(pairs)
    peer = pytest.importorskip("transformers").pipeline("text-classification", str(tmp_path), dtype="float32")
    for (claim, text, _), stances, neutral in zip(pairs, reading.stances, ("unrelated", "comment"), strict=True):
        scores = {row["label"]: row["score"] for row in peer({"text": text, "text_pair": claim}, top_k=None)}
        expected = {"support": scores["ENTAILMENT"], "deny": scores["CONTRADICTION"], neutral: scores["NEUTRAL"]}
        assert stances == pytest.approx([expected.get(stance, 0) for stance in STANCES], abs=1e-5)
    assert not reading.methods.any()
    assert reader.read([]).stances.shape == (0, 5)


def test_zero_shot_says_what_it_cuts(tmp_path, caplog):
    reader = stance_reader(tiny_model(tmp_path, ["entailment", "neutral", "contradiction"]))
    assert reader.read([("bridge fell", "the " * 100, "post")]).stances.sum() == pytest.approx(1)
    assert "only 32 word pieces: 1" in caplog.text
    assert reader.cut_claims(["bridge fell", "the " * 100]) == 1


def test_a_model_that_cannot_tell_denial_from_silence_is_refused(tmp_path):
    with pytest.raises(RumorscopeError, match="entailment, not_entailment, but"):
        stance_reader(tiny_model(tmp_path / "two", ["entailment", "not_entailment"]))
    with pytest.raises(RumorscopeError, match="could not be loaded"):
        stance_reader(f"nli:{tmp_path}")


def test_bertscore_is_the_harmonic_mean_of_the_best_cosines():
    assert bertscore(np.eye(3)[:1], np.eye(3)[:2]) == pytest.approx(2 * 1 * 0.5 / 1.5)


def test_past_the_gate_the_rule_must_take_a_side():
    signs = np.array([[0.39, 5], [0.4, 5], [0.9, -5]])
    assert decide(signs, gate=0.4, weights=[1], bias=0).argmax(axis=1).tolist() == [2, 0, 1]


def test_two_stage_with_its_shipped_head_and_gate(caplog):
    texts = [CLAIM, "My ferns need repotting.", "", "ferns " * 200]
    pairs = [*((CLAIM, text, "post") for text in texts), (CLAIM, texts[1], "reply_to_rumor")]
    reader = stance_reader("two-stage")
    reading = reader.read(pairs)
    assert [STANCES[n] for n in reading.stances.argmax(axis=1)] == ["support", *["unrelated"] * 3, "comment"]
    assert (reader.read(pairs[:1]).stances == reading.stances[:1]).all()
    assert "first 126 word pieces: 1" in caplog.text
    assert reader.cut_claims(texts) == 1

"""Learning from people's labels: a layer for each context, kept only where it reads unseen labels better."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.models.stance import StanceModel
from rumorscope.schema import CONTEXTS, REPLY_STANCES
from rumorscope.workspace.database import Connection, packed, remember, setting, shelve, shelved
from rumorscope.workspace.layer import AdaptedModel, Layer

MIN_LABELS = 20
SURE_OF_GAIN = 2 / 3
# A model that agrees with fewer labels than a guess would has been shown only its errors.
LEAST_AGREEMENT = 0.25
DRAWS = 1000
TABLE = {
    "context": pl.String,
    **dict.fromkeys(("labels", "random_labels"), pl.Int64),
    **dict.fromkeys(("macro_f1_before", "macro_f1_after", "gain_low", "gain_high"), pl.Float64),
    **dict.fromkeys(("accuracy_before", "accuracy_after"), pl.Float64),
    "kept": pl.Boolean,
    "note": pl.String,
}
_KINDS = len(REPLY_STANCES)


@dataclass(frozen=True)
class Adaptation:
    table: pl.DataFrame
    """A row per context, with the cross-validated figures."""
    layers: dict[str, Layer]


def adaptation(examples: pl.DataFrame, model: StanceModel) -> Adaptation:
    """`examples` have claim, text, context, stance, and whether the text was drawn at `random`."""
    rows, layers = [], {}
    for context in CONTEXTS:
        part = examples.filter(context=context).sort("claim", "text", "stance")
        row = {"context": context, "labels": len(part), "random_labels": part["random"].sum(), "kept": False}
        if len(part) < MIN_LABELS:
            rows.append(row | {"note": f"Too few labels: it takes {MIN_LABELS}."})
            continue
        texts, before = part["text"].to_list(), model.read(part.select("claim", "text", "context").rows()).related
        truth = part["stance"].cast(pl.Enum(REPLY_STANCES)).to_physical().to_numpy()
        layer = Layer.fit(texts, before, truth)
        stances = np.column_stack([truth, before.argmax(axis=1), layer.read(texts, before).argmax(axis=1)])
        rows.append(row | _judged(stances, part["random"].to_numpy()))
        if rows[-1]["kept"]:
            layers[context] = layer
    return Adaptation(pl.DataFrame(rows, TABLE), layers)


def keep(db: Connection, layers: dict[str, Layer], model: StanceModel | None) -> None:
    shelve(db, "layers", {context: packed(layer.table) for context, layer in layers.items()})
    remember(db, adapted=model.name if model and layers else None)


def adapted(db: Connection, model: StanceModel) -> tuple[StanceModel, list[str]]:
    """The model with what `adapt` learnt for it, and a note on that."""
    if (name := setting(db, "adapted")) is None:
        return model, []
    if name != model.name:
        return model, ["What `adapt` learnt was for another model, and is not used. Run `rumorscope adapt` again."]
    layers = {context: Layer.from_table(table) for context, table in shelved(db, "layers").items()}
    note = f"The model's stances are adapted to people's labels, in these contexts: {', '.join(sorted(layers))}."
    if set(layers) - {"post"}:
        note += " Its error is known only from the replies checked at random, so without those the intervals are wide."
    return AdaptedModel(model, layers), [note]


def macro_f1(confusion: np.ndarray) -> np.ndarray:
    """Over the stances that people gave, from counts by theirs (rows) and the model's."""
    given, guessed = confusion.sum(axis=-1), confusion.sum(axis=-2)
    scores = 2 * confusion.diagonal(axis1=-2, axis2=-1) / (given + guessed).clip(1)
    return scores.sum(axis=-1) / (given > 0).sum(axis=-1)


def _judged(stances: np.ndarray, is_random: np.ndarray) -> dict:
    """`stances` has a row per label: the person's, and the model's before and after."""
    counts = _crossed(stances)
    draws = np.random.default_rng(0).multinomial(len(stances), counts.ravel() / len(stances), DRAWS)
    gains, right = _gain(draws.reshape(DRAWS, *counts.shape)), stances[:, 1:] == stances[:, :1]
    objections = {
        "The labels look like corrections of the model's errors alone, which would teach it to contradict itself. "
        "Label from the review queue instead.": right[~is_random, 0].sum() < LEAST_AGREEMENT * (~is_random).sum()
        and is_random.sum() < len(stances) / 2,
        "It is not clearly better.": _gain(counts) <= 0 or (gains > 0).mean() < SURE_OF_GAIN,
        "It is worse on the random sample.": is_random.sum() >= MIN_LABELS and _gain(_crossed(stances[is_random])) < 0,
    }
    objection = next((sentence for sentence, holds in objections.items() if holds), None)
    figures = {
        ("macro_f1_before", "macro_f1_after"): (macro_f1(counts.sum(axis=2)), macro_f1(counts.sum(axis=1))),
        ("gain_low", "gain_high"): np.quantile(gains, [0.025, 0.975]),
        ("accuracy_before", "accuracy_after"): right.mean(axis=0),
    }
    row = {
        name: round(float(value), 3) for names, pair in figures.items() for name, value in zip(names, pair, strict=True)
    }
    return row | {"kept": objection is None, "note": objection}


def _crossed(stances: np.ndarray) -> np.ndarray:
    counts = np.zeros((_KINDS,) * 3, int)
    np.add.at(counts, tuple(stances.T), 1)
    return counts


def _gain(counts: np.ndarray) -> np.ndarray:
    return macro_f1(counts.sum(axis=-2)) - macro_f1(counts.sum(axis=-1))

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from typer.testing import CliRunner

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.cli.commands import app
from rumorscope.evaluation.classes import classes_of
from rumorscope.evaluation.stance import evaluate_stance
from rumorscope.models.stance import Reading
from rumorscope.schema import DETAILED_METHODS, STANCES
from rumorscope.sources.pairs import read_labelled_pairs

BRIDGE, GARLIC = "The Oster bridge collapsed last night.", "Drinking garlic water cures flu."
PAIRS = pl.DataFrame(
    [
        (BRIDGE, BRIDGE, "agree"),
        (BRIDGE, "Fake news. The Oster bridge did not collapse.", "disagree"),
        (BRIDGE, "=1+1 \x1b[2J My ferns need repotting.", "agree"),
        (BRIDGE, "Choir practice is at six.", "No Stance"),
    ],
    ["claim", "text", "stance"],
    orient="row",
)


def scored(labels, probabilities, claims=None, method=None, methods=None, **options):
    table = pl.DataFrame({"stance": labels}).with_columns(
        claim=pl.Series(claims or [f"claim {n}" for n in range(len(labels))]),
        text=pl.lit("text"),
        method=pl.Series(method or [None] * len(labels), dtype=pl.String),
    )
    methods = np.zeros((len(labels), len(DETAILED_METHODS))) if methods is None else methods
    pairs = read_labelled_pairs(table).with_row_index("row", 1)
    return evaluate_stance(pairs, Reading(np.array(probabilities), methods), **options)


def sure(stances, among=STANCES):
    return np.eye(len(among))[[among.index(stance) for stance in stances]]


def measure(result, name, of=None):
    return result.measures.filter(pl.col("measure") == name, pl.col("of").eq_missing(of)).row(0, named=True)


def test_the_measures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.4] * 5, 300)
    truth, predicted = random.integers(5, size=300), probabilities.argmax(axis=1)
    truth[:150] = predicted[:150]
    result = scored([STANCES[n] for n in truth], probabilities)
    assert measure(result, "macro-F1")["value"] == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    expected = metrics.precision_recall_fscore_support(truth, predicted)
    for name, values in zip(("precision", "recall", "F1"), expected[:3], strict=True):
        assert [measure(result, name, stance)["value"] for stance in STANCES] == pytest.approx(values)
    assert measure(result, "Brier")["value"] == pytest.approx(metrics.brier_score_loss(truth, probabilities))
    assert (result.confusion.drop("label").to_numpy() == metrics.confusion_matrix(truth, predicted)).all()
    assert sorted(result.errors["row"]) == list(np.flatnonzero(truth != predicted) + 1)


def test_calibration_compares_confidence_with_accuracy_bin_by_bin():
    result = scored(["S", "S", "S", "D", "S", "S"], [[0.95, 0.05, 0, 0, 0]] * 4 + [[0.55, 0.45, 0, 0, 0]] * 2)
    assert result.calibration.select("from", "accuracy", "n").rows() == [(0.5, 1, 2), (0.9, 0.75, 4)]
    assert measure(result, "ECE")["value"] == pytest.approx((4 * 0.2 + 2 * 0.45) / 6)


def test_errors_that_cluster_in_claims_widen_the_interval():
    labels, probabilities = ["support"] * 400, sure(["support"] * 200 + ["deny"] * 200)
    clustered, spread = (
        measure(scored(labels, probabilities, claims), "recall", "support")
        for claims in ([f"c{n // 20}" for n in range(400)], None)
    )
    assert spread["high"] - spread["low"] == pytest.approx(2 * 1.96 * (0.25 / 400) ** 0.5, rel=0.15)
    assert clustered["high"] - clustered["low"] == pytest.approx(2 * 1.96 * (0.25 / 20) ** 0.5, rel=0.15)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("support deny unrelated", "support deny query|comment|unrelated"),
        ("support deny comment|unrelated", "support deny query|comment|unrelated"),
        ("support deny query comment", "support deny query comment|unrelated"),
        ("support deny query|comment unrelated", "support deny query|comment unrelated"),
        ("support deny query comment unrelated comment|unrelated", "support deny query comment unrelated"),
        ("deny", "support deny query comment unrelated"),
    ],
)
def test_only_stances_that_the_labels_do_not_tell_apart_are_merged(labels, classes):
    assert classes_of(labels.split()) == classes.split()


def test_three_way_labels_accept_any_way_of_taking_no_stance_unless_strict():
    labels, found = ["agree", "disagree", "unrelated", "unrelated"], sure(["support", "deny", "query", "comment"])
    assert measure(scored(labels, found), "macro-F1")["value"] == 1
    assert measure(scored(labels, found, strict=True), "macro-F1")["value"] == pytest.approx(2 / 3)


def test_a_coarse_label_among_exact_ones_allows_its_stances_and_stays_out_of_calibration():
    result = scored([*STANCES, *["comment|unrelated"] * 3], sure([*STANCES, "comment", "unrelated", "query"]))
    assert result.errors["row"].to_list() == [8]
    assert measure(result, "ECE")["n"] == 5


def test_a_debunk_that_is_missed_has_the_wrong_method():
    labelled = ["denial", "refutation+person", "person", "person", None]
    found = sure(["denial", "person+organization", "denial", "person", "denial"], DETAILED_METHODS)
    stances = sure(["deny", "deny", "deny", "support", "deny"])
    result = scored(["deny"] * 5, stances, method=labelled, methods=found)
    assert result.measures.filter(measure="method accuracy").select("value", "n").rows() == [(0.5, 4), (2 / 3, 3)]
    assert sorted(result.errors["row"]) == [3, 4]
    assert "method accuracy" not in scored(["deny"] * 5, stances, method=labelled).measures["measure"]


def test_a_claim_that_was_trained_on_in_other_words_is_refused(caplog):
    train = pl.DataFrame({"claim": ["Oster bridge has collapsed last night!", GARLIC], "text": "x", "stance": "deny"})
    with pytest.raises(RumorscopeError, match=r"1 of the 1 claims.*has collapsed.*--allow-overlap"):
        rumorscope.evaluate(PAIRS, train=train)
    assert len(rumorscope.evaluate(PAIRS, train=train[1:]).cases) == 4
    assert "flatter" not in caplog.text
    assert len(rumorscope.evaluate(PAIRS, train=train, allow_overlap=True).cases) == 4
    assert "flatter" in caplog.text


def test_a_table_with_its_own_split_is_measured_on_the_held_out_rows():
    table = PAIRS.with_columns(split=pl.Series(["train", None, "dev", "dev"]))
    with pytest.raises(RumorscopeError, match="trained on"):
        rumorscope.evaluate(table)
    table = table.with_columns(claim=pl.Series([GARLIC, GARLIC, BRIDGE, BRIDGE]))
    assert rumorscope.evaluate(table, train=table).cases["row"].to_list() == [3, 4]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PAIRS, {"gold": PAIRS, "model": "fast"}, "one or the other"),
        (pl.DataFrame({"post_id": ["a"], "claim_id": ["b"], "rank": [1]}), {}, "give --gold"),
        (PAIRS.clear(), {}, "no rows"),
        (PAIRS.with_columns(stance=pl.lit("maybe")), {}, 'stance "maybe" is not a stance'),
    ],
)
def test_bad_input_is_explained(table, options, message):
    with pytest.raises(RumorscopeError, match=message):
        rumorscope.evaluate(table, **options)


def test_the_command_prints_a_summary_or_saves_every_table(tmp_path):
    PAIRS.write_csv(path := tmp_path / "pairs.csv")
    printed = CliRunner().invoke(app, ["evaluate", str(path)]).stdout
    assert all(part in printed for part in ("macro-F1", "Calibration", "Wrong cases: 1", "ferns"))
    assert "\x1b" not in printed
    assert CliRunner().invoke(app, ["evaluate", str(path), "-o", str(tmp_path / "out.csv")]).exit_code == 0
    names = {file.name for file in tmp_path.glob("out*")}
    assert names == {f"out{part}.csv" for part in ("", ".confusion", ".calibration", ".errors", ".cases")}
    assert pl.read_csv(tmp_path / "out.errors.csv")["text"][0].startswith("'=1+1")


def test_the_command_still_prints_the_measures_of_matches_as_csv(tmp_path):
    (path := tmp_path / "matches.csv").write_text("post_id,claim_id,rank\na,b,1\n")
    printed = CliRunner().invoke(app, ["evaluate", str(path), "--gold", str(path)]).stdout
    assert printed.startswith("measure,value,low,high,n\nH@1,1.0")

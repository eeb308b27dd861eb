"""What a second `analyze` into a folder means."""

import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.api.analysis import DEMO
from rumorscope.models.network import Network
from rumorscope.workspace import claims
from rumorscope.workspace.database import FILE, FORMAT, Workspace

BRIDGE, TAX = "The Oster bridge collapsed last night.", "Velden is introducing a tax on bicycles."
RUMOUR = "BREAKING: the Oster bridge collapsed last night!"
DEBUNK = "Reports that the Oster bridge collapsed last night are false, police say."


def stances(result):
    return dict(result.stances.select("post_id", "stance").rows())


def label(post, stance, claim=None):
    return pl.DataFrame({"post_id": [post], "stance": stance, "claim_id": claim})


def test_runs_add_up_to_one_run_on_everything_and_compute_nothing_twice(demo, demo_folder, tmp_path, computed):
    folder = shutil.copytree(demo_folder, tmp_path / "results")
    posts, catalogue = (pl.read_csv(DEMO / f"{name}.csv", infer_schema=False) for name in ("posts", "claims"))
    given = {"authorities": DEMO / "authorities.csv", "output": folder}
    rumorscope.analyze(posts[:300], claims=catalogue[:3], fresh=True, **given)
    computed.clear()
    result = rumorscope.analyze(posts[250:], claims=catalogue[3:], output=folder)
    assert not computed
    for name in result.tables:
        assert_frame_equal(result.tables[name], demo.tables[name], check_row_order=name != "posts", check_exact=True)
    said = " ".join(result.changes)
    assert all(words in said for words in ("New posts: 500", "New claims: 1", "Growing: ", "New from an authority"))
    assert "Since the last run" in (folder / "report.html").read_text("utf-8")


def test_only_new_posts_are_read_and_a_new_narrative_is_named(tmp_path, posts, computed):
    first = rumorscope.analyze(posts(("1", None, RUMOUR), ("2", "1", "oh no")), claim=BRIDGE, output=tmp_path)
    computed.clear()
    result = rumorscope.analyze(posts(("3", "2", "Is that really true?")), output=tmp_path)
    assert (first.changes, computed, set(stances(result))) == ((), [1], {"1", "2", "3"})
    story = [(f"s{n}", None, f"A wolf escaped from the Velden zoo this morning{'!' * n}") for n in range(1, 7)]
    assert "wolf" in next(line for line in rumorscope.analyze(posts(*story), output=tmp_path).changes if "narr" in line)


def test_what_was_skipped_in_a_catalogue_stays_in_the_report_until_the_file_is_mended(tmp_path, posts):
    catalogue, folder = tmp_path / "claims.csv", tmp_path / "results"
    catalogue.write_text(f"id,claim\n1,{BRIDGE}\n2,\n")
    rumorscope.analyze(posts(("1", None, RUMOUR)), claims=catalogue, output=folder)
    rumorscope.analyze(posts(("2", "1", "oh no")), claim=TAX, output=folder)
    assert "In the claims: 1 row has no claim and was skipped" in (folder / "report.html").read_text("utf-8")
    catalogue.write_text(f"id,claim\n1,{BRIDGE}\n")
    assert not any("In the claims" in note for note in rumorscope.analyze(claims=catalogue, output=folder).notes)


def test_an_interrupted_run_resumes(tmp_path, posts, computed, monkeypatch):
    table, pool = posts(("1", None, RUMOUR), ("2", "1", "oh no"), ("3", "2", "indeed")), Network.pool
    whole = rumorscope.analyze(table, claim=BRIDGE, output=tmp_path / "whole")
    calls, total = len(computed), sum(computed)
    computed.clear()

    def interrupted(self, inputs):
        if len(computed) == calls - 1:
            raise KeyboardInterrupt
        return pool(self, inputs)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Network, "pool", interrupted)
        rumorscope.analyze(table, claim=BRIDGE, output=tmp_path / "broken")
    assert rumorscope.analyze(output=tmp_path / "broken").stances.equals(whole.stances)
    assert sum(computed) == total


def test_labels_outlive_a_change_of_model_and_a_fresh_start(tmp_path, posts):
    from rumorscope.models import weights

    card, numbers = weights.load(weights.locate("fast"))
    card.calibration["post"]["scale"] *= 0.9
    weights.save(tmp_path / "model", card, numbers)
    table, out = posts(("1", None, RUMOUR), ("2", "1", "oh no")), tmp_path / "out"
    rumorscope.analyze(table, claim=BRIDGE, labels=label("2", "query"), paper=True, output=out)
    other = rumorscope.analyze(model=tmp_path / "model", output=out)
    assert stances(other)["2"] == "query"
    assert [line[:9] for line in other.changes] == ["No new po", "The model"]
    afresh = rumorscope.analyze(posts(("2", None, "The ducks are back")), claim=BRIDGE, fresh=True, output=out)
    assert (len(afresh.posts), stances(afresh)) == (1, {})
    assert any("id now belongs to another text" in note for note in afresh.notes)
    assert stances(rumorscope.analyze(table, claim=BRIDGE, fresh=True, output=out))["2"] == "query"


def test_a_label_follows_its_post_when_tomorrows_export_reuses_its_id(tmp_path, posts):
    posts(("1", None, RUMOUR), ("2", "1", "oh no")).write_csv(export := tmp_path / "export.csv")
    rumorscope.analyze(export, claim=BRIDGE, labels=label("2", "query"), output=tmp_path / "out")
    posts(("1", None, DEBUNK), ("2", "1", "thanks")).write_csv(export)
    read = rumorscope.analyze(export, output=tmp_path / "out").stances
    assert read.filter(labelled_by="person").select("text", "stance").rows() == [("oh no", "query")]
    assert dict(read.filter(role="reply").select("text", "context").rows())["thanks"] == "reply_to_debunk"


def test_a_catalogue_given_again_replaces_itself_and_labels_wait_for_their_claim(tmp_path, posts):
    path, out = tmp_path / "claims.csv", tmp_path / "out"
    both = pl.DataFrame({"id": ["b", "t"], "claim": [BRIDGE, TAX]})
    both.write_csv(path)
    rumorscope.analyze(posts(("1", None, RUMOUR)), claims=path, labels=label("1", "query", "b"), output=out)
    both[1:].write_csv(path)
    result = rumorscope.analyze(claims=path, output=out)
    assert result.claims["id"].to_list() == ["t"]
    assert any("no longer among the claims" in note for note in result.notes)
    both.with_columns(id=pl.col("id").reverse()).write_csv(path)
    with pytest.raises(RumorscopeError, match="give it another id"):
        rumorscope.analyze(claims=path, output=out)
    assert stances(rumorscope.analyze(claims=both, output=out)) == {"1": "query"}


def test_an_edit_in_the_app_holds_until_the_catalogue_changes_that_field():
    def catalogue(verdict, wording=BRIDGE):
        return rumorscope.read(claims=pl.DataFrame({"id": ["b"], "claim": wording, "verdict": verdict}))

    with Workspace(None) as workspace, workspace.changing() as db:
        claims.add(db, catalogue("unverified"), "file")
        claims.edit(db, "b", claim="The Oster bridge fell.", verdict="mixed")
        assert claims.add(db, catalogue("unverified"), "file") == []
        assert claims.catalogue(db).select("claim", "verdict").row(0) == ("The Oster bridge fell.", "mixed")
        assert "replaces the app's “mixed”" in claims.add(db, catalogue("false"), "file")[0]
        assert claims.catalogue(db).select("claim", "verdict").row(0) == ("The Oster bridge fell.", "false")


def test_bad_input_changes_nothing(tmp_path, posts):
    rumorscope.analyze(posts(("1", None, RUMOUR)), claim=BRIDGE, output=tmp_path)
    with pytest.raises(RumorscopeError, match="not among the claims"):
        rumorscope.analyze(posts(("2", None, TAX)), claim=TAX, labels=label("1", "deny", "x"), output=tmp_path)
    with pytest.raises(RumorscopeError, match="No posts were given"):
        rumorscope.analyze(fresh=True, output=tmp_path)
    with pytest.raises(RumorscopeError, match="holds your own posts"):
        rumorscope.demo(tmp_path)
    result = rumorscope.analyze(output=tmp_path)
    assert (len(result.posts), len(result.claims)) == (1, 1)


def test_results_beside_the_exports_are_not_taken_for_posts(tmp_path, posts):
    posts(("1", None, RUMOUR), ("2", "1", "oh no")).write_csv(tmp_path / "export.csv")
    first, second = (rumorscope.analyze(tmp_path, claim=BRIDGE, output=tmp_path) for _ in range(2))
    assert first.posts.equals(second.posts)


@pytest.mark.parametrize(
    ("statement", "message"),
    [(f"PRAGMA user_version = {FORMAT + 1}", "newer rumorscope"), ("PRAGMA application_id = 7", "not a rumorscope")],
)
def test_a_newer_or_foreign_file_is_refused_and_left_untouched(tmp_path, posts, statement, message):
    Workspace(tmp_path, create=True).close()
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        db.execute(statement)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(RumorscopeError, match=message):
        rumorscope.analyze(posts(("1", None, RUMOUR)), claim=BRIDGE, output=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_two_runs_do_not_share_a_folder(tmp_path):
    with Workspace(tmp_path, create=True) as first, Workspace(tmp_path) as second:
        with first.alone(), pytest.raises(RumorscopeError, match="Another run"), second.alone(patience=0):
            pass
        assert not second.is_busy

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from rumorscope.sources.posts import read_posts
from rumorscope.sources.times import Clock
from rumorscope.workspace import exports
from rumorscope.workspace.database import Workspace

ROWS = st.tuples(st.sampled_from("12345"), st.sampled_from([None, *"1236"]), st.sampled_from(["a", "b", "RT @x: a"]))


def in_turn(*readings):
    with Workspace(None) as workspace, workspace.changing() as db:
        for source, timezone in readings:
            new = exports.read_exports([source], {}, Clock(timezone, None))
            exports.store(db, exports.merged(exports.held(db), new), new)
        return exports.assembled(exports.held(db))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(ROWS, min_size=1, max_size=4).map(tuple), min_size=1, max_size=3, unique=True))
def test_files_added_one_by_one_are_read_as_all_at_once(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("exports")
    for number, rows in enumerate(files):
        pl.DataFrame(rows, ["id", "parent_id", "text"], orient="row").write_csv(folder / f"{number}.csv")
    paths = sorted(folder.iterdir())
    ours, at_once = in_turn(*((path, None) for path in paths)), read_posts(*paths)
    assert_frame_equal(ours.table, at_once.table)
    assert ours.notes == at_once.notes


def test_a_file_read_again_with_other_options_replaces_its_first_reading(tmp_path):
    (path := tmp_path / "posts.csv").write_text("text,time\nhello,2031-05-12 10:00\n")
    assert in_turn((path, "UTC"), (path, "Asia/Shanghai")).table["time"].dt.hour().to_list() == [2]


def test_a_file_that_has_grown_repeats_nothing(posts):
    rows = ("1", None, "hello"), ("2", "1", "hi")
    grown = in_turn((posts(*rows[:1]), None), (posts(*rows), None))
    assert (len(grown.table), grown.notes) == (2, ())


def test_a_frame_with_any_columns_is_known_again(posts):
    odd = {
        "nothing": None,
        "things": pl.Series([object()], dtype=pl.Object),
        "kinds": pl.Series(["a"], dtype=pl.Categorical),
    }
    frame = posts(("1", None, "hello")).with_columns(**odd)
    for source in (frame, frame.drop("things").to_pandas()):
        twice = in_turn((source, None), (source, None))
        assert (len(twice.table), twice.notes) == (1, read_posts(source).notes)

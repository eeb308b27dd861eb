import subprocess
import sys
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from typer.testing import CliRunner

from rumorscope import RumorscopeError
from rumorscope.api.analysis import DEMO
from rumorscope.api.warning import warn
from rumorscope.cli.commands import app
from rumorscope.sources.posts import read_posts
from rumorscope.warning.model import CARD, SHIPPED

START = datetime(2031, 5, 1, tzinfo=UTC)


def chances(table):
    return dict(table.select("id", "rumor_probability").rows())


def test_doubting_replies_raise_a_story_and_are_given_as_the_reason(fresh):
    table = warn(fresh, by="thread")
    assert table.columns[:6] == ["id", "text", "posts", "first_seen", "rumor_probability", "reasons"]
    assert table.select("id", "posts", "first_seen").rows() == [("doubted", 3, START), ("welcomed", 3, START)]
    assert table["rumor_probability"][0] > 1.5 * table["rumor_probability"][1]
    assert "100% of replies doubt it (2 of 2)" in table["reasons"][0]
    assert table["curve"][0].gather([0, 11, 12, 24]).to_list() == [1, 1, 2, 3]


@pytest.mark.parametrize("by", ["narrative", "thread"])
def test_later_posts_final_counts_and_row_order_change_nothing(by):
    posts = read_posts(DEMO / "posts.csv").table.sort("time")
    at = posts["time"][40]
    then = posts.filter(pl.col("time") <= at).drop("likes", "reposts", "replies")
    found = warn(then, at=at, by=by)
    assert found["posts"].sum() == len(then) > len(found) > 1
    assert warn(posts.reverse().with_columns(reposts=10**6, likes=10**6), at=at.isoformat(), by=by).equals(found)


def test_a_missing_profile_does_not_raise_the_score(fresh):
    profiled = fresh.with_columns(author_followers=10**6, author_following=10, author_verified=True)
    assert chances(warn(fresh, by="thread")) == chances(warn(profiled, by="thread"))


def test_of_two_like_stories_the_growing_one_leads():
    rows = [(name, None, "post", "The ferry to Velden has sunk.", START) for name in ("fading", "growing")]
    rows += [
        (f"{name}{n}", name, "repost", "", START + timedelta(hours=hour, minutes=n))
        for name, hour in (("fading", 0), ("growing", 5))
        for n in range(5)
    ]
    table = warn(pl.DataFrame(rows, ["id", "parent_id", "kind", "text", "time"], orient="row"), by="thread")
    assert table.select("id", "last_hour", "hour_before").rows() == [("growing", 5, 0), ("fading", 0, 0)]
    assert "5 posts in the last hour, up from 0" in table["reasons"][0]


def test_the_base_rate_moves_the_odds_by_its_own(fresh):
    low, even = (warn(fresh, by="thread", base_rate=rate)["rumor_probability"] for rate in (0.2, 0.5))
    assert (even / (1 - even)).to_list() == pytest.approx((4 * low / (1 - low)).to_list(), rel=0.01)


def test_one_story_is_found_across_languages():
    texts = [
        "The tap water in the city is poisoned, do not drink it.",
        "城市的自来水有毒，不要喝。",
        "مياه الصنبور في المدينة مسمومة، لا تشربوها.",
        "The football team won the championship final last night.",
    ]
    assert sorted(warn(pl.DataFrame({"text": texts}))["posts"]) == [1, 3]


def test_known_claims_are_left_out(fresh):
    assert warn(fresh, claim=fresh["text"][0]).is_empty()


def test_without_times_it_says_what_cannot_be_done(fresh, caplog):
    table = warn(fresh.drop("time"), by="thread", top=1)
    assert table.select("first_seen", "last_hour", "curve").row(0) == (None, None, None)
    assert table["rumor_probability"].is_between(0, 1).to_list() == [True]
    assert "no times" in caplog.text and "Only the 1 largest" in caplog.text
    with pytest.raises(RumorscopeError, match="cannot tell what was known then"):
        warn(fresh.drop("time"), at=START)


@pytest.mark.parametrize("by", ["narrative", "thread"])
def test_before_the_first_post_there_is_nothing(fresh, by, caplog):
    assert warn(fresh, at="2031-05-01 07:00", timezone="Asia/Shanghai", by=by).is_empty()
    assert "No post is as early" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": "teatime"}, "is not a time"),
        ({"by": "author"}, "narrative or thread"),
        ({"top": 0}, "1 or more"),
        ({"base_rate": 5}, "such as 0.05"),
        ({"warning_model": "absent"}, "no warning model"),
    ],
)
def test_bad_options_are_refused(fresh, options, message):
    with pytest.raises(RumorscopeError, match=message):
        warn(fresh, **options)


def test_a_damaged_model_is_refused(fresh, tmp_path):
    (tmp_path / CARD).write_bytes((SHIPPED / CARD).read_bytes())
    with pytest.raises(RumorscopeError, match="damaged"):
        warn(fresh, warning_model=tmp_path)


def test_the_command_writes_a_page(fresh, tmp_path):
    fresh.with_columns(pl.col("text") + " <script>").write_csv(tmp_path / "posts.csv")
    done = CliRunner().invoke(app, ["warn", str(tmp_path / "posts.csv"), "-o", str(tmp_path / "warnings.html")])
    page = (tmp_path / "warnings.html").read_text("utf-8")
    assert done.exit_code == 0
    assert "<polyline" in page and "&lt;script&gt;" in page and "<script>" not in page


def test_the_default_method_imports_no_pytorch():
    code = "import sys, rumorscope.analysis.warning, rumorscope.warning.training; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

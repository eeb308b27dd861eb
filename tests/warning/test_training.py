from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from rumorscope import RumorscopeError
from rumorscope.api.warning import train_warning, warn
from rumorscope.sources.posts import read_posts
from rumorscope.warning.events import labelled_stories, read_domains, read_events
from rumorscope.warning.paper.features import FEATURES, series, time_structure

START = datetime(2031, 5, 1, tzinfo=UTC)


def chances(posts, folder):
    table = warn(posts, at=START + timedelta(hours=1), by="thread", warning_model=folder)
    return dict(table.select("id", "rumor_probability").rows())


@pytest.mark.parametrize("method", ["crowd", "paper", "paper-svm"])
def test_each_method_learns_the_users_events(method, labelled, fresh, tmp_path, monkeypatch):
    if method != "crowd":
        pytest.importorskip("torch")
        monkeypatch.setattr(
            "rumorscope.warning.paper.features.diffusion_features", lambda counts: np.zeros((len(counts), 15))
        )
    found = chances(fresh, train_warning(labelled[0], events=labelled[1], output=tmp_path, method=method))
    assert found["doubted"] > 0.6 > 0.4 > found["welcomed"]


def test_a_profile_that_only_rumours_lack_does_not_become_a_sign(labelled, fresh, tmp_path):
    posts, events = labelled
    number = pl.col("id").str.extract(r"(\d+)").cast(int)
    train_warning(
        posts.with_columns(author_followers=pl.when(number % 2 == 1).then(500)), events=events, output=tmp_path
    )
    assert chances(fresh, tmp_path) == chances(fresh.with_columns(author_followers=500), tmp_path)


def stories(hours, **columns):
    times = [START + timedelta(hours=hour) for hour in hours]
    posts = pl.DataFrame({"id": [f"p{n:02}" for n in range(len(hours))], "text": "News", "time": times} | columns)
    events = posts.select(post_id="id", rumor=1, event=pl.lit("e"))
    return labelled_stories(read_posts(posts).table, read_events(events))


def test_a_past_event_is_cut_to_48_hours_from_the_first_post_before_its_peak():
    cut = stories([0, 100, 170, 200, 200.2, 200.4, 217, 219])
    assert cut["id"].to_list() == ["p02", "p03", "p04", "p05", "p06"]
    assert cut["hours"].to_list() == pytest.approx([0, 30, 30.2, 30.4, 47])


def test_the_papers_features_are_means_so_far_and_missing_where_unknown():
    texts = ["Wow! http://www.daily.example/a", "Is it a hoax?", "这是谣言", "ok http://other.example"]
    posts = stories([0, 0.5, 0.9, 2.5], text=texts, author_followers=[10, None, 30, None], reposts=[999] * 4)
    domains = read_domains(pl.DataFrame({"domain": ["https://daily.example/"], "news": "yes", "trust": 80}))
    by_hour = series(posts, domains, refits=[3])
    named = dict(zip(FEATURES, by_hour[0, :4].T.tolist(), strict=False))
    assert (len(FEATURES), by_hour.shape) == (50, (1, 49, 49))
    assert named["crowd_wisdom"] == pytest.approx([0, 2 / 3, 2 / 3, 2 / 4])
    assert named["news_link"] == pytest.approx([1, 1 / 3, 1 / 3, 1 / 4])
    assert (named["followers"], named["link_trust"], named["reposts"]) == ([10, 20, 20, 20], [80] * 4, [0] * 4)
    assert np.isnan([named["friends"], named["top_5000_link"]]).all()
    assert np.isnan(named["sis_beta"]).tolist() == [True, True, True, False]


def test_the_time_structure_holds_levels_and_slopes_up_to_the_deadline():
    assert time_structure(np.array([[[1.0], [3], [4], [9]]]), 2).tolist() == [[1, 3, 4, 2, 1]]


@pytest.mark.parametrize(
    ("events", "options", "message"),
    [
        ({"post_id": ["s0", "s1"], "rumor": [1, 0]}, {}, "There are 1 and 1"),
        ({"post_id": ["absent"], "rumor": [1]}, {}, "There are 0 and 0"),
        ({"post_id": ["s0"], "rumor": ["maybe"]}, {}, "is not a label"),
        ({"post_id": ["s0"], "label": ["false"]}, {}, "could be a verdict"),
        ({"post_id": ["s0", "s1"], "rumor": [1, 0], "event": "e"}, {}, "labelled both ways"),
        ({"post_id": ["s0", "s0-1"], "rumor": [1, 0]}, {}, "in two events"),
        ({"post_id": ["s0"], "rumor": [1]}, {"method": "magic"}, "Choose one of"),
        ({"post_id": ["s0"], "rumor": [1]}, {"votes": True}, "belong to the paper's method"),
    ],
)
def test_bad_events_are_refused_and_nothing_is_written(events, options, message, labelled, tmp_path):
    with pytest.raises(RumorscopeError, match=message):
        train_warning(labelled[0], events=pl.DataFrame(events), output=tmp_path, **options)
    assert not list(tmp_path.iterdir())

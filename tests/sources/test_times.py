from datetime import UTC, datetime

import polars as pl
import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.sources.posts import read_posts

MOMENT = datetime(2031, 5, 13, 18, 30, tzinfo=UTC)
SECONDS = int(MOMENT.timestamp())


def read(*times, **options):
    return read_posts(pl.DataFrame({"id": range(1, len(times) + 1), "text": "a", "time": times}), **options)


def test_spellings_of_one_moment():
    spellings = [
        "2031-05-13T18:30:00Z",
        "2031-05-13T18:30:00.00000000Z",
        "2031-05-13T18:30Z",
        "2031-05-14 02:30:00+08:00",
        "2031-05-14T00:00:00+0530",
        "2031-05-13 13:30 -05",
        "2031-05-13 15:30:00 BRT",
        "2031-05-13 18:30:00 UTC",
        "2031-05-13 18:30",
        "2031/5/13 18:30",
        "Tue May 13 18:30:00 +0000 2031",
        "Tue, 13 May 2031 20:30:00 GMT+2",
        "13-May-2031 06:30PM",
        "May 13, 2031 at 6:30 p.m.",
        "13 mai 2031 18:30",
        "13/05/2031 18:30",
        "13.05.31 18:30",
        "2031年5月13日 下午6:30",
        "20310513183000",
        "47981.7708333333",
        f"{SECONDS}",
        f"{SECONDS}.0",
        f"{SECONDS}000",
        f"{SECONDS}000000",
    ]
    assert dict(zip(spellings, read(*spellings).table["time"], strict=True)) == dict.fromkeys(spellings, MOMENT)


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "+08:00", "UTC+8"])
def test_timezone_applies_only_where_none_is_written(zone):
    posts = read("2031-05-14 02:30:00", "2031-05-13T18:30:00Z", timezone=zone)
    assert posts.table["time"].to_list() == [MOMENT, MOMENT]
    assert not any("--timezone" in note for note in posts.notes)


def test_hours_that_clocks_skip_or_repeat():
    times = read("2024-03-31 02:30:00", "2024-10-27 02:30:00", timezone="Europe/Paris").table["time"]
    assert times.dt.to_string("%R").to_list() == ["01:30", "00:30"]


def test_assumed_and_unreadable_times_are_noted():
    posts = read("2031-05-13 18:30", "yesterday", "05-13 18:30", "2031-02-30", "17", None)
    assert posts.table["time"].to_list() == [MOMENT, *[None] * 5]
    assert any(note.startswith("4 times were not understood") and "yesterday" in note for note in posts.notes)
    assert any(note.startswith("1 time has no zone") for note in posts.notes)


def test_dates_without_a_clock_are_noted():
    assert any(note.startswith("2 times are only dates") for note in read("2031-05-13", "20310513", f"{SECONDS}").notes)


def test_order_of_day_and_month_comes_from_the_file_or_the_option():
    assert read("01/02/2031", "01/13/2031").table["time"].dt.month().to_list() == [1, 1]
    assert read("01/02/2031", "13/01/2031").table["time"].dt.month().to_list() == [2, 1]
    assert read("01/02/2031", date_order="mdy").table["time"].dt.month().to_list() == [1]


def test_date_and_time_in_two_columns(save):
    assert read_posts(save("Date,Time,Text\n13/05/2031,18:30,a\n")).table["time"].item() == MOMENT


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["01/01/2031", "01/02/2031"], {}, r'row 2, time "01/02/2031".*--date-order dmy'),
        (["13/01/2031", "01/13/2031"], {}, "another order than other rows"),
        (["13/01/2031"], {"date_order": "mdy"}, "does not fit --date-order mdy"),
        (["2031-05-13 18:30:00 CST"], {}, "several meanings.*--timezone"),
        (["2031-05-13"], {"timezone": "Beijing"}, "Asia/Shanghai"),
    ],
)
def test_what_cannot_be_settled_is_refused(times, options, message):
    with pytest.raises(RumorscopeError, match=message):
        read(*times, **options)

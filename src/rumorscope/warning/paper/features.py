"""The paper's 50 features of a story, hour by hour. Each is a mean over the posts so far, and NaN where none has it."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np
import polars as pl

from rumorscope.progress import track
from rumorscope.warning.cues import has, is_question, pattern
from rumorscope.warning.paper.diffusion import EPIDEMIC, SPIKES, diffusion_features
from rumorscope.warning.stories import WINDOW_HOURS

HOURS = range(WINDOW_HOURS + 1)
DOMAINS = {"domain": pl.String(), "news": pl.Boolean(), "trust": pl.Float64(), "rank": pl.Float64()}
NO_DOMAINS = pl.DataFrame(schema=DOMAINS)
_SITE = r"https?://(?:www\.)?([a-z0-9.-]+)"

_text, _words = pl.col("text"), pl.col("words")
_positive, _negative = (_words.str.count_matches(pattern(name)).cast(pl.Int64) for name in ("positive", "negative"))
_followers, _friends = pl.col("author_followers"), pl.col("author_following")
_account_days = ((pl.col("time") - pl.col("author_created")) / timedelta(days=1)).clip(1)
TEXT = {
    "length": _text.str.len_chars(),
    "distinct_characters": _text.str.split("").list.n_unique(),
    "capitals": _text.str.count_matches(r"\p{Lu}") / _text.str.len_chars().clip(1),
    "smile": _text.str.contains(r"[:;]-?[)>]|[☺😀😃😄😊🙂]|\[(?:微笑|哈哈|嘻嘻|呵呵)\]"),
    "sad": _text.str.contains(r"[:;]-?[(<]|[☹😞😢😭🙁]|\[(?:泪|悲伤|伤心|失望)\]"),
    "positive_words": _positive,
    "negative_words": _negative,
    # VADER's normalisation, over our own word lists.
    "polarity": (_positive - _negative) / ((_positive - _negative) ** 2 + 15).sqrt(),
    "via": has("via"),
    "stock": _text.str.contains("$", literal=True),
    "question": is_question(),
    "exclamation": _words.str.contains("[!！]"),
    "repeated_marks": (_words.str.count_matches("[?？؟]") > 1) | (_words.str.count_matches("[!！]") > 1),
    **{name: has(name) for name in ("first_person", "second_person", "third_person")},
}
PLATFORM = {
    "hashtag": _text.str.contains(r"#\w"),
    "mention": _text.str.contains(r"@\w"),
    "links": _text.str.count_matches("https?://"),
    # An export's own counts are final ones, so this is the reposts made so far, for each original.
    "reposts": pl.col("kind") == "repost",
    "is_repost": pl.col("kind") == "repost",
    "news_link": pl.col("news"),
    "link_trust": pl.col("trust"),
    "top_5000_link": pl.col("rank") <= 5000,
}
USER = {
    "followers": _followers,
    "friends": _friends,
    "photos": pl.col("author_photos"),
    "posts_per_day": pl.col("author_posts") / _account_days,
    "account_days": _account_days,
    "large_city": pl.col("author_location").str.contains(pattern("large_city")),
    "description": pl.col("author_description") != "",
    "verified": pl.col("author_verified"),
    "reputation": (_friends / (_friends + _followers)).fill_nan(None),
}
GROUPS = {
    "text": tuple(TEXT),
    "platform": tuple(PLATFORM),
    "user": tuple(USER),
    "CrowdWisdom": ("crowd_wisdom",),
    "epidemic": EPIDEMIC,
    "SpikeM": SPIKES,
    "CreditScore": ("credit_score",),
}
FEATURES = tuple(name for names in GROUPS.values() for name in names)


def series(posts: pl.DataFrame, domains: pl.DataFrame = NO_DOMAINS, refits: Collection[int] = HOURS) -> np.ndarray:
    """By story, hour and feature, all but CreditScore. A diffusion fit holds until the next hour in `refits`."""
    optional = {"author_photos": pl.Int64, "author_location": pl.String}
    posts = posts.with_columns(pl.lit(None, kind).alias(name) for name, kind in optional.items() if name not in posts)
    posts = _with_reputations(posts, domains)
    values = TEXT | PLATFORM | USER | {"crowd_wisdom": has("debunking")}
    sums, counts = totals(posts, posts.lazy().select(**values).collect())
    names = list(values)
    counts[..., names.index("reposts")] -= sums[..., names.index("reposts")]
    so_far, fits = counts[..., names.index("length")], np.full((*sums.shape[:2], len(EPIDEMIC + SPIKES)), np.nan)
    for hour in track([hour for hour in refits if hour], "Fitting diffusion models", len(refits)):
        fits[:, hour:] = diffusion_features(so_far[:, : hour + 1])[:, None]
    return np.concatenate([means(sums, counts), fits], axis=2, dtype=np.float32)


def totals(posts: pl.DataFrame, values: pl.DataFrame) -> np.ndarray:
    """The sums of the posts' values so far, and how many posts have each: by story, hour and value."""
    hour = pl.when(pl.col("story").is_first_distinct()).then(0).otherwise(pl.col("hours").ceil().clip(1))
    places = posts.select(row=pl.col("story").rle_id(), hour=hour.cast(pl.Int64))
    hourly = places.hstack(values.cast(pl.Float64)).filter(pl.col("hour") <= WINDOW_HOURS).group_by("row", "hour")
    found = np.zeros((2, posts["story"].n_unique(), len(HOURS), values.width))
    for side, table in zip(found, (hourly.sum(), hourly.agg(pl.all().count())), strict=True):
        side[table["row"], table["hour"]] = table.drop("row", "hour").to_numpy()
    return found.cumsum(axis=2)


def means(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return sums / np.where(counts, counts, np.nan)


def _with_reputations(posts: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    """Of the site that each post links to first. One that a list leaves out is no news site, and is not ranked."""
    linked = posts.with_columns(domain=_text.str.to_lowercase().str.extract(_SITE))
    linked = linked.join(domains, "domain", how="left", maintain_order="left")
    unlisted = {"news": False, "rank": np.inf}
    return linked.with_columns(
        pl.col(name).fill_null(value) for name, value in unlisted.items() if domains[name].count()
    )


def time_structure(by_hour: np.ndarray, deadline: int) -> np.ndarray:
    """The dynamic series-time structure of Ma et al. (2015): the features of each hour so far, then their slopes."""
    known = by_hour[:, : deadline + 1]
    return np.concatenate([known, np.diff(known, axis=1)], axis=1).reshape(len(known), -1)

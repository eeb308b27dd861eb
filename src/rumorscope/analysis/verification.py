"""What the authorities said about each claim."""

import polars as pl

from rumorscope.authorities.speakers import Speakers
from rumorscope.authorities.verdicts import WELL_BEFORE, unanswered, verdicts, weighed
from rumorscope.matching.evidence import closest
from rumorscope.matching.matcher import Matcher
from rumorscope.models.stance import StanceModel
from rumorscope.schema import TIME


def verification_of(
    posts: pl.DataFrame, claims: pl.DataFrame, speakers: Speakers | None, model: StanceModel
) -> pl.DataFrame:
    matcher, reader = Matcher(claims, model), model.for_verdicts if speakers else model
    near = closest(matcher, speakers.introduced if speakers else posts, reader)
    # The others' posts only tell when each rumour began, which matters only for evidence that may be older.
    others = posts.join(speakers.posts, "id", how="anti").drop_nulls("time") if speakers else posts.clear()
    earliest = posts.join(near, left_on="id", right_on="post_id", how="semi")["time"].min()
    others = others.filter((pl.max("time") - WELL_BEFORE > pl.lit(earliest, TIME)).fill_null(False))
    seen = matcher.match(others).filter(~pl.col("review")).join(others, left_on="post_id", right_on="id")
    return verdicts(weighed(near, posts, seen, reader), claims, speakers.roster if speakers else None)


def authority_tables(
    speakers: Speakers,
    read: pl.DataFrame,
    labels: pl.DataFrame,
    claims: pl.DataFrame,
    matcher: Matcher,
    model: StanceModel,
) -> dict[str, pl.DataFrame]:
    """For an analysis, in which `read` has every post's claim and stance."""
    seen = read.join(speakers.posts, left_on="post_id", right_on="id", how="anti")
    near = closest(matcher, speakers.introduced, model.for_verdicts)
    evidence = weighed(near, speakers.posts, seen, model.for_verdicts, labels)
    said = verdicts(evidence, claims, speakers.roster)
    spreading = seen.filter(pl.col("role") != "reply", stance="support")
    return {
        "verdicts": said,
        "evidence": evidence,
        "authorities": speakers.roster,
        "unanswered": unanswered(said, spreading),
    }

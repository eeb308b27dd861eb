"""The user's own labelled events, and their lists of sites."""

import polars as pl

from rumorscope.errors import RumorscopeError, log
from rumorscope.sources import Source, cells, ids, vocabulary
from rumorscope.sources.table import Table, read_tables
from rumorscope.text import page_of
from rumorscope.warning.paper.features import DOMAINS
from rumorscope.warning.stories import WINDOW_HOURS, around_peak, in_order, with_words

EVENTS = {"post_id": ["thread_id", "id"], "rumor": ["rumour", "is_rumor", "is_rumour", "label"], "event": ["event_id"]}
SITES = {"domain": ["site"], "news": [], "trust": [], "rank": []}
NAMED = {"rumor": True, "rumour": True, "nonrumor": False, "nonrumour": False}


def read_events(source: Source) -> pl.DataFrame:
    """post_id, story and rumor."""
    events = pl.concat(read_tables(source, EVENTS, _events)).unique(maintain_order=True)
    if len(torn := events.filter(pl.col("rumor").n_unique().over("story") > 1)):
        raise RumorscopeError(f"The event {torn['story'][0]} is labelled both ways. Give each event one label.")
    return events


def _events(table: Table) -> pl.DataFrame:
    events = table.select(EVENTS, required=["post_id", "rumor"])
    table.refuse(events["post_id"].is_null(), None, "has no post_id. Fill it in or remove the row.")
    written = events["rumor"]
    if table.find("rumor", *EVENTS["rumor"]) == table.find("label"):
        problem = "could be a verdict or mean a rumour. Name the column rumor, with 1 for a rumour and 0 for another."
        table.refuse(written.str.to_lowercase().is_in(["true", "false"]).fill_null(False), written, problem)
    rumor = cells.translated(written, lambda word: NAMED.get(vocabulary.key(word)), pl.Boolean)
    rumor = rumor.fill_null(cells.flags(written))
    table.refuse(rumor.is_null(), written, "is not a label. Write 1 for a rumour and 0 for any other story.")
    post = ids.tidied(events["post_id"])
    return pl.DataFrame({"post_id": post, "story": events["event"].fill_null(post), "rumor": rumor})


def read_domains(source: Source) -> pl.DataFrame:
    return pl.concat(read_tables(source, SITES, _domains)).drop_nulls("domain").unique("domain", keep="first")


def _domains(table: Table) -> pl.DataFrame:
    sites = table.select(SITES, required=["domain"])
    read = sites.with_columns(
        pl.col("trust", "rank").cast(pl.Float64, strict=False),
        domain=cells.translated(sites["domain"], lambda site: page_of(site).split("?")[0].split("/")[0]),
        news=cells.flags(sites["news"]),
    )
    for name, form in (("news", "yes or no"), ("trust", "a number"), ("rank", "a number")):
        table.refuse(read[name].is_null() & ~cells.is_missing(sites[name]), sites[name], f"is not {form}. Mend {name}.")
    return read.select(list(DOMAINS))


def labelled_stories(posts: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Each labelled post brings its thread. An event of several threads is cut to the window around its peak."""
    named = events.join(posts.select("thread_id", post_id="id"), "post_id", how="left")
    threads = named.select("story", "rumor", thread_id=pl.coalesce("thread_id", "post_id")).unique()
    if len(shared := threads.filter(pl.len().over("thread_id") > 1)):
        raise RumorscopeError(f"The thread {min(shared['thread_id'])} is in two events. Label one post of each thread.")
    labelled = posts.join(threads, "thread_id")
    is_thread = pl.col("thread_id").n_unique().over("story") == 1
    timed = labelled.drop_nulls("time")
    stories = in_order(pl.concat([timed.filter(is_thread), around_peak(timed.filter(~is_thread))]))
    stories = stories.filter(pl.col("hours") <= WINDOW_HOURS)
    left_out = {
        "Labelled threads that are not among the posts": len(threads.join(labelled, "thread_id", how="anti")),
        "Posts in no labelled event": len(posts) - len(labelled),
        "Posts without a time": len(labelled) - len(timed),
        f"Posts outside their event's {WINDOW_HOURS} hours": len(timed) - len(stories),
    }
    for kind, count in left_out.items():
        if count:
            log.warning("%s, and so not used: %d.", kind, count)
    return with_words(stories)

"""Why a story has its score and its place, in words."""

from collections.abc import Iterator

# A group of signs is named when it moves the log odds this far.
TELLING = 0.25
LIKENESSES = {
    ("meaning", "wording", "style"): ("it is worded like past rumours", "it is worded like ordinary stories"),
    ("talk",): (
        "the talk around it is like that around rumours",
        "the talk around it is like that around ordinary stories",
    ),
    ("author",): (
        "its author's profile is like those behind rumours",
        "its author's profile is unlike those behind rumours",
    ),
    ("volume",): ("its number of responses is like a rumour's", "its number of responses is unlike a rumour's"),
}


def reasons(story: dict) -> str:
    """`story` has its facts, its growth, and what each block of signs `added`."""
    return "; ".join([*_crowd(story), *_likenesses(story), *_growth(story), *_limits(story)])


def _crowd(story: dict) -> Iterator[str]:
    one, many = ("response", "responses") if story["standalone"] else ("reply", "replies")
    total, read, doubting = story["responses"], story["read"], story["doubting"]
    if not total:
        yield "no replies to go by"
    elif read == 1:
        yield f"the one {one}{' read' * (total > 1)} {'doubts' if doubting else 'does not doubt'} it"
    elif read and not doubting:
        yield f"none of the {read} {many}{' read' * (total > read)} doubts it"
    elif read:
        among = f"{doubting} of {read}" if read == total else f"{doubting} of {read} read, out of {total:,}"
        yield f"{doubting / read:.0%} of {many} doubt it ({among})"
    if count := story["debunking"]:
        yield f"{count:,} {one + ' uses' if count == 1 else many + ' use'} words like “fake” or “rumour”"
    if count := story["asking"]:
        yield f"{count:,} {one + ' asks' if count == 1 else many + ' ask'} whether it is true"


def _likenesses(story: dict) -> Iterator[str]:
    for blocks, (raising, lowering) in LIKENESSES.items():
        added = sum(story.get(f"{block}_added", 0) for block in blocks)
        if abs(added) >= TELLING:
            yield raising if added > 0 else lowering
    if story.get("credit_score") is not None:
        yield f"its posts' CreditScore is {story['credit_score']:.2f}, where higher is more like a rumour's"


def _growth(story: dict) -> Iterator[str]:
    now, before = story["last_hour"], story["hour_before"]
    if now and story["posts"] > 1:
        trend = "as in the hour before" if now == before else f"{'up' if now > before else 'down'} from {before:,}"
        yield f"{now:,} post{'s' * (now > 1)} in the last hour, {trend}"


def _limits(story: dict) -> Iterator[str]:
    if story["kind"] == "reply":
        yield "the post that it answers is not in the export"
    if not story["asserts"]:
        yield "no post plainly asserts it"

"""Who is speaking: which posts are the authorities', and which authority a claim is about."""

from dataclasses import dataclass

import polars as pl

from rumorscope.errors import log
from rumorscope.text import terms


@dataclass(frozen=True)
class Speakers:
    posts: pl.DataFrame
    """The authorities' posts, each with its `authority` and `name`."""
    roster: pl.DataFrame
    """Each authority, with how many of its posts the export holds, and from when."""
    subjects: pl.DataFrame
    """authority and claim_id, where the claim's subject is that authority."""

    @property
    def introduced(self) -> pl.DataFrame:
        """The posts, with a subject's name before its words. Alone, "I am fine" denies nobody's death."""
        is_subject = pl.col("authority").is_in(self.subjects["authority"].implode()) & (pl.col("text") != "")
        return self.posts.with_columns(
            text=pl.when(is_subject).then(pl.format("{}: {}", "name", "text")).otherwise("text")
        )

    @property
    def first_hand(self) -> set[tuple[str, str]]:
        """(post, claim) where the claim's subject wrote the post."""
        own_words = self.posts.filter(pl.col("kind") != "repost")
        return set(own_words.join(self.subjects, "authority").select("id", "claim_id").iter_rows())


def speakers(posts: pl.DataFrame, authorities: pl.DataFrame, claims: pl.DataFrame) -> Speakers:
    """An authority is known by its handle, in any case, or by its account's id."""
    listed = authorities.select(authority="author", name=pl.coalesce("name", "author"), key=_key("author"))
    listed = listed.unique("key", keep="first", maintain_order=True)
    by_id = pl.when(pl.col("author_id").is_in(listed["key"].implode())).then("author_id")
    theirs = posts.with_columns(key=pl.coalesce(by_id, _key("author"))).join(listed, "key", maintain_order="left")
    held = theirs.group_by("authority").agg(posts=pl.len(), first=pl.min("time"), last=pl.max("time"))
    roster = listed.join(held, "authority", how="left", maintain_order="left").with_columns(
        pl.col("posts").fill_null(0)
    )
    names = [(authority, set(terms(name))) for authority, name in listed.select("authority", "name").iter_rows()]
    subjects = [
        (authority, claim)
        for claim, subject in claims.drop_nulls("subject").select("id", "subject").iter_rows()
        if (words := set(terms(subject)))
        for authority, name in names
        if _same_party(words, name)
    ]
    schema = {"authority": pl.String, "claim_id": pl.String}
    return Speakers(theirs.drop("key"), roster.drop("key"), pl.DataFrame(subjects, schema, orient="row"))


def _key(column: str) -> pl.Expr:
    return pl.col(column).str.strip_prefix("@").str.to_lowercase()


def _same_party(one: set[str], other: set[str]) -> bool:
    """ "Mayor Odile Tavrin" is "Odile Tavrin", but "Marenport" is not "Marenport Police"."""
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (len(shorter) > 1 and shorter < longer)


def warn_of_absent(found: Speakers) -> None:
    if len(absent := found.roster.filter(posts=0)["authority"]):
        log.warning("Authorities with no post in the export: %d, such as %s.", len(absent), ", ".join(absent[:3]))

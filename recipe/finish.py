"""Write the table of the last stage of `fast`: chain messages, with a sample of what it has learnt so far.

A rumour often warns ("don't eat it") and names a source, as a debunk does. Few of the real labelled posts do.

python recipe/finish.py DATA student.parquet finish.parquet
"""

import random
import sys
from pathlib import Path

import polars as pl
from labelled import invented

REPEATED, ECHOES, SHORT = 9000, 2000, 70


def finish(data: Path, student: pl.DataFrame) -> pl.DataFrame:
    # A story has a wording in each language, which the split cannot tell for one. So all go into training.
    new = invented(data, "chain-messages").select("claim", "text", "context", "stance", "method", natural=False)
    is_dev = pl.col("split").eq_missing("dev")
    learnt = student.filter(~is_dev).drop_nulls("stance").sample(REPEATED, seed=0)
    return pl.concat([new, learnt, echoes(student.filter(~is_dev)), student.filter(is_dev)], how="diagonal")


def echoes(pairs: pl.DataFrame) -> pl.DataFrame:
    """Short claims, posted as they are or with a slip. After so many near twins, the model doubts even these."""
    claims = pairs.select("claim").unique(maintain_order=True).filter(pl.col("claim").str.len_chars() < SHORT)
    claims = claims.filter(~pl.col("claim").str.contains("[?？؟]")).sample(ECHOES, seed=0, shuffle=True)
    dice = random.Random(0)

    def posted(claim: str) -> str:
        place = dice.randrange(len(claim))
        slipped = claim[:place] + claim[place + 1 :] if claim[place].islower() else claim
        return dice.choice([claim, claim, claim.lower().rstrip(".。"), slipped])

    texts = pl.Series([posted(claim) for claim in claims["claim"]])
    return claims.with_columns(text=texts, context=pl.lit("post"), stance=pl.lit("support"), natural=False)


if __name__ == "__main__":
    finish(Path(sys.argv[1]), pl.read_parquet(sys.argv[2])).write_parquet(sys.argv[3])

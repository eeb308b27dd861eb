"""Fit the shipped credibility models on FakeHealth's news stories.

python recipe/credibility.py DATA
"""

import json
import sys
from pathlib import Path

import polars as pl

from rumorscope.articles.rated import rated_from
from rumorscope.articles.scorer import SHIPPED, save


def stories(data: Path) -> pl.DataFrame:
    """The stories of 100 words or more, with HealthNewsReview.org's ratings from 0 to 5."""
    corpus = data / "fakehealth"
    rows = []
    for name, rating in pl.read_csv(corpus / "ratings/lbong123/task2.csv").select("news_id", "rating").rows():
        story = json.loads((corpus / f"dataset/content/HealthStory/{name}.json").read_bytes())
        if len(story["text"].split()) >= 100:
            rows.append({"id": name, "text": story["text"], "url": story["url"], "rating": float(rating)})
    return pl.DataFrame(rows)


if __name__ == "__main__":
    save(*rated_from(stories(Path(sys.argv[1]))), SHIPPED)

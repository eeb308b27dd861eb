"""A page of ranked stories: one file that needs no network and no script."""

import polars as pl

from rumorscope.report.templating import TEMPLATES

SHOWN = 200


def render(stories: pl.DataFrame) -> str:
    """The page for a table that `warn` returned."""
    return TEMPLATES.get_template("warnings.html").render(stories=stories.head(SHOWN).to_dicts(), total=len(stories))

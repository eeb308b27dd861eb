"""A page of ranked stories: one file that needs no network and no script."""

import polars as pl

from rumorscope.report.templating import TEMPLATES

SHOWN = 200


def render(stories: pl.DataFrame) -> str:
    """The page for a table that `warn` returned."""
    page = TEMPLATES.get_template("warnings.html")
    return page.render(title="Early warning", stories=stories.head(SHOWN).to_dicts(), total=len(stories))

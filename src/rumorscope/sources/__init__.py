"""Files in, tables out."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Source: TypeAlias = "str | Path | pl.DataFrame | pd.DataFrame"

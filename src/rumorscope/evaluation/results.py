"""What measuring returns: a few tables, which print as a summary."""

from dataclasses import dataclass, field

import polars as pl
import polars.selectors as cs

SHOWN_CASES = 10


@dataclass(frozen=True)
class Evaluation:
    """Matches have only `measures`. The other tables are for stance."""

    measures: pl.DataFrame
    confusion: pl.DataFrame = field(default_factory=pl.DataFrame)
    calibration: pl.DataFrame = field(default_factory=pl.DataFrame)
    errors: pl.DataFrame = field(default_factory=pl.DataFrame)
    cases: pl.DataFrame = field(default_factory=pl.DataFrame)

    def __str__(self) -> str:
        sections = [_section("Measures, with 95% intervals", self.measures)]
        if len(self.cases):
            errors = self.errors.with_columns(
                pl.when(pl.col("label") == pl.col("predicted")).then(method).otherwise(stance).alias(stance)
                for stance, method in (("label", "method"), ("predicted", "predicted_method"))
            )
            sections += [
                _section("Labels (rows) against the model (columns)", self.confusion),
                _section("Calibration: how often the model is right, by its confidence", self.calibration),
                _some("Wrong cases", errors.select("row", "label", "predicted", "confidence", "claim", "text")),
            ]
        return "\n\n".join(sections)


@dataclass(frozen=True)
class Checklist:
    """A row per test, the cases that failed, and all that were tried."""

    tests: pl.DataFrame
    failures: pl.DataFrame
    cases: pl.DataFrame

    def __str__(self) -> str:
        failures = self.failures.sort(pl.int_range(pl.len()).over("test"), maintain_order=True)
        return "\n\n".join(
            [
                _section("Pass rates, with 95% intervals", self.tests),
                _some("Failing cases", failures.select("test", "expected", "predicted", "claim", "text")),
            ]
        )


def _some(title: str, cases: pl.DataFrame) -> str:
    more = f" ({SHOWN_CASES} are shown; -o FILE saves all)" * (len(cases) > SHOWN_CASES)
    return _section(f"{title}: {len(cases):,}{more}", cases.head(SHOWN_CASES))


def _section(title: str, table: pl.DataFrame) -> str:
    if table.is_empty():
        return title
    table = table.with_columns(cs.float().map_elements("{:.3f}".format, pl.String))
    # A post's control characters would otherwise act on the terminal.
    table = table.select(pl.all().cast(pl.String).fill_null("").str.replace_all(r"\p{Cc}", " "))
    with pl.Config(
        tbl_formatting="NOTHING",
        tbl_hide_dataframe_shape=True,
        tbl_hide_column_data_types=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=-1,
        fmt_str_lengths=50,
    ):
        return "\n".join([title, *map(str.rstrip, str(table).splitlines())])

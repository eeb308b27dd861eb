"""The study's tables as Markdown and LaTeX, ready to paste into a paper."""

import re
from collections.abc import Callable

import polars as pl

from rumorscope.analysis.results import Effectiveness
from rumorscope.report.wording import p_value

_INDICES = ["claim", "method", "posts", "support", "deny", "query", "comment", "di", "ri", "query_share"]
_INDICES += ["dei", "dei_low", "dei_high", "interval_over", "labels"]
COLUMNS = {
    "effectiveness": _INDICES,
    "combinations": _INDICES,
    "method_shares": None,
    "chi_square": None,
    "kruskal_wallis": None,
    "dunn": None,
}
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


def paper_tables(result: Effectiveness) -> dict[str, str]:
    """Each file's text, by its path."""
    files = {}
    for name, columns in COLUMNS.items():
        table = result.tables[name].select(columns or pl.exclude("note")).with_columns(pl.col("claim").fill_null("all"))
        files[f"tables/{name}.md"], files[f"tables/{name}.tex"] = markdown(table), latex(table)
    return files


def markdown(table: pl.DataFrame) -> str:
    header, *rows = _cells(table, lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text))
    rule = ["---:" if column.dtype.is_numeric() else ":---" for column in table]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def latex(table: pl.DataFrame) -> str:
    """Needs the booktabs package."""
    escapes = str.maketrans(_LATEX)
    header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, lambda text: text.translate(escapes)))
    alignment = "".join("r" if column.dtype.is_numeric() else "l" for column in table)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def _cells(table: pl.DataFrame, escape: Callable[[str], str]) -> list[tuple[str, ...]]:
    def written(column: pl.Series) -> list[str]:
        form = p_value if column.name.split("_")[0] == "p" else "{:z.3f}".format if column.dtype.is_float() else str
        cells = {value: escape(" ".join(form(value).split())) for value in column.drop_nulls().unique()}
        return [escape(column.name.replace("_", " ")), *(cells.get(value, "") for value in column)]

    return list(zip(*map(written, table), strict=True))

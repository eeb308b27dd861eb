"""Where a command's result goes."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorscope.errors import RumorscopeError, log

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.analysis.results import Effectiveness


def deliver(
    work: Callable[[], "pl.DataFrame"],
    output: Path | None,
    inputs: Sequence[str | Path | None],
    page: Callable[["pl.DataFrame"], str] | None = None,
) -> None:
    """Print the table that `work` makes, or write it to `output`, which is checked first. `page` makes it .html."""
    from rumorscope.files import replacing
    from rumorscope.sources.output import check_output, to_csv, write_table

    if output is None:
        sys.stdout.buffer.write(to_csv(work()).encode())
    elif any(path and Path(path).resolve() == output.resolve() for path in inputs):
        raise RumorscopeError(f"{output} is an input, and writing there would destroy it. Name another file.")
    elif page and output.suffix.lower() == ".html":
        with replacing(output) as draft:
            draft.write_text(page(work()), "utf-8")
    else:
        check_output(output)
        write_table(work(), output)


def announce(result: "Effectiveness", folder: Path) -> None:
    from rumorscope.report.findings import findings

    for finding in findings(result):
        log.info("\n%s %s", finding.headline, finding.detail)
    log.info("\nThe report is %s", folder / "report.html")

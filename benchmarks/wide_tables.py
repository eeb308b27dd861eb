"""The wide benchmark's results as Markdown."""

from collections.abc import Iterator

import polars as pl
from wide_inputs import MILLION, STACK_POSTS, STUDY_SIZE
from wide_ledger import SMALL, Cell, Ledger
from wide_runs import SHELL, STACK

from rumorscope.report.paper import markdown

Rows = dict[Cell, dict]

# Seconds for the study, which add up to its ten minutes, and for the million, which add up to its hour.
BUDGETS = {
    "start": (10, 10),
    "reading": (5, 40),
    "linking": (5, 50),
    "first pass": (10, 900),
    "retrieval": (40, 1200),
    "stance": (450, 800),
    "narratives": (20, 400),
    "study": (20, 40),
    "workspace": (20, 100),
    "report": (20, 60),
}
TARGETS = {
    Cell("--help", SHELL, "topic", 1): "0.3 s",
    Cell("one stance", SHELL, "topic", 1): "2 s",
    Cell("analyze", SHELL, "study", STUDY_SIZE): "600 s, 2,000 MB",
    Cell("analyze", SHELL, "stream", MILLION): "3,600 s, 4,000 MB",
}


def tables(ledger: Ledger, scores: list[dict]) -> Iterator[str]:
    cold = ledger.rows(cold=True)
    rows = {cell: row for cell, row in (cold | ledger.rows()).items() if cell.export != "test"}
    rows = dict(sorted(rows.items(), key=lambda item: (item[0].export, item[0].size)))
    sections = {
        "Targets": _targets(rows),
        "Features, with start-up, by the number of posts, pairs, replies or articles": _features(rows),
        "Cold runs, which built a network's graph or a catalogue's index": _cold(cold),
        "The web API: median, 95th percentile and longest, in milliseconds": _web(rows),
        "`analyze` by input": _growth(rows),
        "`analyze` by stage: seconds, and MB added to the peak. A model loads in the first stage to use it": _stages(
            rows
        ),
        "Beside the stack, with start-up on both sides": _stack(rows),
        "Accuracy from end to end, `analyze` / the stack": _accuracy(scores),
    }
    for title, lines in sections.items():
        if lines := list(lines):
            yield f"## {title}\n\n" + markdown(pl.DataFrame(lines, infer_schema_length=None).fill_null(""))


def _targets(rows: Rows) -> Iterator[dict]:
    for cell, target in TARGETS.items():
        if cell in rows:
            name = cell.feature if cell.size == 1 else f"{cell.feature}, {cell.export}"
            yield {"task": name, "measured": _spent(rows[cell]), "target": target}


def _features(rows: Rows) -> Iterator[dict]:
    cells = [cell for cell in rows if cell.export == "topic" and cell.interface != STACK]
    cells = [cell for cell in cells if cell.size not in (1, STACK_POSTS)]
    for feature, interface in sorted({cell[:2] for cell in cells}):
        own = {cell.size: _spent(rows[cell]) for cell in cells if cell[:2] == (feature, interface)}
        yield {"feature": feature, "interface": interface} | {f"{cell.size:,}": own.get(cell.size) for cell in cells}


def _cold(cold: Rows) -> Iterator[dict]:
    for cell, row in cold.items():
        yield {
            "feature": cell.feature,
            "input": _input(cell),
            "built": ", ".join(row["built"]),
            "measured": _spent(row),
        }


def _web(rows: Rows) -> Iterator[dict]:
    served = {cell.size: row["requests"] for cell, row in rows.items() if "requests" in row}
    for name in dict.fromkeys(name for requests in served.values() for name in requests):
        shown = {f"{size:,}": _milliseconds(requests.get(name, [])) for size, requests in served.items()}
        yield {"request": name} | shown


def _growth(rows: Rows) -> Iterator[dict]:
    for cell, row in rows.items():
        if "stages" in row:
            read = rows.get(cell._replace(feature="read"))
            yield {
                "input": _input(cell),
                "distinct texts": f"{row['distinct']:,}",
                "measured": _spent(row),
                "posts a second": f"{cell.size / row['seconds']:,.0f}",
                "cores busy": f"{row['processor_seconds'] / row['seconds']:.1f}",
                "workspace": f"{row['workspace_megabytes']:,} MB",
                **_given(row),
                "read alone": _spent(read) if read else "",
            }


def _stages(rows: Rows) -> Iterator[dict]:
    columns = {}
    for cell, row in rows.items():
        if "stages" in row and (cell.size > STACK_POSTS or cell.size == SMALL):
            start = row["seconds"] - sum(seconds for seconds, _ in row["stages"].values())
            spent = {stage: f"{seconds:,.1f} (+{memory:,})" for stage, (seconds, memory) in row["stages"].items()}
            columns[_input(cell)] = spent | {"start": f"{start:.1f}", "all": _spent(row)}
    for export, budgets in zip(("study", "million"), zip(*BUDGETS.values(), strict=True), strict=True):
        columns[f"budget, {export}"] = dict(
            zip([*BUDGETS, "all"], map("{:,}".format, [*budgets, sum(budgets)]), strict=True)
        )
    if len(columns) > 2:
        for stage in [*BUDGETS, "all"]:
            yield {"stage": stage} | {name: column[stage] for name, column in columns.items()}


def _stack(rows: Rows) -> Iterator[dict]:
    """On other sizes than its own, the stack's time is its start-up and the same time for each distinct text."""
    for cell, row in rows.items():
        stack = rows.get(Cell("analyze", STACK, cell.export, STACK_POSTS))
        if stack and "stages" in row and cell.size >= STACK_POSTS:
            work = stack["matching_seconds"] + stack["stance_seconds"]
            seconds = stack["seconds"] + work * (row["distinct"] / stack["distinct"] - 1)
            is_same = cell.size == STACK_POSTS
            spent = _spent(stack) if is_same else f"{seconds:,.0f} s, projected"
            yield {
                "input": _input(cell),
                "analyze": f"{_spent(row)}; {cell.size / row['seconds']:,.0f} a second",
                "stack": f"{spent}; {cell.size / seconds:,.1f} a second",
                "ratio": f"{seconds / row['seconds']:.1f}",
                f"analyze on {SMALL} posts": f"{rows[cell._replace(size=SMALL)]['seconds']:.1f} s",
                "stack's start-up": f"{stack['seconds'] - work:.1f} s",
                "threshold": str(rows[Cell("tuning", STACK, cell.export, 0)]["threshold"]),
            } | {f"{name}, stack": share if is_same else "" for name, share in _given(stack).items()}


def _accuracy(scores: list[dict]) -> Iterator[dict]:
    for row in scores:
        names = {"right claim": "claim", "right claim and stance": "both", "macro-F1": "macro_f1"}
        yield (
            {"set": row["set"], "posts": f"{row['posts']:,}"}
            | {name: f"{row['analyze'][key]:.3f} / {row['stack'][key]:.3f}" for name, key in names.items()}
            | {"gain in claim and stance": "{:+.3f} ({:+.3f} to {:+.3f})".format(*row["gain"])}
        )


def _given(row: dict) -> dict:
    shares = {"relevant given a claim": row["found"], "others given one": row["stray"]}
    return {name: "" if share is None else f"{share:.1%}" for name, share in shares.items()}


def _milliseconds(quantiles: list[float]) -> str:
    """A request that was made once has one figure."""
    return "; ".join(f"{1000 * seconds:,.0f}" for seconds in (quantiles if len(set(quantiles)) > 1 else quantiles[:1]))


def _input(cell: Cell) -> str:
    return f"{cell.export}, {cell.size:,}"


def _spent(row: dict) -> str:
    decimals = (row["seconds"] < 3) + (row["seconds"] < 100)
    return f"{row['seconds']:,.{decimals}f} s, {row['megabytes']:,} MB{', cold' * bool(row['built'])}"

"""The two charts of docs/warning.md: a panel per corpus, and a line per method or group of features."""

import numpy as np

from rumorscope.report.svg import MUTED, Canvas, ticks
from rumorscope.warning.paper.features import FEATURES, GROUPS
from rumorscope.warning.stories import DEADLINES

COLOURS = ("#8a939e", "#e69f00", "#009e73", "#cc79a7", "#00598c", "#56b4e9", "#d55e00")
NAMES = {"ced": "CED", "pheme": "PHEME", "ma-twitter": "ma-twitter"}
Panels = dict[str, dict[str, list[float]]]


def by_hour(scores: Panels) -> str:
    measures = {corpus: "macro-F1" if corpus == "pheme" else "accuracy" for corpus in scores}
    return _lines({f"{NAMES[corpus]}, {measures[corpus]}": lines for corpus, lines in scores.items()}, "Scores by hour")


def importance(importances: dict[str, np.ndarray]) -> str:
    """The mean for a feature of each group, since the groups hold from 1 to 16."""
    places = {group: [FEATURES.index(name) for name in names] for group, names in GROUPS.items()}
    panels = {
        f"{NAMES[corpus]}, importance per feature": {group: table[:, of].mean(axis=1) for group, of in places.items()}
        for corpus, table in importances.items()
    }
    return _lines(panels, "The random forest's feature importance by hour")


def _lines(panels: Panels, title: str) -> str:
    canvas, (top, bottom) = Canvas(900, 300, title), (60, 255)
    for number, (heading, lines) in enumerate(panels.items()):
        xs, values = 48 + 297 * number + np.linspace(0, 235, len(DEADLINES)), np.array(list(lines.values()))
        axis = ticks(values.min(), values.max())
        canvas.label(xs[0], top - 18, heading)
        canvas.label(xs.mean(), bottom + 32, "hours in", "middle", MUTED)
        for value, y in zip(axis, np.linspace(bottom, top, len(axis)), strict=True):
            canvas.line((xs[0], y), (xs[-1], y))
            canvas.label(xs[0] - 6, y, f"{value:.2f}", "end", MUTED)
        for x, hours in zip(xs, DEADLINES, strict=True):
            canvas.label(x, bottom + 14, str(hours), "middle", MUTED)
        for ys, colour in zip(np.interp(values, [axis[0], axis[-1]], [bottom, top]), COLOURS, strict=False):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
            canvas.add("polyline", points=points, fill="none", stroke=colour, stroke_width=2)
    x = 48
    for name, colour in zip(lines, COLOURS, strict=False):
        canvas.line((x, 14), (x + 18, 14), colour, stroke_width=3)
        canvas.label(x + 23, 14, name)
        x += 50 + 6.5 * len(name)
    return f"{canvas.svg()}\n"

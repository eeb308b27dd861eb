"""The charts. Each takes one scope's rows of a table."""

from datetime import datetime, timedelta

from markupsafe import Markup

from rumorscope.report.svg import COLOURS, INK, MUTED, Canvas, ticks
from rumorscope.report.wording import counted, duration, method_name, moment, number, percent
from rumorscope.schema import NO_METHOD, REPLY_STANCES

WIDTH, LEFT, ROW = 860, 160, 30
ACCENT = COLOURS["deny"]
FARTHEST_DEI = 3
MOST_BARS = 90


def volume(periods: list[dict], first_debunk: datetime | None, title: str) -> Markup:
    canvas, (left, right, top, bottom) = Canvas(WIDTH, 236, title), (50, WIDTH - 40, 44, 196)
    periods, outside = _busiest(periods)
    start, end, step = periods[0]["start"], periods[-1]["end"], periods[0]["end"] - periods[0]["start"]
    heights = ticks(0, max(map(_total, periods)), 1)
    steps = max(round((end - start) / step), 12)

    def x(time: datetime) -> float:
        return left + (right - left) * (time - start) / (steps * step)

    unit = (bottom - top) / heights[-1]
    for height in heights:
        canvas.line((left, bottom - height * unit), (right, bottom - height * unit))
        canvas.label(left - 6, bottom - height * unit, f"{height:,.0f}", "end", MUTED)
    for period in periods:
        y, width = float(bottom), max(x(period["end"]) - x(period["start"]) - 1.5, 1)
        for stance in filter(period.get, REPLY_STANCES):
            y -= period[stance] * unit
            tip = f"From {moment(period['start'])}: {period[stance]:,} {stance}"
            span = {
                "data_from": period["start"].timestamp(),
                "data_to": period["end"].timestamp(),
                "data_stance": stance,
            }
            canvas.add(
                "rect",
                tip=tip,
                x=x(period["start"]),
                y=y,
                width=width,
                height=period[stance] * unit,
                fill=COLOURS[stance],
                **span,
            )
    for time in (start + n * step for n in range(0, steps + 1, -(-steps // 7))):
        canvas.line((x(time), bottom), (x(time), bottom + 4), MUTED)
        canvas.label(x(time), bottom + 14, f"{time.day} {time:%b %Y}", "middle", MUTED)
        canvas.label(x(time), bottom + 29, f"{time:%H:%M}" if step < timedelta(days=1) else "", "middle", MUTED)
    if first_debunk and start <= first_debunk <= end:
        canvas.line((x(first_debunk), top - 8), (x(first_debunk), bottom), INK, stroke_dasharray="4 3")
        canvas.label(x(first_debunk), top - 16, "first debunk", "middle")
    canvas.legend(left, 10)
    beyond = f"; {outside:,} more fall outside the chart" if outside else ""
    canvas.label(right, 10, f"each bar is {duration(step / timedelta(hours=1))}, UTC{beyond}", "end", MUTED)
    return canvas.svg()


def _busiest(periods: list[dict]) -> tuple[list[dict], int]:
    """The stretch that fits the chart and holds most, and how many posts it leaves out."""
    width = MOST_BARS * (periods[0]["end"] - periods[0]["start"])
    stretches = (
        [period for period in periods[first : first + MOST_BARS] if period["start"] < opening["start"] + width]
        for first, opening in enumerate(periods)
    )
    best = max(stretches, key=lambda stretch: sum(map(_total, stretch)))
    return best, sum(map(_total, periods)) - sum(map(_total, best))


def _total(period: dict) -> int:
    return sum(period[stance] for stance in REPLY_STANCES)


def growth_curve(story: dict) -> Markup:
    """A story's posts so far, from its first to its last."""
    first, last, counts = story["first_seen"], story["last_seen"], story["curve"]
    canvas, (right, top, bottom) = Canvas(170, 74, f"Posts from {moment(first)} to {moment(last)}"), (168, 3, 40)
    points = " ".join(
        f"{2 + (right - 2) * step / (len(counts) - 1):.1f},{bottom - (bottom - top) * count / counts[-1]:.1f}"
        for step, count in enumerate(counts)
    )
    if last > first:
        canvas.add("polygon", points=f"2,{bottom} {points} {right},{bottom}", fill="#dbe8f0")
        canvas.add("polyline", points=points, fill="none", stroke=ACCENT, stroke_width=1.5)
        canvas.label(2, bottom + 25, f"over {duration((last - first) / timedelta(hours=1))}", fill=MUTED)
    else:
        canvas.line((3, bottom), (3, top), ACCENT, stroke_width=3)
    canvas.line((2, bottom), (right, bottom), MUTED)
    canvas.label(2, bottom + 11, moment(first), fill=MUTED)
    return canvas.svg()


def stances(rows: list[dict], title: str) -> Markup:
    canvas, span = Canvas(WIDTH, 30 + ROW * len(rows), title), WIDTH - LEFT - 110
    canvas.legend(LEFT, 10)
    for place, row in enumerate(rows):
        x, y = float(LEFT), 42 + ROW * place
        canvas.label(LEFT - 10, y, method_name(row["method"]), "end")
        canvas.label(LEFT + span + 8, y, counted(row["replies"], "reply", "replies"), fill=MUTED)
        for stance in filter(row.get, REPLY_STANCES):
            share = row[stance] / row["replies"]
            behind = {"data_under": row["method"], "data_stance": stance}
            tip = f"{row[stance]:,} {stance} ({percent(share)})"
            canvas.add(
                "rect",
                tip=tip,
                x=x,
                y=y - 11,
                width=share * span,
                height=22,
                fill=COLOURS[stance],
                stroke="#fff",
                **behind,
            )
            if share > 0.05:
                canvas.label(
                    x + share * span / 2, y, percent(share), "middle", "#fff" if stance in ("support", "deny") else INK
                )
            x += share * span
    return canvas.svg()


def dei(rows: list[dict], title: str) -> Markup:
    """A dot per method, a thick bar for sampling error and a thin one for all error. An arrow runs off the axis."""
    right, bottom = WIDTH - 170, 10 + ROW * len(rows)
    canvas = Canvas(WIDTH, bottom + 26, title)
    # A ratio's interval can be very long, and would squeeze every estimate into a corner.
    limit = FARTHEST_DEI + max(abs(row["dei"]) for row in rows)
    axis = ticks(
        max(min(0, *(row["dei_low"] for row in rows)), -limit), min(max(0, *(row["dei_high"] for row in rows)), limit)
    )

    def x(value: float) -> float:
        return LEFT + (right - LEFT) * (min(max(value, axis[0]), axis[-1]) - axis[0]) / (axis[-1] - axis[0])

    for value in axis:
        canvas.line((x(value), 4), (x(value), bottom))
        canvas.label(x(value), bottom + 12, f"{value:g}".replace("-", "−"), "middle", MUTED)
    canvas.line((x(0), 4), (x(0), bottom), MUTED)
    for place, row in enumerate(rows):
        y, colour = 22 + ROW * place, MUTED if row["method"] == NO_METHOD else ACCENT
        canvas.label(LEFT - 10, y, method_name(row["method"]), "end")
        canvas.line((x(row["dei_low"]), y), (x(row["dei_high"]), y), colour, stroke_width=1.5)
        if row["labels"] == "model":
            canvas.line((x(row["dei_counted_low"]), y), (x(row["dei_counted_high"]), y), colour, stroke_width=5)
        for end, way in ((row["dei_low"], 7), (row["dei_high"], -7)):
            if not axis[0] <= end <= axis[-1]:
                canvas.add("path", d=f"M{x(end):.1f} {y}l{way} -4v8z", fill=colour)
        fill = colour if row["interval_over"] == "posts" else "#fff"
        canvas.add(
            "circle", cx=x(row["dei"]), cy=y, r=5.5, fill=fill, stroke=colour, stroke_width=2, data_under=row["method"]
        )
        canvas.label(right + 16, y, f"{number(row['dei'])} ({number(row['dei_low'])} to {number(row['dei_high'])})")
    return canvas.svg()


def methods(rows: list[dict], title: str) -> Markup:
    canvas = Canvas(WIDTH, 6 + 24 * len(rows), title)
    for place, row in enumerate(rows):
        y, width = 15 + 24 * place, row["share"] * (WIDTH - LEFT - 130)
        canvas.label(LEFT - 10, y, method_name(row["method"]), "end")
        canvas.add("rect", x=LEFT, y=y - 8, width=width, height=16, fill=ACCENT, data_method=row["method"])
        canvas.label(LEFT + width + 8, y, f"{percent(row['share'])}, {counted(row['posts'], 'post')}")
    return canvas.svg()


def combinations(rows: list[dict], title: str) -> Markup:
    """The graph of Wang, Chao and Yu's Figure 5: an edge per combination, as thick as its replies are many."""
    canvas = Canvas(WIDTH, 250, title)
    nodes = {"refutation": (430, 30), "person": (270, 200), "organization": (590, 200)}
    captions = {
        "refutation+person": (335, 100, "end"),
        "refutation+organization": (525, 100, "start"),
        "person+organization": (430, 222, "middle"),
    }
    for row in rows:
        parts, width = row["method"].split("+"), 1.5 + 9 * row["replies"] / max(1, *(row["replies"] for row in rows))
        style = {"stroke_width": width, "data_under": row["method"]}
        if len(parts) == 2:
            canvas.line(nodes[parts[0]], nodes[parts[1]], ACCENT, **style)
        else:
            for part in parts:
                canvas.line(nodes[part], (430, 135), MUTED, stroke_dasharray="3 4", **style)
            canvas.add("rect", x=375, y=124, width=110, height=38, rx=6, fill="#fff")
        x, y, anchor = captions.get(row["method"], (430, 135, "middle"))
        canvas.label(x, y, f"DEI {number(row['dei'])}", anchor)
        canvas.label(x, y + 15, counted(row["replies"], "reply", "replies"), anchor, MUTED)
    for part, (x, y) in nodes.items():
        canvas.add("rect", x=x - 48, y=y - 15, width=96, height=30, rx=15, fill="#fff", stroke=INK)
        canvas.label(x, y, part, "middle")
    return canvas.svg()

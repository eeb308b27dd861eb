"""The chart of an interval against the number of replies that people have checked."""

from markupsafe import Markup

from rumorscope.report.charts import ACCENT
from rumorscope.report.svg import MUTED, Canvas, ticks
from rumorscope.report.wording import number

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 340, 36, 322, 10, 150
SHORTEST_AXIS = 50


def narrowing(points: list[dict]) -> Markup:
    canvas = Canvas(WIDTH, BOTTOM + 40, "DI under all debunks, with its 95% interval, by replies checked")
    axis = ticks(0, max([SHORTEST_AXIS, *(point["checked"] for point in points)]), 1)

    def place(checked: float, di: float) -> tuple[float, float]:
        return LEFT + (RIGHT - LEFT) * checked / axis[-1], TOP + (BOTTOM - TOP) * (1 - di) / 2

    def path(column: str) -> list[str]:
        return ["{:.1f},{:.1f}".format(*place(point["checked"], point[column])) for point in points]

    canvas.add("polygon", points=" ".join(path("di_high") + path("di_low")[::-1]), fill="#c9deeb")
    for di in (-1, -0.5, 0, 0.5, 1):
        canvas.line(place(0, di), place(axis[-1], di))
        canvas.label(LEFT - 6, place(0, di)[1], number(di, 1), "end", MUTED)
    for checked in axis:
        canvas.label(place(checked, 0)[0], BOTTOM + 12, f"{checked:,.0f}", "middle", MUTED)
    canvas.label((LEFT + RIGHT) / 2, BOTTOM + 30, "replies to debunks checked at random", "middle", MUTED)
    canvas.add("polyline", points=" ".join(path("di")), fill="none", stroke=ACCENT, stroke_width=1.5)
    for last in points[-1:]:
        low, (x, y), high = (place(last["checked"], last[column]) for column in ("di_low", "di", "di_high"))
        canvas.line(low, high, ACCENT, stroke_width=2)
        canvas.add("circle", cx=x, cy=y, r=4, fill=ACCENT)
    return canvas.svg()

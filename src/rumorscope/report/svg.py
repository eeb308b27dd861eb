"""A small canvas for charts that stand alone as files, print well, and need no script."""

import math
import re

from markupsafe import Markup, escape

INK, MUTED, GRID = "#1c2430", "#5b6573", "#e1e5ea"
# From the Okabe-Ito palette, and unlike in lightness too, so that they also differ in grey print.
COLOURS = {"support": "#d55e00", "deny": "#00598c", "query": "#f0cf42", "comment": "#d5dae0"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Canvas:
    def __init__(self, width: int, height: float, title: str) -> None:
        self._size = f'viewBox="0 0 {width} {height:.0f}" width="{width}" height="{height:.0f}"'
        self._shapes = [f"<title>{_text(title)}</title>", '<rect width="100%" height="100%" fill="#fff"/>']

    def add(self, shape: str, text: str = "", *, tip: str = "", **attributes: float | str) -> None:
        written = " ".join(
            f'{name.replace("_", "-")}="{escape(value) if isinstance(value, str) else round(value, 1)}"'
            for name, value in attributes.items()
        )
        self._shapes.append(
            f"<{shape} {written}>{_text(text)}{f'<title>{_text(tip)}</title>' if tip else ''}</{shape}>"
        )

    def label(self, x: float, y: float, text: str, anchor: str = "start", fill: str = INK) -> None:
        self.add("text", text, x=x, y=y + 4, text_anchor=anchor, fill=fill)

    def line(
        self, start: tuple[float, float], end: tuple[float, float], stroke: str = GRID, **attributes: float | str
    ) -> None:
        self.add("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], stroke=stroke, **attributes)  # type: ignore[arg-type]

    def legend(self, x: float, y: float) -> None:
        for place, (stance, colour) in enumerate(COLOURS.items()):
            self.add("rect", x=x + 88 * place, y=y - 6, width=12, height=12, rx=2, fill=colour)
            self.label(x + 88 * place + 17, y, stance)

    def svg(self) -> Markup:
        font = 'font-family="system-ui, sans-serif" font-size="12"'
        return Markup(
            f'<svg xmlns="http://www.w3.org/2000/svg" {self._size} role="img" {font}>{"".join(self._shapes)}</svg>'
        )


def ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """About five round values that span a range."""
    rough = max((high - low) / 5, least_step, 1e-3)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _text(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text))

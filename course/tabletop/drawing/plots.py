"""Line plots, drawn on a card of their own so that they suit a light or a dark page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import NamedTuple

from tabletop.drawing.pictures import INK, IVORY, THREAD, svg, words
from tabletop.drawing.things import CannotDraw

_WIDTH, _HEIGHT = 600, 310
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 580, 40, 260
# Lines differ in their dashes as well as their colours.
_PENS = [("#b45309", "1 5"), ("#1c62b9", "none"), ("#1f7a4a", "8 5"), ("#8b3fb5", "8 5 1 5")]
_MOST_TICKS = 8


class _Axis(NamedTuple):
    """Round numbers that span the values, and the pixels at which they start and end."""

    ticks: list[float]
    start: int
    end: int

    def place(self, value: float) -> int:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start))


def plot(
    xs: Iterable[float], lines: Mapping[str, Iterable[float]], x_label: str = "", y_label: str = ""
) -> None:
    """Plot up to four named lines: `plot([1, 2, 3], {"squares": [1, 4, 9]}, "n", "n × n")`."""
    from IPython.display import display

    if not isinstance(lines, Mapping) or not 0 < len(lines) <= len(_PENS):
        raise CannotDraw('plot() takes one to four named lines: plot(xs, {"mine": ys}).')
    across = _numbers(xs, "its first argument")
    heights = {str(name): _numbers(ys, repr(name)) for name, ys in lines.items()}
    for name, ys in heights.items():
        if len(ys) != len(across):
            raise CannotDraw(f"plot() has {len(across)} x values, but {len(ys)} for {name!r}.")
    label = f"Plot of {y_label or 'y'} against {x_label or 'x'}: " + "; ".join(
        f"{name} is highest at {across[ys.index(max(ys))]:g}" for name, ys in heights.items()
    )
    image = svg(_WIDTH, _HEIGHT, label, _drawn(across, heights, str(x_label), str(y_label)))
    display({"image/svg+xml": image, "text/plain": label}, raw=True)


def _numbers(values: Iterable[float], name: str) -> list[float]:
    found = list(values) if isinstance(values, Iterable) else []
    if not found or not all(isinstance(each, Real) and math.isfinite(each) for each in found):
        raise CannotDraw(f"plot() needs a list of numbers for {name}.")
    # Rounded, so that two values which differ by floating-point error alone are a tie.
    return [float(f"{float(each):.12g}") for each in found]


def _drawn(xs: list[float], lines: dict[str, list[float]], x_label: str, y_label: str) -> str:
    across = _Axis(_ticks(xs), _LEFT, _RIGHT)
    up = _Axis(_ticks([y for ys in lines.values() for y in ys]), _BOTTOM, _TOP)
    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="6" fill="{IVORY}"/>']
    for tick in across.ticks:
        parts.append(words(f"{tick:g}", across.place(tick), _BOTTOM + 18, INK, "middle"))
    for tick in up.ticks:
        y = up.place(tick)
        parts.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="{THREAD}" opacity=".4"/>')
        parts.append(words(f"{tick:g}", _LEFT - 8, y + 4, INK, "end"))
    parts.append(words(x_label, (_LEFT + _RIGHT) // 2, _HEIGHT - 10, INK, "middle"))
    upright = words(y_label, -(_TOP + _BOTTOM) // 2, 18, INK, "middle")
    parts.append(f'<g transform="rotate(-90)">{upright}</g>')
    for number, (name, ys) in enumerate(lines.items()):
        points = sorted((across.place(x), up.place(y)) for x, y in zip(xs, ys, strict=True))
        key = _LEFT + 130 * number
        parts.append(_line(points, *_PENS[number]))
        parts.append(_line([(key, 18), (key + 28, 18)], *_PENS[number]))
        parts.append(words(name, key + 38, 22, INK))
    return "".join(parts)


def _line(points: Sequence[tuple[int, int]], colour: str, dashes: str) -> str:
    joined = "L".join(f"{x} {y}" for x, y in points)
    dots = "".join(f"M{x} {y}h0" for x, y in points)
    return (
        f'<g fill="none" stroke="{colour}"><path d="{dots}" stroke-width="6"/>'
        f'<path d="M{joined}" stroke-width="2" stroke-dasharray="{dashes}"/></g>'
    )


def _ticks(values: list[float]) -> list[float]:
    low, high = min(values), max(values)
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    least = (high - low) / _MOST_TICKS
    power = 10 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= least)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]

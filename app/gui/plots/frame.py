"""Axis scales with their ticks, and the mapping between data and pixels."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from app.report.numbers import scientific, short, to_place
from core.numerics.arrays import EPSILON, Floats

Extent = tuple[float, float]
Ticks = tuple[tuple[float, str], ...]  # a position in view units, and its label
_LINE_HEIGHT = 9
_LEAST_ROOM, _CLOSEST = 0.7, 0.45  # of a panel, and between its ticks, in usual spacings
_DAY = 86_400
_SIXTIETHS = (1, 2, 5, 10, 15, 30)
_CLOCK_STEPS = (*_SIXTIETHS, *(60 * n for n in _SIXTIETHS), *(3600 * n for n in (1, 2, 3, 6, 12)))
_CALENDAR_STEPS = (
    *((step, "s", step / _DAY) for step in _CLOCK_STEPS),
    *((step, "D", step) for step in (1, 2, 7, 14)),
    *((step, "M", step * 30.4) for step in (1, 2, 3, 6)),
    *((step, "Y", step * 365.25) for step in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)),
)


class Scale:
    """A linear axis. The others map data to view units, in which the axis is linear."""

    def to_view(self, values: Floats | float) -> Floats:
        return np.asarray(values, dtype=float)

    def to_data(self, values: Floats | float) -> Floats:
        return np.asarray(values, dtype=float)

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        rough = (high - low) / most
        decade = 10.0 ** math.floor(math.log10(rough))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)
        places = [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return tuple((place, _trimmed(to_place(place, step))) for place in places)


class _Compact(Scale):
    """A linear axis with labels of at most five characters, or else in scientific notation."""

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        ticks = super().ticks(low, high, most)
        if all(len(label) <= 5 for _, label in ticks):
            return ticks
        return tuple((place, scientific(place)) for place, _ in ticks)


class _Logarithmic(Scale):
    def to_view(self, values: Floats | float) -> Floats:
        decades: Floats = np.log10(np.where(np.asarray(values) > 0, values, np.nan))
        return decades

    def to_data(self, values: Floats | float) -> Floats:
        return np.asarray(10.0 ** np.clip(values, -300, 300))

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        low, high = max(low, -300), min(high, 300)
        if high <= low:
            return ()
        if high - low < 1:
            even = LINEAR.ticks(10**low, 10**high, most * 0.8)
            return tuple((math.log10(place), label) for place, label in even if place > 0)
        each = math.ceil((high - low) / most)
        factors = (1, 2, 5) if 3 * (high - low) <= most else (1, 3) if high - low < 2 else (1,)
        decades = range(math.floor(low / each) * each, math.ceil(high) + 1, each)
        values = (
            factor * 10.0**decade for decade in decades if decade >= -300 for factor in factors
        )
        return tuple((math.log10(v), short(v)) for v in values if low <= math.log10(v) <= high)


@dataclass(frozen=True)
class LogWithZero(Scale):
    """Logarithmic above `threshold`, and linear below it, so that 0 has a place `gap` away."""

    threshold: float
    gap: float  # in decades

    @property
    def zero(self) -> float:
        return math.log10(self.threshold) - self.gap

    def to_view(self, values: Floats | float) -> Floats:
        near = self.zero + self.gap * np.minimum(values, self.threshold) / self.threshold
        places = np.where(np.greater(values, self.threshold), LOG.to_view(values), near)
        return np.where(np.less(values, 0), np.nan, places)

    def to_data(self, values: Floats | float) -> Floats:
        share = (np.asarray(values) - self.zero) / self.gap
        return np.where(share > 1, LOG.to_data(values), self.threshold * np.clip(share, 0, 1))

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        zero = ((self.zero, "0"),) if low <= self.zero <= high else ()
        return (*zero, *LOG.ticks(max(low, self.zero + self.gap), high, most))


@dataclass(frozen=True)
class Panels(Scale):
    """A row of panels, each one view unit long, which all show `inner` from `low` to `high`."""

    inner: Scale
    low: float
    high: float

    def share(self, values: Floats) -> Floats:
        """How far across a panel each is; NaN if outside it."""
        with np.errstate(over="ignore"):
            shares = (self.inner.to_view(values) - self.low) / (self.high - self.low)
        return np.where((shares > 0) & (shares < 1), shares, np.nan)

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        """Where those of neighbours would collide, every other panel has labels."""
        room = most / (high - low)
        tried = (self.inner.ticks(self.low, self.high, max(room, n)) for n in (2.5, 4, 6))
        own = next((each for each in tried if each[1:]), ()) if room > _LEAST_ROOM else ()
        shares = [((place - self.low) / (self.high - self.low), label) for place, label in own]
        least, kept = _CLOSEST / room, shares[:1]
        for tick in shares[1:]:
            kept += [tick] if tick[0] - kept[-1][0] >= least else []
        if len(kept) < 2:
            return ()
        each = 1 if 1 + kept[0][0] - kept[-1][0] >= least else 2
        panels = range(math.floor(low / each) * each, math.ceil(high), each)
        return tuple((panel + share, label) for panel in panels for share, label in kept)


class _LogSteps(Scale):
    """Logarithmic, but with room for step 0."""

    def to_view(self, values: Floats | float) -> Floats:
        return np.asarray(np.log10(np.maximum(values, 0) + 1))

    def to_data(self, values: Floats | float) -> Floats:
        return np.asarray(LOG.to_data(values) - 1)

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        each = math.ceil((high - low) / (1.6 * most))
        counts = (
            [0, 1, 2, 5, 10, 20] if high < 1.4 else [0, *(10**k for k in range(each, 10, each))]
        )
        return tuple((math.log10(n + 1), short(n)) for n in counts if math.log10(n + 1) <= high)


class _Calendar(Scale):
    """Days since 1970."""

    def ticks(self, low: float, high: float, most: float) -> Ticks:
        fitting = (step for step in _CALENDAR_STEPS if step[2] >= (high - low) / most)
        step, unit, days = next(fitting, (0, "", 0))
        if not step or low < -719_000 or high > 2_900_000:
            return LINEAR.ticks(low, high, most)
        ends = np.array([low * _DAY, high * _DAY]).astype("datetime64[s]").astype(f"M8[{unit}]")
        origin = -1970 if unit == "Y" else 0
        first, last = (ends.astype(np.int64) - origin).tolist()
        moments = (np.arange(first // step * step, last + 1, step) + origin).astype(f"M8[{unit}]")
        ticks: list[tuple[float, str]] = []
        for moment, seconds in zip(moments, moments.astype("M8[s]").astype(float), strict=True):
            date, _, clock = str(moment).partition("T")
            clock = clock[:5] if days >= 60 / _DAY else clock
            dated = not ticks or seconds % _DAY == 0
            if seconds / _DAY >= low:
                ticks.append(
                    (seconds / _DAY, f"{date[5:]} {clock}" if dated and clock else clock or date)
                )
        return tuple(ticks)


LINEAR, COMPACT, LOG = Scale(), _Compact(), _Logarithmic()
LOG_STEPS, CALENDAR = _LogSteps(), _Calendar()


def _trimmed(label: str) -> str:
    digits, e, exponent = label.partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + e + exponent


@lru_cache(maxsize=64)
def ticks_for(scale: Scale, low: float, high: float, pixels: float, upright: bool) -> Ticks:
    """As many ticks as fit on an axis this many pixels long."""
    if upright:
        most = max(pixels / 34, 2.6)
        ticks = scale.ticks(low, high, most)
        has_room = pixels > 2 * most * _LINE_HEIGHT
        return scale.ticks(low, high, 2 * most) if len(ticks) < 2 and has_room else ticks
    ticks = scale.ticks(low, high, max(pixels / 52, 2.0))
    room = 7.0 * max((len(label) for _, label in ticks), default=0) + 18
    return ticks if room <= 52 else scale.ticks(low, high, max(pixels / room, 2.0))


def printed_ticks(scale: Scale, low: float, high: float, pixels: float, upright: bool) -> Ticks:
    """Closer than on screen, where that gives three: paper has no cursor to read a value by."""
    ticks = ticks_for(scale, low, high, pixels, upright)
    for most in (3, 4, 5, 6, 8):
        closer = scale.ticks(low, high, most)
        if len(ticks) < min(len(closer), 3):
            longest = max(len(label) for _, label in closer)
            room = 1.4 * _LINE_HEIGHT if upright else 7.0 * longest + 6
            gaps = np.diff([place for place, _ in closer]) * pixels / (high - low)
            ticks = closer if (gaps >= room).all() else ticks
    return ticks


@dataclass(frozen=True)
class Frame:
    """What a plot shows, in view units, and its size in pixels."""

    left: float = 0.0
    right: float = 1.0
    bottom: float = 0.0
    top: float = 1.0
    width: float = 100.0
    height: float = 100.0
    x_scale: Scale = LINEAR
    y_scale: Scale = LINEAR
    pixel_ratio: float = 1.0  # device pixels to one of these
    for_print: bool = False
    magnification: float = 1.0  # the widget's pixels to one of these; part of `pixel_ratio`

    def across(self, x: Floats | float) -> Floats:
        with np.errstate(over="ignore"):
            return (self.x_scale.to_view(x) - self.left) * (self.width / (self.right - self.left))

    def down(self, y: Floats | float) -> Floats:
        with np.errstate(over="ignore"):
            return (self.top - self.y_scale.to_view(y)) * (self.height / (self.top - self.bottom))

    def x_at(self, across: Floats | float) -> Floats:
        return self.x_scale.to_data(self.left + across * ((self.right - self.left) / self.width))

    def y_at(self, down: Floats | float) -> Floats:
        return self.y_scale.to_data(self.top - down * ((self.top - self.bottom) / self.height))

    def of_one_panel(self) -> Frame:
        """With the x axis of a single panel, if it has several."""
        scale = self.x_scale
        if not isinstance(scale, Panels):
            return self
        return replace(self, left=scale.low, right=scale.high, x_scale=scale.inner)

    def squared(self, x: Extent, y: Extent) -> tuple[Extent, Extent]:
        """These extents, with one widened so that a unit is as long across as it is up."""
        unit = max((x[1] - x[0]) / self.width, (y[1] - y[0]) / self.height)
        wider, taller = (
            (unit * self.width - x[1] + x[0]) / 2,
            (unit * self.height - y[1] + y[0]) / 2,
        )
        return (x[0] - wider, x[1] + wider), (y[0] - taller, y[1] + taller)

    def xs(self, low: float = -math.inf, high: float = math.inf, spacing: float = 1.0) -> Floats:
        """The x in view from `low` to `high`, about `spacing` pixels apart."""
        first, last = self.x_at(np.array([0.0, self.width])).tolist()
        first, last = max(first, low), min(last, high)
        if first >= last:
            return np.empty(0)
        start, end = self.across(np.array([first, last])).tolist()
        spacing /= 3 if self.for_print else 1
        x = self.x_at(np.linspace(start, end, int((end - start) / spacing) + 2))
        x[0], x[-1] = first, last
        return x

    def grid(self, spacing: float) -> tuple[Floats, Floats]:
        """The x and the y of a grid over the view; y runs from the top down."""
        spacing /= 2 if self.for_print else 1
        x = self.x_at(np.linspace(0, self.width, int(self.width / spacing) + 2))
        return x, self.y_at(np.linspace(0, self.height, int(self.height / spacing) + 2))


def grid_points(x: Floats, y: Floats) -> Floats:
    """Every pair, as (2, points), row by row."""
    return np.stack([np.tile(x, len(y)), np.repeat(y, len(x))])


def drawable(extent: Extent) -> Extent:
    low, high = (min(max(float(end), -1e150), 1e150) for end in extent)
    if not (math.isfinite(low) and math.isfinite(high)):
        return 0.0, 1.0
    least = max(400 * EPSILON * max(abs(low), abs(high)), 1e-280)
    return (low, high) if high - low >= least else (low - least, low + least)


def padded(values: Floats, below: float = 0.06, above: float = 0.06) -> Extent:
    """An extent that holds the finite values, with room to spare as a share of their range."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return 0.0, 1.0
    low, high = float(finite.min()), float(finite.max())
    if high - low <= 8 * EPSILON * abs(high):
        return low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    return low - below * (high - low), high + above * (high - low)


def rounded_out(wanted: Extent) -> Extent:
    """A wider extent on a coarse grid, so that axes hold still under small changes."""
    low, high = drawable(wanted)
    step, spare = 2.0 ** math.floor(math.log2((high - low) / 4)), 0.03 * (high - low)
    return math.floor((low - spare) / step) * step, math.ceil((high + spare) / step) * step

"""Points as dots while they can be told apart, and as a density image beyond that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.gui.plots.frame import Frame
from app.gui.plots.marks import Bars, Dots, HorizontalBars, Image, Mark, Symbol, rgb_of, rgba
from app.gui.theme import viridis, viridis_colour
from core.numerics.arrays import Floats, Indices, Mask
from core.numerics.progress import blocks

MOST_DOTS = 3000
QUICK_POINTS = 30_000  # more than this are binned off the GUI thread
_SHADES = 24
_JUST_UNDER = 1 - 1e-12  # keeps rounding from pushing a point past the last pixel


class Group(NamedTuple):
    """Points that share a symbol, or take their colour from `shades` (0 to 1) on viridis."""

    x: Floats
    y: Floats
    symbol: Symbol
    only: Mask | None = None
    shades: Floats | None = None
    sticks: tuple[Floats, Floats, str] | None = None  # their two ends, and their colour
    reach: Floats | None = None  # of horizontal bars, in that colour


def dot_size(count: int) -> float:
    return 7.0 if count <= 30 else 6.0 if count <= 300 else 4.5 if count <= 1200 else 3.5


def cloud(groups: Sequence[Group], frame: Frame) -> list[Mark]:
    pixel_ratio = min(frame.pixel_ratio, 2.0)
    shape = round(frame.height * pixel_ratio), round(frame.width * pixel_ratio)
    marks: list[Mark] = []
    dense: list[tuple[Group, Floats, Floats | None]] = []
    for group in groups:
        few, counts, sums = _binned(group, frame, shape)
        if counts is None:
            marks += _dots(group, few)
        else:
            spread_sums = None if sums is None else _spread(sums, shape, pixel_ratio)
            dense.append((group, _spread(counts, shape, pixel_ratio), spread_sums))
    return [_density(dense), *marks] if dense else marks


def _binned(
    group: Group, frame: Frame, shape: tuple[int, int]
) -> tuple[Indices, Floats | None, Floats | None]:
    """The rows in view if they are few; else each pixel's count of points, and sum of shades."""
    few: Indices = np.empty(0, dtype=np.intp)
    counts = sums = None
    for part in blocks(len(group.x), 4):
        seen = _in_view(group, part, frame)
        if counts is None:
            seen = few = np.concatenate([few, seen])
            if len(few) <= MOST_DOTS:
                continue
            counts = np.zeros(shape[0] * shape[1], dtype=np.float32)
            sums = None if group.shades is None else np.zeros_like(counts)
        across = frame.across(group.x[seen]) * (shape[1] / frame.width * _JUST_UNDER)
        down = frame.down(group.y[seen]) * (shape[0] / frame.height * _JUST_UNDER)
        cells = down.astype(np.intp) * shape[1] + across.astype(np.intp)
        np.add.at(counts, cells, np.float32(1))
        if sums is not None and group.shades is not None:
            np.add.at(sums, cells, group.shades[seen].astype(np.float32))
    return few, counts, sums


def _in_view(group: Group, part: slice, frame: Frame) -> Indices:
    across, down = frame.across(group.x[part]), frame.down(group.y[part])
    seen = (across >= 0) & (across < frame.width) & (down >= 0) & (down < frame.height)
    return np.flatnonzero(seen if group.only is None else seen & group.only[part]) + int(part.start)


def _dots(group: Group, rows: Indices) -> list[Mark]:
    x, y, symbol = group.x[rows], group.y[rows], group.symbol
    if not len(rows):
        return []
    if group.sticks:
        start, end, colour = group.sticks
        across = [] if group.reach is None else [HorizontalBars(x, y, group.reach[rows], colour)]
        return [Bars(x, start[rows], end[rows], colour), *across, Dots(x, y, symbol)]
    if group.shades is None:
        return [Dots(x, y, symbol)]
    shades = np.rint(np.clip(group.shades[rows], 0, 1) * _SHADES) / _SHADES
    fills = [viridis_colour(shade) for shade in shades.tolist()]
    return [Dots(x, y, replace(symbol, size=symbol.size + 1), fills)]


def _spread(cells: Floats, shape: tuple[int, int], pixel_ratio: float) -> Floats:
    """Each point covers a few pixels, so that a lone outlier can be seen."""
    totals = cells.reshape(shape)
    for _ in range(round(2 * pixel_ratio)):
        totals[1:] += totals[:-1].copy()
        totals[:, 1:] += totals[:, :-1].copy()
    reach = round(pixel_ratio)
    centred = np.zeros_like(totals)
    centred[:-reach, :-reach] = totals[reach:, reach:]
    return np.ldexp(centred, 2 - 2 * round(2 * pixel_ratio))


def _density(dense: list[tuple[Group, Floats, Floats | None]]) -> Image:
    total = sum((counts for _, counts, _ in dense[1:]), dense[0][1])
    peak = max(float(total.max()), 4.0)
    depth = np.sqrt(total * np.float32(63**2 / peak)).astype(np.uint16)
    depth += total > 0
    lone = 63 / peak**0.5
    opacity = np.interp(np.arange(65), [0, max(lone, 1), 64], [0, 0.26, 0.68])

    (first, _, sums), (last, last_counts, _) = dense[0], dense[-1]
    if sums is None and len(dense) == 1:
        return Image(depth.astype(np.uint8), rgba(_ink(first), opacity))
    if len(dense) > 2:
        inks = sum(counts[..., None] * _ink(group).astype(np.float32) for group, counts, _ in dense)
        return Image(rgba(inks / np.maximum(total, 1e-6)[..., None], opacity[depth]))
    mix = np.linspace(0, 1, 64)[:, None]
    colours = _ink(first) * (1 - mix) + _ink(last) * mix if sums is None else viridis()[::4]
    share = (last_counts if sums is None else sums) / np.maximum(total, 1e-6)
    table = rgba(colours[:, None, :], opacity[None, :]).reshape(-1, 4)
    return Image(table.take((np.clip(share, 0, 1) * 63).astype(np.uint16) * 65 + depth, axis=0))


def _ink(group: Group) -> Floats:
    return rgb_of(group.symbol.fill or group.symbol.edge or "#000000")

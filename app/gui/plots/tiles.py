"""The features of two inputs, as small pictures with their weights."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.gui.plots.frame import Frame, grid_points
from app.gui.plots.items import PaintedItem
from app.gui.plots.marks import Bytes, Mark, pen, signed_colours
from app.gui.state.view import View
from app.gui.theme import Theme, font, with_minus
from app.report.numbers import short
from core.data.domain import Domain
from core.functions.bases import Basis, Gaussian
from core.functions.bases.basis import Form
from core.functions.predictor import LinearPredictor, Predictor
from core.numerics.arrays import Floats, Mask
from core.numerics.caching import cached_on_data

_TILE_SAMPLES = 20
_LEAST_TILE = 24
_HEADROOM, _LABELS = 21, 34  # pixels above the tiles, and for the two labels of each


def tiles_of(
    predictor: Predictor, coefficients: Floats, form: Form, view: View, unused: Mask
) -> Mark:
    """`unused` says, for each of the predictor's terms, whether its weight is 0."""
    weights, columns = predictor.weights(coefficients, form), 0
    if isinstance(predictor, LinearPredictor):
        terms = list(range(predictor.bias, predictor.size))
        images, peaks = _basis_tiles(predictor.domain, predictor.basis, form, view.theme)
        strengths: Floats = weights[terms] * peaks
        columns = predictor.basis.count if isinstance(predictor.basis, Gaussian) else 0
    else:
        terms, values = predictor.parts(_tile_points(predictor.domain), coefficients, True)
        images, strengths = _tiles(values, view.theme)
    names = [*map(predictor.terms_in(form).__getitem__, terms)]
    strengths = np.where(unused[terms], 0.0, strengths if view.weighted else 1.0)
    weights = np.where(unused, 0.0, weights)
    lit = terms.index(view.lit_term) if view.lit_term in terms else None
    return _Tiles(images, names, weights[terms], strengths, lit, view.theme, columns)


def _tile_points(domain: Domain) -> Floats:
    x, y = (
        np.linspace(low, high, _TILE_SAMPLES)
        for low, high in zip(domain.low, domain.high, strict=True)
    )
    return grid_points(x, y[::-1])


@cached_on_data(2)
def _basis_tiles(
    domain: Domain, basis: Basis, form: Form, theme: Theme
) -> tuple[list[tuple[QImage, QImage]], Floats]:
    predictor = LinearPredictor(basis, domain)
    return _tiles(predictor.parts(_tile_points(domain), np.empty(0), False, form)[1], theme)


def _tiles(values: Floats, theme: Theme) -> tuple[list[tuple[QImage, QImage]], Floats]:
    """For each function, its picture for a positive weight and for a negative one; and its peak."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    peaks = np.abs(values).max(axis=1)
    leans = (values / np.where(peaks > 0, peaks, 1)[:, None]).reshape(
        -1, _TILE_SAMPLES, _TILE_SAMPLES
    )
    table = signed_colours(theme)
    cells = np.rint(127 * leans + 127).astype(np.uint8)
    return [(_image(table[c]), _image(table[254 - c])) for c in cells], peaks


def _image(pixels: Bytes) -> QImage:
    return QImage(pixels.data, _TILE_SAMPLES, _TILE_SAMPLES, QImage.Format.Format_RGBA8888).copy()


@dataclass(frozen=True, eq=False)
class _Tiles:
    images: list[tuple[QImage, QImage]]
    names: list[str]
    weights: Floats
    strengths: Floats  # how much each adds to the fit, with its sign
    lit: int | None
    theme: Theme
    columns: int  # 0 for as many as fit best
    item_type = PaintedItem

    def show(self, item: PaintedItem, frame: Frame) -> None:
        item.set_painter(partial(self._paint, frame=frame))

    def _paint(self, painter: QPainter, frame: Frame) -> None:
        count, width, height = len(self.images), frame.width, frame.height - _HEADROOM
        if not count:
            return

        def side_with(columns: int) -> float:
            return min(width / columns - 6, height / math.ceil(count / columns) - _LABELS, 110.0)

        columns = max(range(1, count + 1), key=side_with)
        columns = (
            self.columns if self.columns and side_with(self.columns) >= _LEAST_TILE else columns
        )
        side = int(side_with(columns))
        if side < _LEAST_TILE:  # no room for all: show those that matter most
            side, columns = _LEAST_TILE, max(int(width / (_LEAST_TILE + 12)), 1)
        room = columns * max(int(height / (side + _LABELS)), 1)
        sizes = np.abs(self.strengths)
        chosen = np.sort(np.argsort(-sizes, kind="stable")[:room]).tolist()
        title = "Features" if len(chosen) == count else f"The strongest {len(chosen)} of {count}"
        painter.setFont(font(11))
        painter.setPen(pen(self.theme.muted))
        painter.drawText(4, 13, title)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setFont(font(10))
        for place, index in enumerate(chosen):
            row, column = divmod(place, columns)
            # A grid of bumps lies as it does on the plane, with the first row at the bottom.
            row = columns - 1 - row if columns == self.columns and room >= count else row
            left = round((column + 0.5) * width / columns - side / 2)
            box = QRectF(left, _HEADROOM + 13 + row * (side + _LABELS), side, side)
            self._paint_tile(painter, index, box, float(sizes[index] / (sizes.max() or 1)))

    def _paint_tile(self, painter: QPainter, index: int, box: QRectF, share: float) -> None:
        theme, lit, centred = self.theme, index == self.lit, Qt.AlignmentFlag.AlignCenter
        unused = self.weights[index] == 0
        painter.setOpacity(0.06 if unused and not share else 0.12 + 0.88 * share**0.7)
        painter.drawImage(box, self.images[index][int(self.strengths[index] < 0)])
        painter.setOpacity(0.35 if unused and not (share or lit) else 1)
        painter.setBrush(QColor(0, 0, 0, 0))
        painter.setPen(pen(theme.exact, 2) if lit else pen(theme.border, 0))
        painter.drawRect(box.adjusted(-0.5, -0.5, 0.5, 0.5))
        label = QRectF(box.center().x() - 24, box.top() - 13, 48, 12)
        painter.setPen(pen(theme.muted))
        painter.drawText(label, centred, self.names[index])
        painter.setPen(pen(theme.text))
        weight = with_minus(short(self.weights[index], 2))
        painter.drawText(label.translated(0, box.height() + 14), centred, weight)
        painter.setOpacity(1)

"""Overlays: the predictive density at the cursor, read-off guides, and selection halos."""

import numpy as np
from PySide6.QtCore import QPointF

from app.gui.plots.captions import BOTTOM_LEFT, Note
from app.gui.plots.cloud import Group, cloud
from app.gui.plots.frame import Frame
from app.gui.plots.markers import Markers
from app.gui.plots.marks import Area, Dots, Mark, Symbol, band, level_line, upright_line
from app.gui.state.view import View
from app.gui.theme import Theme, faded
from app.pipeline import Analysis
from app.report.numbers import short, with_error
from core.data.dataset import Dataset, RowSet

_BELL_PIXELS = 44.0


def bell(analysis: Analysis, place: QPointF, theme: Theme, frame: Frame) -> list[Mark]:
    """The density of y at the cursor's x, drawn sideways from the curve."""
    x = float(frame.x_at(place.x()))
    predicted = analysis.predict_intervals(x)
    y, sd = float(predicted.y[0]), float(predicted.sd[0])
    marks: list[Mark] = []
    if sd > 0:
        z = np.linspace(-3.3, 3.3, 61)
        across = place.x() + _BELL_PIXELS * np.exp(-z * z / 2)
        down = np.nan_to_num(frame.down(y + sd * z), nan=frame.height)
        marks.append(Area(across, down, faded(theme.exact, 0.22), theme.exact))
    text = with_error(y, sd) if sd > 0 else short(y, 4)
    if not analysis.fit.predictor.domain.covers(np.array([[x]]))[0]:
        text += ", extrapolated"
    at = place.x() + 6 + (_BELL_PIXELS if sd > 0 else 0), float(frame.down(y)) - 3
    if np.isfinite(at[1]):
        marks.append(Dots(x, y, Symbol(theme.exact, theme.paper, 8)))
        marks.append(Note(text, theme.exact, BOTTOM_LEFT, backing=theme.paper, at=at))
    return marks


def guides(analysis: Analysis, view: View, frame: Frame) -> list[Mark]:
    theme, marks = view.theme, list[Mark]()
    if view.read_range:
        x = frame.xs(min(view.read_range), max(view.read_range))
        ends = np.stack([np.zeros(len(x)), analysis.predict(x)])
        marks += band(frame, x, ends, faded(theme.exact, 0.16))
    if view.read_level is not None:
        marks.append(level_line(frame, view.read_level, theme.muted))
    if view.read_at is not None:
        y = analysis.predict(view.read_at)
        marks.append(upright_line(frame, view.read_at, theme.muted))
        marks.append(Dots(view.read_at, y, Symbol(theme.paper, theme.exact, 8, edge_width=2)))
    return marks


def halos(markers: Markers, data: Dataset, rows: RowSet, colour: str, frame: Frame) -> list[Mark]:
    x, y = markers.places(data.points(rows.rows))
    return cloud([Group(x, y, Symbol(colour, size=markers.size + 8))], frame)

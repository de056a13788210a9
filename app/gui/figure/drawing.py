"""A figure, laid out on white at the size that its settings give."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from app.document.figure_settings import CORNERS, MM_AN_INCH, FigureSettings
from app.gui.figure.content import Content
from app.gui.figure.legend import Legend, clear_places, in_corner
from app.gui.figure.lettering import TEXT_SIZE, TextBlock
from app.gui.figure.plots import Plots
from app.gui.plots.captions import Key
from app.gui.plots.cloud import MOST_DOTS
from app.gui.plots.scene_plot import DescentCurve
from app.gui.theme import PRINT, faded

_POINTS_AN_INCH = 72
_EDGE = 4.0
_MOST_CAPTION, _MOST_LEGEND = 0.3, 0.3  # shares of the height; beside the plot, of the width


class Figure:
    """Its units are the pixels of the plots. Their size on paper is what makes the font's true.

    `notes` says what could not be drawn as the settings ask. Raises NoRoomError.
    """

    def __init__(
        self, content: Content, settings: FigureSettings, descending: DescentCurve | None = None
    ) -> None:
        self._content, self._settings = content, settings
        self.millimetres = QSizeF(settings.width, settings.height)
        self._units_an_inch = TEXT_SIZE * _POINTS_AN_INCH / settings.font_size
        self.size = self.millimetres * (self._units_an_inch / MM_AN_INCH)
        self.notes: list[str] = []
        self.plots = Plots(content, settings, descending)

        area = QRectF(QPointF(), self.size).adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
        self._title = TextBlock([[settings.title]], area.width(), bold=True)
        self._caption = self._fitting_caption(area)
        area.setTop(area.top() + self._title.height + self._caption.height)
        self._shown = len(self._keys())
        self._legend_shape: tuple[float, bool, float] = area.width(), False, area.height()
        self.legend_box = self._arrange(area)
        self.notes += self.plots.notes

    def set_resolution(self, dpi: float) -> None:
        """Of the image that stands for many points."""
        for plot in self.plots.each:
            plot.set_pixel_ratio(dpi / self._units_an_inch)

    def prepare(self) -> None:
        """The slow part of drawing many points, which another thread may do beforehand."""
        for plot in self.plots.each:
            for layer in plot.layers:
                layer.prepare(plot.frame)

    def paint(self, painter: QPainter) -> None:
        """In its own units."""
        whole = QRectF(QPointF(), self.size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(whole, QColor("white"))
        self.plots.paint(painter)
        painter.setClipRect(whole)  # or Qt's SVG keeps the clip of the last item
        self.plots.paint_axes(painter)
        self._title.paint(painter, _EDGE, _EDGE)
        self._caption.paint(painter, _EDGE, _EDGE + self._title.height)
        if self._shown:
            painter.fillRect(self.legend_box, QColor(faded(PRINT.paper, 0.85)))
            self._legend().paint(painter, self.legend_box.topLeft())

    def close(self) -> None:
        for plot in self.plots.each:
            plot.deleteLater()

    def _fitting_caption(self, area: QRectF) -> TextBlock:
        """As much of the equation and its values as leaves room for the plot."""
        edits = self._content.analysis.project.edits
        edited = [f"Data {edits}"] if edits else []
        if not self._settings.equation:
            return TextBlock([edited], area.width())
        model, values, of_groups = self._content.caption
        groups = [
            [f"{self._settings.name_of(name) or name}: {phrases[0]}", *phrases[1:]]
            for name, phrases in of_groups.items()
            if phrases
        ]
        for paragraphs, lacking in (
            ([model + values, *groups], ""),
            ([model], "the fitted values"),
        ):
            caption = TextBlock([*paragraphs, edited], area.width())
            if caption.height <= _MOST_CAPTION * area.height():
                self.notes += [f"There is no room for {lacking}."] if lacking else []
                return caption
        self.notes.append("There is no room for the equation.")
        return TextBlock([edited], area.width())

    def _keys(self) -> list[Key]:
        if self._settings.legend == "none":
            return []
        named = (replace(key, text=self._settings.name_of(key.text)) for key in self.plots.keys)
        return [key for key in named if key.text]

    def _legend(self) -> Legend:
        keys = self._keys()
        if cut := keys[self._shown :]:
            keys = [*keys[: self._shown], Key(f"and {len(cut):,} more", PRINT.paper)]
        return Legend(keys, *self._legend_shape)

    def _arrange(self, area: QRectF) -> QRectF:
        """Lay out the plots, and return the legend's box."""
        place = self._settings.legend
        if not self._shown:
            self.plots.arrange(area)
            return QRectF()
        if place in CORNERS:
            self.plots.arrange(area)
            plot = self.plots.box
            self._legend_shape = 0.9 * plot.width(), True, 0.9 * plot.height()
            self._cut_legend_to(plot.size())
            return in_corner(self._legend().size, plot, place)
        if place == "auto" and (box := self._clear_place(area)):
            return box
        if place == "right":
            self._legend_shape = _MOST_LEGEND * area.width(), True, area.height() - 2 * _EDGE
            size = self._cut_legend_to(QSizeF(area.width() / 2, area.height()))
            self.plots.arrange(area.adjusted(0, 0, -size.width() - _EDGE, 0))
            return QRectF(QPointF(area.right() - size.width(), self.plots.box.top()), size)
        self._legend_shape = area.width(), False, area.height()
        size = self._cut_legend_to(QSizeF(area.width(), _MOST_LEGEND * area.height()))
        self.plots.arrange(area.adjusted(0, size.height() + _EDGE / 2, 0, 0))
        left = min(self.plots.box.left(), area.right() - size.width())
        return QRectF(QPointF(left, area.top() + _EDGE / 2), size)

    def _clear_place(self, area: QRectF) -> QRectF | None:
        """Inside the plot. A slow drawing is not made twice just to look for one."""
        scene = self.plots.scene
        if len(scene.project.data.base.points) > MOST_DOTS or scene.view.uncertainty == "refits":
            return None
        self.plots.arrange(area)
        plot, ink = self.plots.box, self.plots.ink()
        for stacked in (True, False):
            self._legend_shape = 0.9 * plot.width(), stacked, 0.9 * plot.height()
            if box := next(clear_places(self._legend().size, plot, ink), None):
                return box
        return None

    def _cut_legend_to(self, room: QSizeF) -> QSizeF:
        count = self._shown
        while (size := self._legend().size).boundedTo(room) != size and self._shown > 1:
            self._shown = min(self._shown - 1, round(0.9 * self._shown))
        if self._shown < count:
            self.notes.append(f"The legend has room for {self._shown} of its {count:,} entries.")
        return size

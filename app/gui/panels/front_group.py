"""Says which group some figures are of, and lets the user bring another forward."""

from functools import lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from app.gui.plots.markers import group_symbol
from app.gui.plots.marks import Symbol
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.theme import Theme
from app.gui.widgets.controls import Picker
from core.errors import FitError

_ICON_PIXELS = 48  # enough for Present on a dense screen
_TIP = "The group that this is of. Pick another to bring it forward, or press [ or ]."


def group_icon(theme: Theme, group: int) -> QIcon:
    return _icon(group_symbol(theme, group))


@lru_cache(maxsize=32)
def _icon(symbol: Symbol) -> QIcon:
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    size = _ICON_PIXELS * (0.74 if symbol.shape in ("o", "s") else 0.92)  # to look equally large
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(_ICON_PIXELS / 2, _ICON_PIXELS / 2)
        painter.scale(size, size)
        painter.fillPath(Symbols[symbol.shape], QColor(symbol.fill or ""))
    return QIcon(pixmap)


class FrontGroupPicker(Picker):
    """It lists the groups that have a fit."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(name, _TIP, lambda group: store.set_view(group=group))
        self._store = store
        self._marked: tuple[object, ...] = ()
        self.setProperty("role", "quiet")
        self.setIconSize(QSize(11, 11))
        Redraw(self, self._draw, lazy=True)

    def _draw(self) -> None:
        analysis, theme = self._store.analysis, self._store.view.theme
        groups = analysis.groups.results if analysis and analysis.groups else ()
        fitted = [k for k, result in enumerate(groups) if not isinstance(result, FitError)]
        items = [(analysis.project.group_title(k), k) for k in fitted if analysis]
        self.offer(items, analysis.group if analysis else None)
        if (items, theme) != self._marked:
            self._marked = items, theme
            for place, group in enumerate(fitted):
                self.setItemIcon(place, group_icon(theme, group))

"""Magnify the plots, and the sizes of widgets that a style sheet does not reach."""

from collections.abc import Callable

from PySide6.QtWidgets import QTableView, QWidget

from app.gui.plots.plot import Plot


def magnify(root: QWidget, factor: float) -> None:
    """This widget and all within it. The factor is of their own sizes, so 1 restores those."""
    for widget in (root, *root.findChildren(QWidget)):
        if isinstance(widget, Plot):
            widget.magnify(factor)
            continue
        if isinstance(widget, QTableView):
            rows = widget.verticalHeader()
            _scale(
                widget, "row height", rows.defaultSectionSize(), rows.setDefaultSectionSize, factor
            )
        if widget.minimumWidth() == widget.maximumWidth():
            _scale(widget, "width", widget.minimumWidth(), widget.setFixedWidth, factor)
        if widget.minimumHeight() == widget.maximumHeight():
            _scale(widget, "height", widget.minimumHeight(), widget.setFixedHeight, factor)


def _scale(
    widget: QWidget, name: str, size: int, resize: Callable[[int], None], factor: float
) -> None:
    """The widget remembers its own size, unless its panel has since given it another."""
    own, magnified = widget.property(f"own {name}"), widget.property(f"magnified {name}")
    own = own if size == magnified else size
    wanted = round(own * factor)
    widget.setProperty(f"own {name}", own)
    widget.setProperty(f"magnified {name}", wanted)
    if wanted != size:
        resize(wanted)

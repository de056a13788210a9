"""Choose what goes on a figure, beside a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QFormLayout,
    QGridLayout,
    QLabel,
    QPushButton,
    QWidget,
)

from app.document.figure_settings import LEGEND_PLACES, MM_AN_INCH, FigureSettings
from app.gui.dialogs.figure_fields import AxisFields, LegendNames, SizeFields, SpinBox
from app.gui.figure.content import Content
from app.gui.figure.devices import render
from app.gui.figure.drawing import Figure
from app.gui.plots.scenes import CurveScene
from app.gui.state.jobs import Worker
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    LineEdit,
    Picker,
    boxed,
    button,
    check,
    column,
    describe,
    link,
    row,
)
from core.errors import BasisFitError

_PREVIEW, _CONTROLS_WIDTH = (640, 520), 360
_MOST_PREVIEW_DPI = 160  # so that a small figure looks small
_FORMATS = [("PDF", ".pdf"), ("SVG", ".svg"), ("PNG", ".png")]
_PLACES = {"auto": "Clear of the data", "above": "Above the plot", "right": "Beside the plot"}
_PARTS = {
    "equation": ("Equation", "Write the equation and its values above the plot."),
    "residuals": ("Residuals", "Add the residuals below the plot."),
    "confidence_band": ("Confidence band", "Shade where the true curve may lie."),
    "prediction_band": ("Prediction band", "Shade where a new point may lie."),
    "components": ("Components", "Draw each term of a sum, or each basis function, of one curve."),
    "grid": ("Grid", "Rule the plot at its ticks."),
}


class FigureDialog(QDialog):
    """However it is closed, `settings` holds what was chosen."""

    def __init__(
        self,
        parent: QWidget,
        content: Content,
        worker: Worker,
        save: Callable[[FigureSettings, str], bool],
        copy: Callable[[FigureSettings], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._content, self._worker, self._suffix = content, worker, ".pdf"
        self.settings = content.analysis.project.figure
        self._due = QTimer(self, singleShot=True)  # keys that come in a burst draw once
        self._due.timeout.connect(self._preview)
        self.finished.connect(self._due.stop)
        self.finished.connect(worker.drop)

        def save_and_close() -> None:
            if save(self.settings, self._suffix):
                self.accept()

        def copy_and_close() -> None:
            copy(self.settings)
            self.accept()

        form = self._form()
        reset = link("Reset", "Go back to the default figure.", self._reset)
        close = button("Close", "Keep these settings in the project.", self.accept)
        self._copy = button("Copy", "Put the figure on the clipboard, as an image.", copy_and_close)
        self._save = button("Save…", "Save the figure as a file.", save_and_close)
        controls = boxed(column(form, STRETCH, row(reset, STRETCH, close, self._copy, self._save)))
        controls.setFixedWidth(_CONTROLS_WIDTH)
        self._picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        describe(self._picture, "Preview", "The figure, as it will be saved.")
        self._picture.setFixedSize(*_PREVIEW)
        self.note = Label(role="muted", wraps=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.note.setFixedSize(_PREVIEW[0], 34)
        layout = row(column(self._picture, self.note), controls, spacing=16)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self._save.setDefault(True)  # once it is in the dialog
        for each in (*self.findChildren(QAbstractButton), *self.findChildren(Picker)):
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that a click ends any typing
        self._display()
        self._preview()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field ends its editing, and does not save."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not is_enter or isinstance(self.focusWidget(), QPushButton):
            super().keyPressEvent(event)

    def _form(self) -> QFormLayout:
        change, form = self._change, QFormLayout()
        form.setVerticalSpacing(6)
        self._title = LineEdit("Title", "A line above the figure.", placeholder="None")
        self._title.textEdited.connect(lambda text: change(title=text))
        form.addRow("Title", self._title)
        self._axes = {
            name: AxisFields(name, index, self._content, partial(self._change_axis, name))
            for index, name in enumerate("xy")
        }
        for name, fields in self._axes.items():
            form.addRow(f"{name} axis", fields.title)
            form.addRow("", fields.range)
        self._place = Picker("Legend", "Where the legend goes.", lambda at: change(legend=at))
        self._place.offer([(_PLACES.get(at, at.capitalize()), at) for at in LEGEND_PLACES], "auto")
        self._names = LegendNames(lambda names: change(legend_names=names))
        form.addRow("Legend", self._place)
        form.addRow("", self._names)
        self._parts, grid = {}, QGridLayout()
        for index, (name, (text, tip)) in enumerate(_PARTS.items()):
            self._parts[name] = check(text, tip, partial(self._tick, name))
            grid.addWidget(self._parts[name], *divmod(index, 2))
        grid.setContentsMargins(0, 3, 0, 8)
        grid.setVerticalSpacing(8)
        form.addRow("Show", grid)
        self._size = SizeFields(change)
        form.addRow("Size", self._size.preset)
        form.addRow("", self._size.sides)
        form.addRow("Font size", self._size.font_size)
        self._format = Picker("Format", "PDF and SVG stay sharp at any size.", self._set_format)
        self._format.offer(_FORMATS, self._suffix)
        self._dpi = SpinBox("Resolution", "Of a PNG, and of a copy.", lambda dpi: change(dpi=dpi))
        form.addRow("Format", row(self._format, self._dpi))
        return form

    def _tick(self, name: str, ticked: bool) -> None:
        self._change(**{name: ticked})

    def _change_axis(self, name: str, **changes: Any) -> None:
        self._change(**{name: replace(getattr(self.settings, name), **changes)})

    def _change(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)
        self._size.display(self.settings)
        self._due.start()

    def _reset(self) -> None:
        self.settings = FigureSettings()
        self._display()
        self._due.start()

    def _display(self) -> None:
        settings, scene = self.settings, self._content.scene(self.settings)
        self._title.setText(settings.title)
        for name, fields in self._axes.items():
            fields.display(getattr(settings, name), scene)
        self._place.select(settings.legend)
        is_curve = isinstance(scene, CurveScene)
        possible = {
            "confidence_band": is_curve,
            "prediction_band": is_curve and self._content.is_one_fit and not scene.project.labels,
            "components": self._content.has_components,
        }
        for name, box in self._parts.items():
            box.setEnabled(possible.get(name, True))
            ticked = getattr(scene.view if name.endswith("band") else settings, name)
            box.setChecked(ticked and box.isEnabled())
        self._size.display(settings)
        self._dpi.display(settings.dpi, (30, 4800), " dpi", 0)

    def _set_format(self, suffix: str) -> None:
        self._suffix = suffix

    def _preview(self) -> None:
        settings = self.settings
        fitting = min(_PREVIEW[0] / settings.width, _PREVIEW[1] / settings.height) * MM_AN_INCH
        dpi = min(fitting, _MOST_PREVIEW_DPI) * self.devicePixelRatioF()
        try:
            figure = Figure(self._content, settings)
        except BasisFitError as error:
            self._worker.drop()
            self._show(QImage(), [str(error)])
            return

        def paint(_: None) -> None:
            image = render(figure, ".png", dpi)
            assert isinstance(image, QImage)
            self._show(image, figure.notes)

        self._names.display([key.text for key in figure.plots.keys], settings)
        figure.set_resolution(dpi)
        self._worker.run(figure.prepare, paint, "Drawing the figure")

    def _show(self, image: QImage, notes: list[str]) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self._picture.setPixmap(QPixmap.fromImage(image))
        faults = [fields.fault for fields in self._axes.values() if fields.fault]
        self.note.setText(" ".join([*faults, *notes]))
        for each in (self._copy, self._save):
            each.setEnabled(not image.isNull())

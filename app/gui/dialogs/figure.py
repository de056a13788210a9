"""Choose what goes on a figure, with a preview."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QLabel, QWidget

from app.gui.figure import FigureOptions
from app.gui.widgets.controls import STRETCH, Picker, button, check, column, describe, row

_PREVIEW = 600, 400
_FORMATS = [("PDF", ".pdf"), ("SVG", ".svg"), ("PNG", ".png")]


class FigureDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        draw: Callable[[FigureOptions, float, Callable[[QImage], None]], None],
        save: Callable[[FigureOptions, str, float], bool],
        copy: Callable[[FigureOptions, float], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._draw, self._suffix = draw, ".pdf"
        self.format = Picker("Format", "PDF and SVG stay sharp at any size.", self._set_format)
        self.format.offer(_FORMATS, self._suffix)
        self.inches_wide = self._spin("Width", " in", 3, 30, FigureOptions.width)
        self.inches_high = self._spin("Height", " in", 2.5, 30, FigureOptions.height)
        self.dpi = self._spin("Resolution", " dpi", 30, 4800, 300, decimals=0)
        self.equation = check("Equation", "Write the equation above the plot.", self._preview)
        self.residuals = check("Residuals", "Add the residuals below the plot.", self._preview)
        self._form = QFormLayout()
        for control in (self.format, self.inches_wide, self.inches_high, self.dpi):
            self._form.addRow(control.accessibleName(), control)

        def save_and_close() -> None:
            if save(self.options, self._suffix, self.dpi.value()):
                self.accept()

        def copy_and_close() -> None:
            copy(self.options, self.dpi.value())
            self.accept()

        self.save = button("Save…", "Save the figure as a file.", save_and_close)
        self.save.setDefault(True)
        self.copy = button("Copy", "Put the figure on the clipboard, as an image.", copy_and_close)
        self._picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._picture.setFixedSize(*_PREVIEW)
        controls = column(
            self._form, self.equation, self.residuals, STRETCH, row(self.copy, self.save), spacing=8
        )
        layout = row(self._picture, controls, spacing=16)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self._set_format(self._suffix)
        self._preview()

    @property
    def options(self) -> FigureOptions:
        size = self.inches_wide.value(), self.inches_high.value()
        return FigureOptions(*size, self.equation.isChecked(), self.residuals.isChecked())

    def _spin(
        self, name: str, unit: str, low: float, high: float, value: float, decimals: int = 2
    ) -> QDoubleSpinBox:
        spin = QDoubleSpinBox(
            suffix=unit, decimals=decimals, minimum=low, maximum=high, value=value
        )
        describe(spin, name, f"The figure's {name.lower()}.")
        spin.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        spin.setKeyboardTracking(False)
        spin.valueChanged.connect(self._preview)
        return spin

    def _set_format(self, suffix: str) -> None:
        self._suffix = suffix
        self._form.setRowVisible(self.dpi, suffix == ".png")

    def _preview(self, *_: object) -> None:
        options = self.options
        dpi = min(_PREVIEW[0] / options.width, _PREVIEW[1] / options.height)
        self._draw(options, dpi * self.devicePixelRatioF(), self._show)

    def _show(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self._picture.setPixmap(QPixmap.fromImage(image))

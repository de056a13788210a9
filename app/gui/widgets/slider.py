"""A slider with a box to type in, and perhaps an Auto switch."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from app.gui.state.store import Store
from app.gui.widgets.controls import ElidedLabel, Label, NumberEdit, check, column, describe, row
from app.report.numbers import short
from core.errors import BasisFitError
lazy from app.io.typed_values import NumberError, parse_number

_RADIUS = 7
_STEPS_A_DECADE = 40


@dataclass(frozen=True)
class SliderRange:
    """What a slider runs over: whole numbers, or decades that may start from an exact 0."""

    low: float
    high: float
    whole: bool = False
    from_zero: bool = False

    def position(self, value: float) -> int:
        if self.whole:
            return round(value)
        if value <= 0:
            return self.ends[0]
        return round(_STEPS_A_DECADE * math.log10(min(max(value, self.low), self.high)))

    def value(self, position: int) -> float:
        if self.whole:
            return position
        if self.from_zero and position < self.position(self.low):
            return 0.0
        return float(f"{10 ** (position / _STEPS_A_DECADE):.3g}")

    @property
    def ends(self) -> tuple[int, int]:
        return self.position(self.low) - 12 * self.from_zero, self.position(self.high)


class Slider(QSlider):
    """A press anywhere takes the handle there. Past `danger` the groove is red."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.danger: int | None = None
        self.setFixedHeight(2 * _RADIUS + 4)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def _radius(self) -> float:
        """Of the handle, which grows with the slider's height."""
        return self.height() / 2 - 2

    def across(self, position: int) -> float:
        share = (position - self.minimum()) / max(self.maximum() - self.minimum(), 1)
        return self._radius + 1 + min(max(share, 0), 1) * (self.width() - 2 * self._radius - 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, middle, handle = self.palette(), self.height() / 2, self.across(self.value())
        grooves = [(0.0, self.width(), palette.mid()), (0.0, handle, palette.accent())]
        if self.danger is not None and self.danger < self.maximum():
            grooves.append((self.across(self.danger), self.width(), palette.brightText()))
        half = 2 * self._radius / _RADIUS  # of the groove's thickness
        radius = self._radius + 0.5 - half / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for start, end, brush in grooves:
                painter.setBrush(brush)
                painter.drawRoundedRect(
                    QRectF(start, middle - half, end - start, 2 * half), half, half
                )
            painter.setPen(QPen(palette.accent(), half))
            painter.setBrush(palette.accent() if self.hasFocus() else palette.base())
            painter.drawEllipse(QPointF(handle, middle), radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            share = (event.position().x() - self._radius - 1) / (
                self.width() - 2 * self._radius - 2
            )
            self.setValue(round(self.minimum() + share * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class SliderControl(QWidget):
    """`choose` gets the new value, or None for Auto; it may raise to refuse one.

    `label` takes the place of the name as plain text.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        choose: Callable[[float | None], None],
        automatic: bool = False,
        compact: bool = False,
        label: QWidget | None = None,
    ) -> None:
        super().__init__()
        self._store, self._name, self._choose = store, name, choose
        self._slider_range, self._value = SliderRange(0, 1, whole=True), 0.0
        self._text = ""
        self.slider, self.box = (
            Slider(),
            NumberEdit(f"{name} value", "", "0.00e−00" if automatic else "0.000"),
        )
        self.note = ElidedLabel(role="caption")
        self.auto = check("Auto", f"Let BasisFit choose the {name.lower()}.", self._toggle_auto)
        self.auto.setAccessibleName(f"Automatic {name}")
        label = label or Label(name)
        if compact:
            self.setLayout(row(label, self.slider, self.box, spacing=8))
        else:
            heading = row(label, self.note, *([self.auto] if automatic else []), self.box)
            self.setLayout(column(heading, self.slider, spacing=0))
        self.slider.sliderPressed.connect(store.begin_gesture)
        self.slider.sliderReleased.connect(store.end_gesture)
        self.slider.valueChanged.connect(self._slid)
        self.box.editingFinished.connect(self._typed)
        self.box.returnPressed.connect(self.slider.setFocus)

    def explain(self, tip: str) -> None:
        if tip != self.slider.accessibleDescription():
            describe(self.slider, self._name, tip)
            describe(self.box, f"{self._name} value", tip)

    def display(
        self,
        slider_range: SliderRange,
        value: float | None,
        auto: bool = False,
        danger: float | None = None,
    ) -> None:
        slider = self.slider
        self.auto.setChecked(auto)
        slider.blockSignals(True)
        if slider_range != self._slider_range and not slider.isSliderDown():
            self._slider_range = slider_range
            slider.setRange(*slider_range.ends)
            slider.setSingleStep(1 if slider_range.whole else 12 if slider_range.from_zero else 2)
            slider.setPageStep(5 if slider_range.whole else _STEPS_A_DECADE)
        if value is not None:
            self._value = value
        if not slider.isSliderDown():
            slider.setValue(self._slider_range.position(value or 0))
        slider.blockSignals(False)
        self._text = "" if value is None else short(value, 3 if auto else 6)
        self.box.display(self._text)
        edge = None if danger is None else self._slider_range.position(danger)
        if edge != slider.danger:
            slider.danger = edge
            slider.update()

    def _slid(self, position: int) -> None:
        self._offer(self._slider_range.value(position))

    def _toggle_auto(self, on: bool) -> None:
        self._offer(None if on else self._value)

    def _typed(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            self._offer(self.box.text())

    def _offer(self, value: float | str | None) -> None:
        try:
            if isinstance(value, str):
                value = (
                    None
                    if value.strip().lower() == "auto" and self.auto.isVisible()
                    else parse_number(value)
                )
            if self._slider_range.whole and value is not None:
                if value != round(value):
                    raise NumberError(f"The {self._name.lower()} must be a whole number.")
                value = round(value)
            self._choose(value)
        except BasisFitError as error:
            self.box.display(self._text)
            self._store.post(str(error))

"""The groups of fields in the figure dialog. Each reports its changes by their settings' names."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QListWidget, QListWidgetItem

from app.document.figure_settings import (
    FONT_SIZES,
    MM_AN_INCH,
    SIDES_MM,
    AxisSettings,
    FigureSettings,
)
from app.gui.figure.content import Content
from app.gui.plots.scenes import PanelsScene, Scene
from app.gui.widgets.controls import Label, LineEdit, Picker, as_tip, check, describe, row, set_flag
from app.io.typed_values import parse_value
from app.report.numbers import exact
from core.errors import BasisFitError

Change = Callable[..., None]
_PRESETS = {  # width and height in mm, and the font's size
    "One column (85 mm)": (85.0, 70.0, 8.0),
    "Two columns (175 mm)": (175.0, 110.0, 8.0),
    "Default (7 in)": (FigureSettings.width, FigureSettings.height, FigureSettings.font_size),
}


class SpinBox(QDoubleSpinBox):
    def __init__(self, name: str, tip: str, changed: Callable[[float], None]) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setKeyboardTracking(False)
        self.valueChanged.connect(changed)

    def display(self, value: float, limits: tuple[float, float], unit: str, decimals: int) -> None:
        """Without counting as a change."""
        with QSignalBlocker(self):
            self.setDecimals(decimals)
            self.setRange(*limits)
            self.setSuffix(unit)
            self.setValue(value)


class SizeFields:
    def __init__(self, change: Change) -> None:
        self._change, self._unit = change, 1.0
        self.preset = Picker("Size", "A journal's usual widths, with a font to suit.", self._pick)
        self._sides = {
            name: SpinBox(name.capitalize(), f"The figure's {name}.", partial(self._resize, name))
            for name in ("width", "height")
        }
        self._units = Picker("Unit", "Of the width and height.", lambda it: change(in_inches=it))
        width, height = self._sides.values()
        self.sides = row(width, Label("×"), height, self._units)
        for index in (0, 2, 3):
            self.sides.setStretch(index, 1)
        tip = "Of all the text, in points, when the figure is printed at its size."
        self.font_size = SpinBox("Font size", tip, lambda size: change(font_size=size))

    def display(self, settings: FigureSettings) -> None:
        now = settings.width, settings.height, settings.font_size
        custom = [] if now in _PRESETS.values() else [("Custom", now)]
        self.preset.offer([*_PRESETS.items(), *custom], now)
        self._unit, decimals = (MM_AN_INCH, 2) if settings.in_inches else (1.0, 1)
        limits = SIDES_MM[0] / self._unit, SIDES_MM[1] / self._unit
        for name, spin in self._sides.items():
            spin.display(getattr(settings, name) / self._unit, limits, "", decimals)
        self._units.offer([("mm", False), ("inches", True)], settings.in_inches)
        self.font_size.display(settings.font_size, FONT_SIZES, " pt", 1)

    def _pick(self, preset: tuple[float, float, float]) -> None:
        self._change(width=preset[0], height=preset[1], font_size=preset[2])

    def _resize(self, name: str, value: float) -> None:
        self._change(**{name: min(max(round(value * self._unit, 3), SIDES_MM[0]), SIDES_MM[1])})


class AxisFields:
    def __init__(self, name: str, index: int, content: Content, change: Change) -> None:
        project = content.analysis.project
        inputs, self._index, self._change = project.data.inputs, index, change
        is_input = index < inputs <= 2
        self._column = project.x_columns[index] if is_input else project.y_column
        self._faults: dict[str, str] = {}
        self.title = LineEdit(f"{name} title", f"The title of the {name} axis.")
        self.title.textEdited.connect(lambda text: change(title=text.strip()))
        tip = f"An end of the {name} axis. Leave it empty to follow the canvas."
        self._ends = {
            "low": LineEdit(f"{name} from", tip, placeholder="from"),
            "high": LineEdit(f"{name} to", tip, placeholder="to"),
        }
        for end, entry in self._ends.items():
            entry.textEdited.connect(partial(self._set_end, end))
        self._log = check("Log", f"A logarithmic {name} axis.", lambda on: change(logarithmic=on))
        self._log.setAccessibleName(f"Logarithmic {name}")
        is_number = is_input or (inputs == 1 and not project.roles.classes)
        self._log.setEnabled(is_number and self._column.kind != "date")
        self.range = row(*self._ends.values(), self._log)

    @property
    def fault(self) -> str:
        return " ".join(self._faults.values())

    def display(self, axis: AxisSettings, scene: Scene) -> None:
        self.title.setPlaceholderText(scene.titles()[self._index])
        self.title.setText(axis.title)
        self._faults = {}
        for entry, end in zip(self._ends.values(), (axis.low, axis.high), strict=True):
            entry.setText("" if end is None else exact(end, self._column))
            entry.setEnabled(not isinstance(scene, PanelsScene))
            set_flag(entry, False)
        is_logarithmic = (scene.view.log_x, scene.view.log_y)[self._index]
        self._log.setChecked(is_logarithmic and self._log.isEnabled())

    def _set_end(self, end: str, text: str) -> None:
        value = None
        self._faults.pop(end, None)
        try:
            value = parse_value(text, self._column) if text.strip() else None
        except BasisFitError as error:
            self._faults[end] = str(error)
        set_flag(self._ends[end], end in self._faults)
        self._change(**{end: value})


class LegendNames(QListWidget):
    """An entry can be renamed, or unticked to hide it."""

    def __init__(self, changed: Callable[[tuple[tuple[str, str], ...]], None]) -> None:
        super().__init__()
        describe(self, "Legend names", "Double-click or type to rename; untick to hide.")
        self.setEditTriggers(self.editTriggers() | QListWidget.EditTrigger.SelectedClicked)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(104)
        self._changed = changed
        self._entries: list[str] = []
        self._names: dict[str, str] = {}
        self.itemChanged.connect(self._rename)

    def display(self, entries: list[str], settings: FigureSettings) -> None:
        if (entries, dict(settings.legend_names)) == (self._entries, self._names):
            return
        self._entries, self._names = entries, dict(settings.legend_names)
        with QSignalBlocker(self):
            self.clear()
            for entry in entries:
                name = settings.name_of(entry)
                item = QListWidgetItem(name or entry, self)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(Qt.CheckState.Checked if name else Qt.CheckState.Unchecked)
                item.setToolTip(as_tip(f"{entry}\nDouble-click to rename it; untick to hide it."))

    def _rename(self, item: QListWidgetItem) -> None:
        entry = self._entries[self.row(item)]
        name = item.text().strip() or entry
        with QSignalBlocker(self):
            item.setText(name)
        self._names[entry] = name if item.checkState() == Qt.CheckState.Checked else ""
        self._names = {old: new for old, new in self._names.items() if old != new}
        self._changed(tuple(self._names.items()))

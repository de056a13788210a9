"""A preview of how a table is read, with every choice open to change."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QHeaderView, QSpinBox, QWidget

from app.document.columns import Roles
from app.document.default_columns import first_roles
from app.document.table import AmbiguousError, Column, ReadOptions, Table, TableEntry, summary_of
from app.gui.dialogs.file_preview import FilePreview, ShownLine, excerpt
from app.gui.state.jobs import Jobs, Worker
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    Picker,
    TableView,
    column,
    describe,
    row,
    set_flag,
)
from app.gui.widgets.tables import Field, TableModel
from app.io.read import first_lines, read_table, sheet_names
from app.report.numbers import exact
from core.errors import BasisFitError

_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "transpose": ("Series", {False: "In columns", True: "In rows"}),
    "separator": (
        "Separator",
        {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Blanks", "|": "Bar"},
    ),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "mac-roman": "Mac Roman",
            "shift_jis": "Japanese",
            "gb18030": "Chinese",
            "euc-kr": "Korean",
        },
    ),
    "date_order": ("Date order", {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}),
}
_TIPS = {
    "table": "Which of the file's tables to read. Sizes are rows × columns.",
    "transpose": "Whether a series runs down a column, or along a row (transposed).",
}
_PREVIEW_LINES = 200_000


class _Preview(NamedTuple):
    excerpt: list[ShownLine]
    sheets: tuple[str, ...]
    outcome: Table | BasisFitError


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        content: Path | bytes,
        options: ReadOptions,
        roles: Roles | None,
        open_with: Callable[[Path | bytes, ReadOptions, Roles | None], None],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._content, self._options, self._roles = content, options, roles
        self._worker = Worker(jobs)
        self.pickers = {
            name: Picker(
                title,
                _TIPS.get(name, f"The {title.lower()} to read with."),
                partial(self._choose, name),
            )
            for name, (title, _) in _CHOICES.items()
        }
        self.header_row = QSpinBox(minimum=-1, maximum=1_000_000)
        self.header_row.setSpecialValueText("Automatic")
        describe(self.header_row, "Header line", "The line that names the columns; 0 if none does.")
        self.header_row.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.header_row.setValue(-1 if options.header_row is None else options.header_row)
        self.header_row.valueChanged.connect(
            lambda n: self._choose("header_row", None if n < 0 else n)
        )
        self.x_picker = Picker("x column", "The input.", lambda index: self._assign(x=(index,)))
        self.y_picker = Picker(
            "y column", "The column to fit.", lambda index: self._assign(y=index)
        )
        self._form = QFormLayout()
        for control in (*self.pickers.values(), self.header_row, self.x_picker, self.y_picker):
            control.setMinimumWidth(210)
            self._form.addRow(control.accessibleName(), control)

        self.raw = FilePreview()
        self.grid, self._cells = TableView("As read"), TableModel(self)
        self.grid.setModel(self._cells)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.verdict = Label("Reading…", "notice", wraps=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        self.open_button = buttons.button(kinds.Open)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: open_with(content, self._options, self._roles))
        self.finished.connect(self._worker.retire)

        previews = column(
            Label("THE FILE", "heading"), self.raw, Label("AS READ", "heading"), self.grid
        )
        body = row(column(self._form, STRETCH), previews, spacing=16)
        body.setStretch(1, 1)
        layout = column(self.verdict, body, buttons, spacing=10)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self.resize(900, 580)
        self._tables: tuple[TableEntry, ...] = ()
        self._offer(ReadOptions(), ())
        self._read()

    def _choose(self, name: str, value: Any) -> None:
        # Another sheet or header line has other tables, and another table has other columns.
        forgotten = {"table": None} if name in ("sheet", "header_row") else {}
        self._options = replace(self._options, **forgotten, **{name: value})
        if name in ("table", "transpose"):
            self._roles = None
        self._read()

    def _assign(self, **changes: Any) -> None:
        if "y" in changes:  # a label belongs to its column
            changes["positive"] = None
        self._roles = self._roles and replace(self._roles, **changes)

    def _read(self) -> None:
        self.open_button.setEnabled(False)
        self._worker.run(partial(_preview, self._content, self._options), self._show, "Reading")

    def _offer(self, found: ReadOptions, sheets: tuple[str, ...]) -> None:
        listed = {
            "sheet": {sheet: sheet for sheet in sheets},
            "table": {entry.name: str(entry) for entry in self._tables},
        }
        for name, picker in self.pickers.items():
            names = listed.get(name, _CHOICES[name][1])
            chosen, settled = getattr(self._options, name), getattr(found, name)
            automatic = (
                f"Automatic ({_CHOICES[name][1].get(settled, settled)})"
                if settled is not None and chosen is None
                else "Automatic"
            )
            picker.offer(
                [(automatic, None), *((label, key) for key, label in names.items())], chosen
            )
        self._form.setRowVisible(self.pickers["sheet"], bool(sheets))
        has_choice = len(self._tables) > 1 or self._options.table is not None
        self._form.setRowVisible(self.pickers["table"], has_choice)

    def _show(self, preview: _Preview) -> None:
        table = preview.outcome
        self.raw.show_lines(preview.excerpt)
        if isinstance(table, Table):
            self._tables = table.tables
        self._offer(table.read_as if isinstance(table, Table) else ReadOptions(), preview.sheets)
        for name, picker in self.pickers.items():
            set_flag(picker, isinstance(table, AmbiguousError) and table.option == name)
        set_flag(self.verdict, False)
        if isinstance(table, AmbiguousError):
            self.pickers[table.option].setFocus()
        if not isinstance(table, Table):
            self._cells.fill(0, [])
            self.verdict.setText(str(table))
            return
        fields = [Field(each.title, partial(_cell, each)) for each in table.columns[:60]]
        line = Field(
            "column" if table.read_as.transpose else "line",
            lambda index: str(table.lines[index]),
            left=True,
        )
        self._cells.fill(min(len(table.lines), 200), [line, *fields])
        old = self._roles
        try:
            fits = old and old.suits(table)
            self._roles = old if old and fits else first_roles(table)
        except BasisFitError as error:
            self.verdict.setText(str(error))
            return
        names: list[tuple[str, object]] = [
            (each.title, index) for index, each in enumerate(table.columns)
        ]
        formulas = (key for key in (*self._roles.x, self._roles.y) if isinstance(key, str))
        names += [(key, key) for key in formulas]
        self.x_picker.offer(names, self._roles.x[0])
        self.y_picker.offer(names, self._roles.y)
        self.verdict.setText(summary_of(table) + ".")
        set_flag(self.verdict, True)
        self.open_button.setEnabled(True)


def _preview(content: Path | bytes, options: ReadOptions) -> _Preview:
    lines: list[str] = []
    sheets: tuple[str, ...] = ()
    try:
        sheets = tuple(sheet_names(content))
        lines = first_lines(content, options, _PREVIEW_LINES)
        table = read_table(content, options)
        if table.read_as.sheet != options.sheet:
            lines = first_lines(content, table.read_as, _PREVIEW_LINES)
        return _Preview(excerpt(lines, table), sheets, table)
    except BasisFitError as error:
        return _Preview(excerpt(lines, None), sheets, error)


def _cell(source: Column, index: int) -> str:
    value = float(source.values[index])
    return (
        source.labels[int(value)] if source.kind == "text" and value >= 0 else exact(value, source)
    )

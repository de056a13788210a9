"""The Groups tab: a row of results for each group."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu

from app.gui.panels.copying import ResultsCopier
from app.gui.panels.front_group import group_icon
from app.gui.state.jobs import FRAME_WAIT, Worker
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.theme import MOST_OVERLAID
from app.gui.widgets.controls import add_choice
from app.gui.widgets.readout import GAP, Readout
from app.gui.widgets.tables import Field
from app.report.group_sheet import SheetColumn, group_sheet
from core.groups import GroupsResult

_MEASURED_TEXTS = 5  # the longest of a column
_MOST_NAME_LETTERS, _MOST_NOTE_LETTERS = 22, 90
_ICON_LETTERS = 3
_NOTED = "see note"


class GroupsTable(Readout):
    sorting = Observable[tuple[str, bool] | None]()  # a column's title, and whether it descends
    _sheet = Observable[list[SheetColumn]]([])

    def __init__(self, store: Store) -> None:
        super().__init__("Results of the groups")
        self.setAccessibleDescription("Click a row to bring its group forward, or a title to sort.")
        self._store, self._worker, self._copier = store, Worker(store.jobs), ResultsCopier(store)
        self._source: GroupsResult | None = None
        self._order: list[int] = []  # the group in each row
        self._widths: list[int] = []
        self._front: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHorizontalScrollMode(Readout.ScrollMode.ScrollPerPixel)
        self.setProperty("role", "sheet")
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(True)
        header.sectionPressed.disconnect()  # or it would move the current row
        header.sectionClicked.connect(self._sort_by)
        self.clicked.connect(self._bring_forward)
        Redraw(self, self._ask, lazy=True, throttled=True)
        Redraw(self, self._draw, lazy=True)
        store.data_replaced.connect(self._forget)

    def copy(self) -> None:
        self._copier.copy(tuple(self._order))

    def list_options(self, menu: QMenu) -> None:
        add_choice(
            menu, "As in the data", not self.sorting, partial(setattr, self, "sorting", None)
        )
        for index, column in enumerate(self._sheet):
            is_chosen = self.sorting is not None and self.sorting[0] == column.title
            add_choice(menu, column.title, is_chosen, partial(self._sort_by, index))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_Space:
            event.ignore()  # it runs descent
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            step = self.width() // 4 * (1 if event.key() == Qt.Key.Key_Right else -1)
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + step)
        else:
            before = self.currentIndex().row()
            super().keyPressEvent(event)
            if self.currentIndex().row() != before or event.key() == Qt.Key.Key_Return:
                self._bring_forward(self.currentIndex())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _forget(self) -> None:
        self._worker.drop()
        self._source, self._sheet, self.sorting = None, [], None

    def _bring_forward(self, index: QModelIndex) -> None:
        if 0 <= index.row() < len(self._order):
            self._store.set_view(group=self._order[index.row()])

    def _sort_by(self, index: int) -> None:
        if index < len(self._sheet):
            title = self._sheet[index].title
            self.sorting = title, self.sorting == (title, False)

    def _ask(self) -> None:
        analysis = self._store.analysis
        groups = analysis.groups if analysis else None
        if groups is not self._source:
            self._source, receive = groups, partial(setattr, self, "_sheet")
            if analysis and groups:
                self._worker.run(partial(group_sheet, analysis), receive, wait=FRAME_WAIT / 4)
            else:
                self._worker.drop()
                self._sheet = []

    def _draw(self) -> None:
        sheet, view, analysis = self._sheet, self._store.view, self._store.analysis
        title, descending = self.sorting or ("", False)
        key = next((column for column in sheet if column.title == title), None)
        count = len(sheet[0].texts) if sheet else 0
        self._order = order = key.order(descending) if key else list(range(count))
        # The numbers of an earlier fit are faint until the new ones come.
        is_current = analysis and analysis.project.has_same_fit_as(self._store.project)
        ink = None if is_current else view.theme.faint

        def field(column: SheetColumn) -> Field:
            def text(row: int) -> str:
                return column.texts[order[row]]

            def tip(row: int) -> str:
                name, note = (sheet[k].texts[order[row]] for k in (0, -1))
                said = name if column.is_text else f"{name}: {column.title} = {text(row)}"
                return f"{said}\n{note}".strip()

            arrow = (" ↓" if descending else " ↑") if column is key else ""
            about = f"{column.about}\nClick to sort."
            made = Field(column.title + arrow, text, tip, lambda _: ink, about=about)
            return made._replace(left=column.is_text)

        def flag(row: int) -> str:
            """The notes may be out of view, to the right."""
            points, note = (sheet[k].texts[order[row]] for k in (1, -1))
            return "no fit" if not points else _NOTED if note else ""

        fields = [*map(field, sheet)]
        if fields:
            fields[0] = fields[0]._replace(aside=flag)
            notes = fields[-1]  # a clear swatch sets them apart from the numbers
            fields[-1] = notes._replace(
                title=f"\u2003 {notes.title}", swatch=lambda _: "transparent"
            )
        if 0 < count <= MOST_OVERLAID:  # more are small panels, all of one colour
            fields[0] = fields[0]._replace(icon=lambda row: group_icon(view.theme, order[row]))
        self.muted = view.theme.danger
        across = self.horizontalScrollBar().value()
        self.cells.fill(count, fields)
        self._widths = [*map(self._width_of, range(len(sheet)), sheet, strict=True)]
        self._share_width()
        self.horizontalScrollBar().setValue(across)
        self._light(view.group)

    def _light(self, front: int | None) -> None:
        self.lit_row = self._order.index(front) if front in self._order else None
        if self.lit_row is not None and self.currentIndex().row() != self.lit_row:
            self.setAutoScroll(front != self._front)  # after sorting, the top is of interest
            self.setCurrentIndex(self.cells.index(self.lit_row, max(self.columnAt(0), 0)))
            self.setAutoScroll(True)
        self._front = front
        self.viewport().update()

    def _width_of(self, index: int, column: SheetColumn) -> int:
        metrics = self.fontMetrics()
        letter, longest = metrics.horizontalAdvance("0"), sorted(column.texts, key=len)
        width = max(map(metrics.horizontalAdvance, longest[-_MEASURED_TEXTS:]), default=0)
        if column.is_text:
            width = min(width, letter * (_MOST_NOTE_LETTERS if index else _MOST_NAME_LETTERS))
        if not index:
            width += letter * _ICON_LETTERS * (len(longest) <= MOST_OVERLAID)
            width += metrics.horizontalAdvance(_NOTED) + GAP if any(self._sheet[-1].texts) else 0
        return max(width + 2 * letter, self.horizontalHeader().sectionSizeHint(index))

    def _share_width(self) -> None:
        """Spare width spaces the columns out a little; the notes have the rest."""
        if widths := self._widths:
            spare = max(self.viewport().width() - sum(widths), 0)
            each = min(spare // len(widths), 3 * GAP)
            for index, width in enumerate(widths[:-1]):
                self.setColumnWidth(index, width + each)
            self.setColumnWidth(len(widths) - 1, widths[-1] + spare - each * (len(widths) - 1))

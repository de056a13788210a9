"""The table that compares the pinned fits."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent

from app.gui.state.store import Store
from app.gui.widgets.controls import TableView
from app.gui.widgets.tables import Field, StoreTable
from app.pipeline import Analysis
from app.report.metrics import metrics_for
from app.report.numbers import DASH
from app.report.pins import descriptions, why_not_comparable

_COMPARED = {
    "rmse": "RMS",  # not R², whose baseline depends on the bias
    "plain_rmse": "RMS",
    "test_error": "test",
    "loo_rmse": "left out",
    "accuracy": "accuracy",
    "loo_log_loss": "left out",
    "edf": "params",
    "aicc": "AICc",
}


class PinsTable(StoreTable):
    def __init__(self, store: Store) -> None:
        super().__init__("Pinned fits", store)
        self.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.clicked.connect(self._act)
        self.activated.connect(self._go_back)

    def fill(self) -> None:
        store, theme = self.store, self.store.view.theme
        fits: list[Analysis | None] = [
            store.analysis,
            *map(store.fitter.pinned.get, store.project.pins),
        ]
        colours = [theme.exact, *theme.pin_colours(len(fits))]

        ready = [fit for fit in fits if fit]
        brief, full = (dict(zip(ready, descriptions(ready, b), strict=True)) for b in (True, False))
        now = fits[0]
        unlike = [why_not_comparable(fit, now) if fit and now else "" for fit in fits]
        names = [brief[fit] if fit else "…" for fit in fits]
        tips = [full[fit] if fit else "" for fit in fits]
        for row, reason in enumerate(unlike):
            if reason:
                names[row] += f" ({reason})"
                tips[row] += f"\nIt has {reason}, so its figures cannot be compared."
            if row:
                tips[row] += "\nDouble-click to go back to it."
        names[0] = f"Now: {names[0]}"
        swatch = colours.__getitem__
        fields = [Field("fit", names.__getitem__, tips.__getitem__, swatch=swatch, left=True)]
        for metric in metrics_for(store.project):
            if metric.field in _COMPARED and _COMPARED[metric.field] not in (
                f.title for f in fields
            ):
                texts = [
                    metric.text(fit.metrics)
                    if fit and fit.metrics and (metric.field == "edf" or not reason)
                    else DASH
                    for fit, reason in zip(fits, unlike, strict=True)
                ]
                labels = [metric.label] * len(fits)
                fields.append(Field(_COMPARED[metric.field], texts.__getitem__, labels.__getitem__))
        remove = Field("", lambda row: "×" if row else "", lambda row: "Unpin" if row else "")
        self.cells.fill(len(fits), [*fields, remove])
        self.widen_first_column()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._unpin(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _act(self, index: QModelIndex) -> None:
        if index.column() == self.cells.columnCount() - 1:
            self._unpin(index.row())

    def _unpin(self, row: int) -> None:
        project = self.store.project
        if 0 < row <= len(project.pins):
            self.store.edit(project.unpinned(project.pins[row - 1]), "Unpin")

    def _go_back(self, index: QModelIndex) -> None:
        project = self.store.project
        if 0 < index.row() <= len(project.pins):
            pin = project.pins[index.row() - 1]
            self.store.edit(
                replace(project.with_spec(pin.spec), options=pin.options), "Use pinned fit"
            )

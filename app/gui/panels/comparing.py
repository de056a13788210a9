"""The tables that compare fits: the pinned ones, and the ranking of the last search."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent

from app.document.project import ModelSpec
from app.gui.shield import shielded
from app.gui.state.store import Store
from app.gui.widgets.controls import TableView
from app.gui.widgets.tables import Field, StoreTable
from app.pipeline import Analysis, with_candidate
from app.report.metrics import metrics_for
from app.report.numbers import DASH
from app.report.pins import descriptions, why_not_comparable

_COMPARED = {
    "rmse": "RMS",  # not R², whose baseline depends on the bias
    "loo_rmse": "left out",
    "accuracy": "accuracy",
    "loo_log_loss": "left out",
    "edf": "params",
    "aicc": "AICc",
}


@shielded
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
            if metric.field in _COMPARED:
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


class RankingTable(StoreTable):
    def __init__(self, store: Store) -> None:
        super().__init__("Best fits", store)
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.selectionModel().selectionChanged.connect(self._try)

    def fill(self) -> None:
        ranking = self.store.searcher.ranking
        specs = [ModelSpec(each.basis, each.lam) for each in ranking]
        names = [spec.function.describe() + (", λ = 0" if spec.lam == 0 else "") for spec in specs]
        tip = "The logarithm of the evidence, beside the winner's. Below about −3 is a clear loss."
        self.cells.fill(
            len(ranking),
            [
                Field("model (click to try)", names.__getitem__, left=True),
                Field(
                    "evidence",
                    lambda row: f"{ranking[row].evidence:+,.1f}" if row else "chosen",
                    lambda _: tip,
                ),
            ],
        )
        self.widen_first_column()
        if self.store.project.spec in specs:
            self.selectRow(specs.index(self.store.project.spec))
        else:
            self.clearSelection()

    def _try(self) -> None:
        project = self.store.project
        for index in self.selectionModel().selectedRows():
            ranked = self.store.searcher.ranking[index.row() :][:1]
            if ranked and ModelSpec(ranked[0].basis, ranked[0].lam) != project.spec:
                self.store.edit(with_candidate(project, ranked[0]), "Try a runner-up")

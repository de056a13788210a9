"""Derived quantities: formulas of the parameters, each with its value, error and interval."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.gui.state.jobs import Worker
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, Label, LineEdit, boxed, column, link, row
from app.pipeline import Analysis
from app.report.groups import whose
from app.report.numbers import interval_text, percent, with_error
from app.report.parameters import listed_groups
from core.errors import BasisFitError

_TIP = "A formula of the parameters, such as half_life = ln(2)*tau. A basis's are w0, w1, …."


class QuantitiesPanel(QWidget):
    adding = Observable(False)  # there is an empty row to type in

    def __init__(self, store: Store, beside: QWidget) -> None:
        """`beside` goes in the row of its link."""
        super().__init__()
        self._store, self._worker = store, Worker(store.jobs)
        self.entries: list[LineEdit] = []
        self.answers: list[Label] = []
        self._rows: list[QWidget] = []
        self.add = link("+ Quantity", _TIP, self._add)
        self._layout = column(row(self.add, STRETCH, beside), spacing=2)
        self._layout.setContentsMargins(0, 2, 0, 3)
        self.setLayout(self._layout)
        self._redraw = Redraw(self, self._draw, throttled=True)

    def _draw(self) -> None:
        project, analysis = self._store.project, self._store.fitter.current
        texts = [*project.options.quantities, *([""] if self.adding else [])]
        is_offered = project.source.measured or not project.spec.basis
        self.setVisible(is_offered or bool(texts))
        while len(self._rows) < len(texts):
            self._make_row()
        for index, each in enumerate(self._rows):
            each.setVisible(index < len(texts))
        for entry, text in zip(self.entries, texts, strict=False):
            entry.display(text)
        self._worker.drop()
        self._show(_answers(analysis, texts, with_intervals=False))
        if analysis and analysis.final and project.options.quantities:
            self._worker.run(partial(_answers, analysis, texts, with_intervals=True), self._show)

    def _show(self, answers: list[str]) -> None:
        for label, text in zip(self.answers, answers, strict=False):
            label.setText(text)

    def _make_row(self) -> None:
        index = len(self._rows)
        entry = LineEdit(f"Quantity {index + 1}", _TIP, placeholder="such as ln(2)*tau")
        entry.editingFinished.connect(lambda: self._set(index, entry.text().strip()))
        remove = link("Remove", "Remove this quantity.", partial(self._set, index, ""))
        self.entries.append(entry)
        self.answers.append(Label(wraps=True))
        self.answers[-1].setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self._rows.append(boxed(column(row(entry, remove), self.answers[-1], spacing=1)))
        self._layout.insertWidget(index, self._rows[-1])

    def _add(self) -> None:
        self.adding = True
        self._redraw.run()
        self.entries[len(self._store.project.options.quantities)].setFocus()

    def _set(self, index: int, text: str) -> None:
        project = self._store.project
        old = project.options.quantities
        self.entries[index].setModified(False)
        if index >= len(old):
            self.adding = False
        if not self._rows[index].isHidden():
            new = (*old[:index], *([text] if text else []), *old[index + 1 :])
            if new != old:
                self._store.edit(project.with_options(quantities=new), "Change quantity")


def _answers(analysis: Analysis | None, texts: list[str], with_intervals: bool) -> list[str]:
    def of_one(fit: Analysis, text: str) -> str:
        value, error, ends = fit.derive(text, with_intervals)
        interval = interval_text(*ends, value) if with_intervals else "…"
        if fit.groups:
            return whose(fit, f"{with_error(value, error)}  ({interval})")
        return f"= {with_error(value, error)}\n{percent(fit.level)}: {interval}"

    def answer(text: str) -> str:
        if not (text and analysis):
            return ""
        try:
            return "\n".join(of_one(fit, text) for fit in listed_groups(analysis) or [analysis])
        except BasisFitError as fault:
            return str(fault)

    return list(map(answer, texts))

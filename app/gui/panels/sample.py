"""The row that draws another sample of a generated example, and its true curve."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    LineEdit,
    NumberEdit,
    column,
    labelled,
    link,
    row,
)
from app.report.numbers import short
from core.data.population import FormulaPopulation
from core.errors import BasisFitError
lazy from app.io.typed_values import NumberError, parse_number


class SamplePanel(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.setAccessibleName("Sample")
        self.truth = LineEdit("True curve", "The formula that the points are drawn from.")
        self.count = NumberEdit("Number of points", "How many points a sample has.", "000")
        self.noise = NumberEdit("Noise of the sample", "How far points are from the truth.", "0.00")
        for name, entry in (("formula", self.truth), ("count", self.count), ("noise", self.noise)):
            entry.editingFinished.connect(partial(self._typed, name, entry))
        self.new = link("New", "Draw a new sample from the same truth (N).", store.draw_new_sample)
        self.new.setAccessibleName("New sample")
        self._truth = labelled("Truth", self.truth)
        sizes = row(
            labelled("Points", self.count), Label("noise"), self.noise, STRETCH, self.new, spacing=4
        )
        self.setLayout(column(self._truth, sizes))
        self._redraw = Redraw(self, self._draw, throttled=True)
        for entry in (self.truth, self.count, self.noise):  # a refused text must not stay on show
            entry.left.connect(self._redraw.request)

    def _draw(self) -> None:
        population = self._store.project.source.population
        self.setVisible(population is not None)
        self._truth.setVisible(isinstance(population, FormulaPopulation))
        if isinstance(population, FormulaPopulation):
            self.truth.display(population.formula)
        if population:
            self.count.display(str(population.count))
            self.noise.display(short(population.noise, 6))

    def _typed(self, name: str, entry: LineEdit) -> None:
        population = self._store.project.source.population
        if not (entry.isModified() and population):
            return
        try:
            changes: dict[str, Any] = {name: _value(name, entry.text())}
            changed = replace(population, **changes)
            if isinstance(changed, FormulaPopulation):
                changed.check()
        except BasisFitError as error:
            self._store.post(str(error))  # the text stays, to be mended
            return
        entry.setModified(False)
        if changed != population:
            self._store.draw_from(changed, "Change the sample")
        self._redraw.request()


def _value(name: str, text: str) -> object:
    if name == "formula":
        return text.strip()
    number = parse_number(text)
    if name == "count" and not number.is_integer():
        raise NumberError("The number of points must be whole.")
    return int(number) if name == "count" else number

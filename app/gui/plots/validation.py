"""Training and leave-one-out error along one setting. A click moves the setting there."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from app.document.project import Project
from app.gui.plots.captions import Key, Note, legend
from app.gui.plots.frame import LINEAR, LOG, padded
from app.gui.plots.marks import Dots, Mark, Path, Symbol, upright_line
from app.gui.plots.plot import Plot
from app.gui.shield import shielded
from app.gui.state.jobs import Worker, debounce
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme
from app.pipeline import problem_of
from core.models.model import LAMBDA
from core.selection.validation import Validation, validate, varied_settings

TITLES = {"count": "count", "width": "width", LAMBDA: "penalty λ"}


@shielded
class ValidationPlot(Plot):
    setting = Observable("count")
    _result = Observable[Validation | None]()

    def __init__(self, store: Store) -> None:
        super().__init__("Validation")
        self._store, self._worker = store, Worker(store.jobs)
        self._asked: tuple[Project, str] | None = None
        self._lines = self.layer()
        self.setToolTip("Overfitting is where the two lines part. Click to move the setting there.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.redraw_with(self._draw, lazy=True)
        store.data_replaced.connect(self._forget)

    def _draw(self) -> None:
        analysis, theme = self._store.analysis, self._store.view.theme
        settings = varied_settings(analysis.model.function) if analysis else []
        if analysis and settings:
            asked = analysis.project, self.setting if self.setting in settings else settings[0]
            if asked != self._asked:
                self._asked = asked
                receive = partial(setattr, self, "_result")
                self._worker.run(partial(_debounced, *asked), receive, "Validating")
            text = "Working…"
        else:
            self._forget()
            text = "An equation has no count, width or λ to vary" if analysis else ""
        if self._result:
            self._show(self._result, theme)
        else:
            self.set_axes(theme, "", "", bare=True)
            self._lines.put(Note(text or "There is no fit to validate", theme.faint))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        result = self._result
        if result and result.setting in varied_settings(self._store.project.spec.function):
            nearest = np.abs(self.frame.across(result.values) - self.place(event).x()).argmin()
            moved = self._store.project.with_setting(result.setting, float(result.values[nearest]))
            self._store.edit(moved, f"Change {TITLES[result.setting]}")

    def _forget(self) -> None:
        self._worker.drop()
        self._result = self._asked = None

    def _present(self, setting: str) -> float:
        analysis = self._store.analysis
        if setting == LAMBDA:
            return analysis.fit.lam if analysis else 0.0
        return float(getattr(self._store.project.spec.function, setting, np.nan))

    def _show(self, result: Validation, theme: Theme) -> None:
        self.set_axes(
            theme, TITLES[result.setting], self._store.project.model.likelihood.error_name
        )
        x_scale = LINEAR if result.setting == "count" else LOG
        # The scale is set by the errors worth comparing, not by those of a wild or exact fit.
        best = np.nanmin(np.append(result.left_out, np.inf))
        errors = np.concatenate([result.training, result.left_out])
        errors = np.clip(errors, best / 8, best * 30) if 0 < best < np.inf else errors
        y_extent = padded(LOG.to_view(errors), 0.08, 0.45)
        self.set_range(padded(x_scale.to_view(result.values), 0.03, 0.03), y_extent, x_scale, LOG)
        present = max(self._present(result.setting), result.values[0])
        series = (
            ("Training", result.training, theme.muted),
            ("Left out", result.left_out, theme.exact),
        )

        marks: list[Mark] = [upright_line(self.frame, present, theme.text)]
        for _, values, colour in series:
            marks.append(Path(result.values, np.maximum(values, 1e-300), colour, 1.8))
            marks.append(Dots(result.values, values, Symbol(colour, size=4)))
        keys = [Key(name, colour) for name, _, colour in series]
        keys.append(Key("Now", theme.text, dashed=True))
        self._lines.put(*marks, *legend(keys, theme, 11, False, self.frame))


def _debounced(project: Project, setting: str) -> Validation:
    debounce(0.08)
    return validate(problem_of(project), setting)

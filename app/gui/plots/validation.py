"""Training and leave-one-out error along one setting. A click moves the setting there."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from app.gui.jobs import Deferred, Lane, linger
from app.gui.plots.captions import Key, Legend, Note
from app.gui.plots.frame import LINEAR, LOG, Frame
from app.gui.plots.marks import Dots, Mark, Path, Symbol, upright_line
from app.gui.plots.plot import Plot, padded
from app.gui.shield import shielded
from app.gui.store import Store
from app.project import Project
from app.search import LAMBDA, Validation, validate, varied_settings, with_setting

TITLES = {"count": "count", "width": "width", LAMBDA: "penalty λ"}


@shielded
class ValidationPlot(Plot):
    def __init__(self, store: Store) -> None:
        super().__init__("Validation")
        self._store, self._lane = store, Lane(store.jobs)
        self.setting = "count"
        self._asked: tuple[object, ...] = ()
        self._result: Validation | None = None
        self._lines = self.layer()
        self.setToolTip("Overfitting is where the two lines part. Click to move the setting there.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        refresh = Deferred(self, self.refresh)
        store.analysed.connect(refresh.ask)
        store.view_changed.connect(refresh.ask)
        store.data_replaced.connect(self._forget)

    def vary(self, setting: str) -> None:
        self.setting = setting
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        project, theme = self._store.project, self._store.view.theme
        settings = varied_settings(project) if self._store.analysis else []
        if not settings:
            self._forget()
            self.dress(theme, "", "", bare=True)
            text = "An equation has no count, width or λ to vary" if self._store.analysis else ""
            self._lines.put(Note(text or "There is no fit to validate", theme.faint))
            return
        setting = self.setting if self.setting in settings else settings[0]
        neutral = with_setting(project, setting, 1.0)  # the curves do not depend on that one
        asked = (setting, project.data, neutral.choice, replace(project.options, level=0.95))
        if asked != self._asked or not self._covers(self._present(setting), setting):
            self._asked = asked
            self._lane.run(partial(_after_a_rest, project, setting), self._receive, "Validating")
        self._draw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        result = self._result
        if result and result.setting in varied_settings(self._store.project):
            nearest = np.abs(self.frame.across(result.values) - self.place(event).x()).argmin()
            moved = with_setting(self._store.project, result.setting, float(result.values[nearest]))
            self._store.edit(moved, f"Change {TITLES[result.setting]}")

    def _forget(self) -> None:
        self._lane.drop()
        self._result, self._asked = None, ()

    def _receive(self, result: Validation) -> None:
        self._result = result
        self._draw()

    def _present(self, setting: str) -> float:
        analysis = self._store.analysis
        if setting == LAMBDA:
            return analysis.fit.lam if analysis else 0.0
        return float(getattr(self._store.project.choice.function, setting, np.nan))

    def _covers(self, value: float, setting: str) -> bool:
        return setting != "count" or self._result is None or value <= self._result.values[-1]

    def _draw(self) -> None:
        result, theme = self._result, self._store.view.theme
        if result is None:
            self.dress(theme, "", "", bare=True)
            self._lines.put(Note("Working…", theme.faint))
            return
        classes = self._store.project.roles.classes
        self.dress(theme, TITLES[result.setting], "log loss" if classes else "RMS error")
        x_scale = LINEAR if result.setting == "count" else LOG
        # The scale is set by the errors worth comparing, not by those of a wild or exact fit.
        best = np.nanmin(np.append(result.left_out, np.inf))
        errors = np.concatenate([result.training, result.left_out])
        errors = np.clip(errors, best / 8, best * 30) if 0 < best < np.inf else errors
        y_extent = padded(LOG.to_view(errors), 0.08, 0.45)
        self.look_at(padded(x_scale.to_view(result.values), 0.03, 0.03), y_extent, x_scale, LOG)
        present = max(self._present(result.setting), result.values[0])
        series = (
            ("Training", result.training, theme.muted),
            ("Left out", result.left_out, theme.exact),
        )

        def drawing(frame: Frame) -> list[Mark]:
            marks: list[Mark] = [upright_line(frame, present, theme.text)]
            for _, values, colour in series:
                marks.append(Path(result.values, np.maximum(values, 1e-300), colour, 1.8))
                marks.append(Dots(result.values, values, Symbol(colour, size=4)))
            keys = [Key(name, colour) for name, _, colour in series]
            return [*marks, Legend([*keys, Key("Now", theme.text, dashed=True)], theme, 11)]

        self._lines.set(drawing)


def _after_a_rest(project: Project, setting: str) -> Validation:
    linger(0.08)
    return validate(project, setting)

"""Help: the gestures and shortcuts, and the mathematics with the present values."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import column
from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.numbers import short
from app.report.typeset import equation_lines
from core.solvers.reduction import Reduction

_GESTURES = [
    ("Click (Points tool)", "Add a point; with Shift, one of the other class"),
    ("Drag a point", "Move it"),
    ("Right-click a point", "Remove it"),
    ("Drag elsewhere, or middle-drag", "Pan"),
    ("Wheel", "Zoom; over an axis, that axis alone"),
    ("Two fingers, or a pinch", "Pan, or zoom"),
    ("Arrows, + and − on the canvas", "Pan and zoom"),
    ("Click or box (Select tool)", "Select points; with Shift, add to the selection"),
    ("Drag along the cost plot", "Go to any step of the descent"),
    ("Click in the landscape", "Start descent there"),
    ("Click in the validation plot", "Move the setting there"),
    ("Point at a weight", "Light up its basis function"),
    ("Space", "Run or pause descent"),
]
_NOISE_LINES = {
    "proportional": "sd ∝ ŷ",
    "counts": "sd ∝ √ŷ",
    "varying": "ln sd is a smooth function of x.",
    "correlated": "Neighbours correlate as exp(−distance / ℓ).",
    "outliers": "A residual beyond 1.345 s has the weight 1.345 s / |residual|.",
}
_EQUATION_DESCENT = (
    "Each parameter is scaled by the RMS of ∂ŷ/∂parameter at the fit, and nearly collinear ones "
    "are also decorrelated. J may have several minima; descent finds one near its start."
)
_SANDWICH = "The fit is not weighted for it, so the intervals use the covariance A⁻¹ΦᵀΣΦA⁻¹."


class _Page(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(title)
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.text.document().setDocumentMargin(18)
        self.setLayout(column(self.text))
        self.resize(600, 620)


class ShortcutsPage(_Page):
    def __init__(self, parent: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(parent, "Gestures and shortcuts")
        native = QKeySequence.SequenceFormat.NativeText
        keys = [
            (action.shortcut().toString(native), action.text().replace("&", "").removesuffix("…"))
            for action in actions
            if not action.shortcut().isEmpty()
        ]
        self.text.setHtml(f"<h3>Gestures</h3>{_table(_GESTURES)}<h3>Shortcuts</h3>{_table(keys)}")


class MathematicsPage(_Page):
    """It follows the fit while it is open."""

    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, "The mathematics of this fit")
        self._store = store
        Redraw(self, self._write).run()

    def _write(self) -> None:
        analysis, scroll = self._store.analysis, self.text.verticalScrollBar()
        place = scroll.value()
        self.text.setHtml("".join(_sections(analysis)) if analysis else "There is no fit yet.")
        scroll.setValue(place)


def _sections(analysis: Analysis) -> Iterable[str]:
    fit, m, likelihood = analysis.fit, analysis.data.count, analysis.model.likelihood
    solution = analysis.solution
    objective, scaling, loss = solution.objective, solution.scaling, solution.weighted.loss
    if analysis.metrics is None:
        yield "The fit is on its way."
        return
    yield _section(
        "The model", *equation_lines(analysis), f"m = {m:,} points, λ = {short(fit.lam, 6)}"
    )
    weighted = analysis.data.edited.sigma is not None or likelihood.reweights
    weights = ", each term times its point's weight" if weighted else ""
    error = f"E = {likelihood.loss_formula} = {short(loss, 6)}{weights}"
    yield _section(f"The {likelihood.loss_name}", error)
    if analysis.noise not in (None, "equal"):
        yield _section(
            "The noise",
            _NOISE_LINES[analysis.noise or ""],
            *[_SANDWICH] if found_noise(analysis) else [],
        )
    if scaling is None:
        yield _section("The cost", f"J = E/m = {short(fit.cost, 6)}")
        yield _section("Descent", _EQUATION_DESCENT)
        return
    differences = scaling.reduction.predictor.basis.penalised_difference
    squares = analysis.model.penalty.term(scaling, fit.lam).formula
    parts = f"{short(loss / m, 6)} + {short(objective.penalty_cost(objective.solution), 6)}"
    yield _section(
        "The cost",
        f"J = E/m + (λ/2) {squares} = {parts} = {short(fit.cost, 6)}",
        "The penalty is on the scaled weights, and leaves out the bias.",
    )
    matrix = "DᵀD" if differences else "I′"
    if not objective.is_smooth:
        yield _section(
            "The minimum",
            "∂(E/m)/∂wⱼ = −(λ/2) sign(wⱼ) where wⱼ ≠ 0, and is within ±λ/2 where wⱼ = 0",
            "It is found by an active-set method.",
        )
    elif not likelihood.is_least_squares:
        yield _section("The minimum", "∇J = (1/m) Φᵀ(p − y) + λw = 0, found by Newton's method")
    else:
        yield _section(
            "The normal equation",
            f"(ΦᵀΦ + (mλ/2) {matrix}) w = Φᵀy, with mλ/2 = {short(m * fit.lam / 2, 6)}",
            "It is solved by QR, without forming ΦᵀΦ.",
        )
    yield from _features(analysis, scaling.reduction)


def _features(analysis: Analysis, reduction: Reduction) -> Iterable[str]:
    predictor, bias = reduction.predictor, int(reduction.predictor.bias)
    means, sds = reduction.feature_moments()
    with np.errstate(over="ignore", invalid="ignore"):
        pulled = float(analysis.weights[bias:] @ means)
    if bias and analysis.model.likelihood.is_least_squares:
        numbers = (short(n, 6) for n in (reduction.mean_y, pulled, analysis.fit.weights[0]))
        yield _section("The bias", "w₀ = ȳ − Σ wⱼ φ̄ⱼ = {} − ({}) = {}".format(*numbers))
    columns = (
        analysis.fit.predictor.weight_names[bias:],
        predictor.terms[bias:],
        *([short(v, 6) for v in values] for values in (analysis.fit.weights[bias:], means, sds)),
    )
    titles = ("", "feature φⱼ", "weight wⱼ", "mean φ̄ⱼ" if bias else "", "sd" if bias else "RMS")
    rows = [row if bias else (*row[:3], "", row[4]) for row in zip(*columns, strict=True)]
    yield "<h3>The features</h3>" + _table([titles, *rows])


def _section(title: str, *lines: str) -> str:
    return f"<h3>{title}</h3><p>" + "<br>".join(map(escape, lines)) + "</p>"


def _table(rows: Iterable[Sequence[str]]) -> str:
    cells = (
        "".join(f'<td style="padding: 2px 22px 2px 0">{escape(c)}</td>' for c in row)
        for row in rows
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"

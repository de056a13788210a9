"""Help: the gestures and shortcuts, and the mathematics with the present values."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.theme import with_minus
from app.gui.widgets.controls import column
from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.numbers import short
from app.report.typeset import equation_lines
from core.functions.bases import Sigmoid
from core.inference.metrics import Metrics
from core.models.penalties import Lasso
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
    ("Click a group in the legend, or its panel", "Bring it forward, or put it back"),
    ("Point at a weight", "Light up its basis function"),
    ("Point at the Φ tab's picture", "Light up that row's point and that column's function"),
    ("Double-click a plot's tab or axis", "Enlarge the plot, or restore it"),
    ("Space", "Run or pause descent"),
    ("Esc", "Leave a box, or Present; or restore an enlarged plot"),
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
        page = "".join(_sections(analysis)) if analysis else "There is no fit yet."
        self.text.setHtml(with_minus(page))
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
    errors = [f"E = {likelihood.loss_formula} = {short(loss, 6)}{weights}"]
    if likelihood.is_least_squares:
        errors.append(f"E_D = ½ {likelihood.loss_formula} = E/2 = {short(loss / 2, 6)}")
    if isinstance(analysis.model.function, Sigmoid) or not likelihood.is_least_squares:
        yield _section("The sigmoid", "σ(a) = 1 / (1 + exp(−a)), with dσ/da = σ (1 − σ)")
    yield _section(f"The {likelihood.loss_name}", *errors)
    yield _section("The likelihood", *_likelihood_lines(analysis, analysis.metrics))
    if analysis.noise not in (None, "equal"):
        yield _section(
            "The noise",
            _NOISE_LINES[analysis.noise or ""],
            *[_SANDWICH] if found_noise(analysis) else [],
        )
    if scaling is None:
        yield _section("The cost", f"J = E/m = {short(fit.cost, 6)}")
        yield _section("The gradient", "∂J/∂θ = (2/m) Σ (ŷ − y) ∂ŷ/∂θ, for each parameter θ")
        yield _section("Descent", _EQUATION_DESCENT)
        return
    penalty = _penalty_formulas(analysis)
    parts = f"{short(loss / m, 6)} + {short(objective.penalty_cost(objective.solution), 6)}"
    yield _section(
        "The cost",
        f"J = E/m + {penalty.value} = {parts} = {short(fit.cost, 6)}",
        "The penalty is on the scaled weights, and leaves out the bias.",
    )
    pull = "(2/m) Φᵀ(Φw − y)" if likelihood.is_least_squares else "(1/m) Φᵀ(p − y)"
    yield _section(
        "The gradient",
        f"∇J = {pull} + {penalty.gradient}",
        "Φ is the design matrix: a row for each point, and a column for each scaled feature.",
        *["Each row of Φ and y is multiplied by the root of its point's weight."]
        * (weighted and likelihood.is_least_squares),
        penalty.legend,
    )
    if penalty.matrix is None or not likelihood.is_least_squares:
        yield _section("The minimum", penalty.minimum)
    else:
        yield _section(
            "The normal equation",
            f"(ΦᵀΦ + (mλ/2) {penalty.matrix}) w = Φᵀy, with mλ/2 = {short(m * fit.lam / 2, 6)}",
            "It is solved by QR, without forming ΦᵀΦ.",
        )
    yield from _features(analysis, scaling.reduction)


class _PenaltyFormulas(NamedTuple):
    value: str  # its term in J
    gradient: str  # its term in ∇J
    legend: str  # what the symbols in that are
    matrix: str | None  # in the normal equation; None if it has none
    minimum: str = "∇J = 0, found by Newton's method"  # where there is no normal equation


def _penalty_formulas(analysis: Analysis) -> _PenaltyFormulas:
    """All that this page says of the kind of penalty."""
    basis = analysis.project.spec.basis
    if isinstance(analysis.model.penalty, Lasso):
        return _PenaltyFormulas(
            "(λ/2) Σ |wⱼ|",
            "(λ/2) sign(w)",
            "At wⱼ = 0 the sign may be anything from −1 to 1, which is what holds wⱼ there.",
            None,
            "∇J = 0, found by an active-set method",
        )
    if basis and basis.penalised_difference:
        legend = "D takes the second differences of the weights."
        return _PenaltyFormulas("(λ/2) Σ (wⱼ₋₁ − 2wⱼ + wⱼ₊₁)²", "λ DᵀDw", legend, "DᵀD")
    legend = "I′ is the identity, with 0 in the place of the bias."
    return _PenaltyFormulas("(λ/2) Σ wⱼ²", "λ I′w", legend, "I′")


def _likelihood_lines(analysis: Analysis, metrics: Metrics) -> list[str]:
    likelihood, value = analysis.model.likelihood, short(metrics.log_likelihood, 6)
    if not likelihood.is_least_squares:
        return ["L = Π pʸ (1 − p)¹⁻ʸ", f"ln L = −E = {value}"]
    if likelihood.reweights:
        return [f"ln L = {value}, for the noise that was chosen"]
    variance = short(None if metrics.rss is None else metrics.rss / metrics.count, 6)
    extra = " + ½ Σ ln r" if likelihood.is_weighted else ""
    return [
        "L = Π N(y | ŷ, 1/(rβ)), where r is the point's weight" if extra else "L = Π N(y | ŷ, 1/β)",
        "N(y | ŷ, 1/β) = √(β/2π) exp(−β (y − ŷ)²/2)",
        f"ln L = (m/2) ln β − (m/2) ln 2π − β E_D{extra} = {value}",
        f"1/β = 2 E_D/m = {variance} maximises it, so β = {short(metrics.beta, 6)}",
    ]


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
    text = "<br>".join(map(escape, lines)).replace("E_D", "E<sub>D</sub>")
    return f"<h3>{title}</h3><p>{text}</p>"


def _table(rows: Iterable[Sequence[str]]) -> str:
    cells = (
        "".join(f'<td style="padding: 2px 22px 2px 0">{escape(c)}</td>' for c in row)
        for row in rows
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"

"""The Model panel. Its sliders are made from the settings that the families declare."""

from functools import cached_property, lru_cache, partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from app.document.model_spec import FUNCTION_TYPES, ModelSpec
from app.document.project import Project
from app.gui.panels.formula import FormulaBox
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, Label, Picker, button, check, column, labelled, row
from app.gui.widgets.icons import icon
from app.gui.widgets.slider import SliderControl, SliderRange
from app.pipeline import Analysis
from core.data.domain import Domain
from core.functions.bases import FAMILIES, Basis
from core.functions.bases.basis import MOST_FEATURES
from core.functions.equation import Equation
from core.models import Auto, Normal, noises_for
from core.models.penalties import MOST_LAMBDA, PENALTIES
lazy from app.gui.panels.law_menu import LawMenu
lazy from app.io.typed_values import NumberError
lazy from core.functions.laws import NamedLaw
lazy from core.functions.laws.ranges import Extent

_NOISE_TIP = """How the points scatter about the curve.
Auto: what Find best fit chose; for your own model, an ordinary fit,
with intervals that allow for what the residuals show.
Equal: the same everywhere. Proportional: as the curve. Counts: as its root.
Varying: smoothly along x. Correlated: neighbours miss the same way.
Outliers: Huber's loss, so that wild points pull less."""
_PENALTY_TIP = """The penalty on large weights.
Ridge: their squares, which shrinks them all.
Lasso: their sizes, which sets some to exactly 0."""
_THIS_LAW, _OTHER_LAW = "this law", "other law"
_LAMBDAS = SliderRange(1e-10, 100, from_zero=True)
_MOST_SLID_FEATURES = 300  # more can be typed in


class ModelPanel(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.family = Picker(
            "Basis", "The functions that are added up to make the fit; or a named law.", self._pick
        )
        offered = {name: s for family in FAMILIES.values() for name, s in family.settings().items()}
        self.sliders = {
            name: SliderControl(store, setting.label, partial(self._set, name), setting.in_x)
            for name, setting in offered.items()
        }
        self.formula = FormulaBox(store)
        self.penalty = Picker("Penalty", _PENALTY_TIP, self._pick_penalty)
        self.penalty.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.lam = SliderControl(
            store, "Penalty λ", self._set_lambda, automatic=True, label=self.penalty
        )
        self.switches = {
            name: check(text, tip, partial(self._switch, name, text))
            for name, text, tip in (
                (
                    "scale",
                    "Scale features",
                    "Give features mean 0 and a like size, so λ and descent treat them evenly.",
                ),
                ("bias", "Bias", "Add a constant w₀, which λ never penalises."),
            )
        }
        self.noise = Picker("Noise", _NOISE_TIP, self._pick_noise)
        self._noise = labelled("Noise", self.noise)
        self.best = button(
            "Find best fit",
            "Search the laws, the bases and the kinds of noise for the greatest evidence.",
            store.find_best,
        )
        self.setLayout(
            column(
                Label("MODEL", "heading"),
                labelled("Basis", self.family),
                self.formula,
                *self.sliders.values(),
                self.lam,
                row(*self.switches.values(), STRETCH, spacing=7),
                self._noise,
                self.best,
            )
        )
        Redraw(self, self._draw)

    def _draw(self) -> None:
        project, analysis = self._store.project, self._store.analysis
        basis, domain = project.spec.basis, analysis.fit.predictor.domain if analysis else None
        self._offer_families(project)
        settings = basis.settings() if basis else {}
        for name, slider in self.sliders.items():
            slider.setVisible(name in settings)
            if basis and name in settings:
                slider.explain(settings[name].tip)
                slider.note.setText(
                    basis.note(name, domain)
                    if domain and domain.inputs <= basis.most_inputs
                    else ""
                )
                value = getattr(basis, name)
                shown = basis.automatic(name, domain) if value is None and domain else value
                slider.display(
                    _slider_range(basis, name, project.data.inputs, domain), shown, value is None
                )
        lam = project.spec.lam
        penalties = [(f"{name.capitalize()} λ", name) for name in PENALTIES]
        self.penalty.offer(penalties, project.options.penalty)
        self.lam.explain(project.model.penalty.effect)
        self.lam.setVisible(basis is not None)
        self.lam.display(
            _LAMBDAS, analysis.fit.lam if lam is None and analysis else lam, lam is None
        )
        for name, switch in self.switches.items():
            switch.setChecked(getattr(project.options, name))
            switch.setVisible(basis is not None)
        self._offer_noise(project, analysis)
        self.best.setEnabled(project.data.count > 0)
        wand = icon("best", self._store.view.theme.text)
        if self.best.icon().cacheKey() != wand.cacheKey():
            self.best.setIcon(wand)

    def _offer_families(self, project: Project) -> None:
        items = [(FUNCTION_TYPES[name].label, name) for name in project.families()]
        named = project.spec.function.law
        if project.data.inputs == 1 and not project.roles.classes:
            items += [*([(named.title, _THIS_LAW)] if named else []), ("Named law…", _OTHER_LAW)]
        shows_law = named and project.data.inputs == 1
        self.family.offer(items, _THIS_LAW if shows_law else project.spec.family)

    def _offer_noise(self, project: Project, analysis: Analysis | None) -> None:
        labels = {name: name.capitalize() for name in noises_for(len(project.roles.error_bars))}
        chosen = project.options.noise if project.options.noise in labels else Auto.name
        if project.roles.error_bars:
            labels[Normal.name] = "Error bars"
        if analysis and analysis.metrics and analysis.project.options == project.options:
            found = labels.get(analysis.noise or "") if chosen == Auto.name else None
            labels[Auto.name] += f": {found.lower()}" if found else ""
        self.noise.offer([(label, name) for name, label in labels.items()], chosen)
        self._noise.setVisible(not project.roles.classes)

    def _pick_penalty(self, name: str) -> None:
        self._store.edit(self._store.project.with_penalty(name), "Change penalty")

    def _pick_noise(self, noise: str) -> None:
        self._store.edit(self._store.project.with_options(noise=noise), "Change noise")

    def _pick(self, family: str) -> None:
        project = self._store.project
        if family == _OTHER_LAW:
            # Later, or the Return that chose this item would also choose the first law.
            QTimer.singleShot(0, self, partial(self.laws.pop_up, self.family))
        elif family not in (_THIS_LAW, project.spec.family):
            self._store.edit(project.with_family(family), "Change basis")
        self._offer_families(self._store.project)

    @cached_property
    def laws(self) -> LawMenu:
        return LawMenu(self, self._use_law)

    def _use_law(self, named: NamedLaw) -> None:
        project, analysis = self._store.project, self._store.analysis
        domain = analysis.fit.predictor.domain if analysis else None
        extent = Extent.of(np.append(domain.low, domain.high) if domain else np.arange(2.0))
        origin = named.law.origin(extent, project.names[0])
        equation = Equation(named.law.text(named.degree, origin))
        self._store.edit(project.with_spec(ModelSpec.of(equation)), "Change law")

    def _set(self, name: str, value: float | None) -> None:
        project = self._store.project
        if basis := project.spec.basis:
            self._store.edit(project.with_function(basis.adjusted(name, value)), f"Change {name}")

    def _set_lambda(self, lam: float | None) -> None:
        if lam is not None and not 0 <= lam <= MOST_LAMBDA:
            raise NumberError("λ must be from 0 to 1e100.")
        self._store.edit(self._store.project.with_lambda(lam), "Change λ")

    def _switch(self, name: str, text: str, on: bool) -> None:
        self._store.edit(self._store.project.with_options(**{name: on}), text)


def _slider_range(basis: Basis, name: str, inputs: int, domain: Domain | None) -> SliderRange:
    setting = basis.settings()[name]
    low, high = setting.usual
    if name == "count":
        high = _largest_count(type(basis), inputs, high, _MOST_SLID_FEATURES)
        if getattr(basis, name) > high:  # it was typed in
            high = _largest_count(type(basis), inputs, setting.allowed[1], MOST_FEATURES)
    unit = domain.length if setting.in_x and domain else 1.0
    return SliderRange(low * unit, high * unit, setting.whole)


@lru_cache(maxsize=32)
def _largest_count(family: type[Basis], inputs: int, most: float, most_features: int) -> int:
    counts = range(1, int(most) + 1)
    sizes = ((family().adjusted("count", count).size(inputs), count) for count in counts)
    return max((count for size, count in sizes if size <= most_features), default=1)

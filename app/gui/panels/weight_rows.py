"""What the table of weights or parameters says, for one fit or for a few groups together."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.gui.panels.front_group import group_icon
from app.gui.theme import Theme, faded, series_colours
from app.gui.widgets.tables import Field
from app.pipeline import Analysis
from app.report.numbers import error_text, interval_text, percent, short, to_error
from app.report.parameters import Entry, entries_of, values_of
from app.report.typeset import shown_form
from core.numerics.arrays import Floats

_REMOVED_OPACITY = 0.25
_TIES = {"shared": "One value was fitted for all the groups.", "locked": "It was not fitted."}


class Row(NamedTuple):
    entry: Entry
    fit: Analysis | None  # None for the heading over an entry's groups
    of_group: bool = False


class WeightRows:
    """`front` is the fit in front, and `listed` are the groups to list, if any."""

    def __init__(self, front: Analysis, listed: Sequence[Analysis], theme: Theme) -> None:
        self._front, self._theme = front, theme
        self._values = {each.group: values_of(each) for each in listed or [front]}
        self._leads = bool(listed) or not front.model.function.is_linear
        self.rows: list[Row] = []
        for entry in entries_of(front):
            if listed and not entry.tie:
                self.rows += [Row(entry, None), *(Row(entry, each, True) for each in listed)]
            else:
                self.rows.append(Row(entry, front))
        self._is_listing = bool(listed)
        self._removed = {i for i in front.fit.removed if not self._values[front.group][i][0]}
        self._swatches = self._colours()

    def fields(self, ends: Mapping[int, Floats], shows_intervals: bool) -> list[Field]:
        """`ends` are the intervals of each group, as far as they are known."""
        rows, theme, front = self.rows, self._theme, self._front
        level = percent(front.level)

        def estimate(i: int) -> tuple[float, float] | None:
            entry, fit, _ = rows[i]
            return self._values[fit.group][entry.position] if fit else None

        def name(i: int) -> str:
            entry, fit, of_group = rows[i]
            return fit.project.group_title(fit.group) if fit and of_group else entry.label

        def value(i: int) -> str:
            return to_error(*found) if (found := estimate(i)) else ""

        def error(i: int) -> str:
            return error_text(found[1]) if (found := estimate(i)) else ""

        def interval(i: int, is_brief: bool = True) -> str:
            entry, fit, _ = rows[i]
            if fit is None or fit.group not in ends:
                return "…" if fit else ""
            low, high = ends[fit.group][entry.position].tolist()
            text = interval_text(low, high, self._values[fit.group][entry.position][0])
            return _with_infinity(text, low, high) if is_brief else text

        def tip(i: int) -> str:
            entry, fit, of_group = rows[i]
            lines = [entry.meaning.sentence, _TIES.get(entry.tie, "")]
            if found := estimate(i):
                whose = f" of {name(i)}" if of_group else ""
                lines.append(f"{entry.label}{whose} = {short(found[0], 17)}")
            if fit and fit.fit.has_errors:
                lines.append(f"{level} interval: {interval(i, is_brief=False)}")
            return "\n".join(filter(None, lines))

        def ink(i: int) -> str | None:
            is_removed = rows[i].entry.position in self._removed and rows[i].fit is front
            return theme.faint if is_removed else None

        def aside(i: int) -> str:
            return "" if rows[i].of_group else rows[i].entry.tie or rows[i].entry.meaning.word

        names = Field(
            "" if self._leads else "term",
            name,
            tip,
            ink,
            swatch=lambda i: self._swatches.get(rows[i].entry.position),
            left=True,
            icon=lambda i: (
                group_icon(theme, f.group) if (f := rows[i].fit) and rows[i][2] else None
            ),
            strong=lambda i: self._is_listing and not rows[i].of_group,
            aside=aside,
        )
        fields = [names, Field("value", value, tip, ink, strong=lambda _: self._leads)]
        muted = (lambda _: theme.muted) if self._leads else None
        if front.fit.has_errors:
            title = "± std. error" if self._leads else "± error"
            title, text = (level, interval) if shows_intervals else (title, error)
            fields.append(Field(title, text, tip, muted))
        return fields

    def descent_field(self, coefficients: Floats, removed: Sequence[int]) -> Field:
        """The weights that descent has reached, for the fit in front."""
        front = self._front
        moving = front.fit.predictor.weights(coefficients, shown_form(front)).tolist()
        for i in removed:
            moving[i] = 0.0  # the change of form leaves rounding there

        def text(i: int) -> str:
            entry, fit, _ = self.rows[i]
            is_moving = fit and fit.group == front.group and entry.position < len(moving)
            return short(moving[entry.position]) if is_moving else ""

        return Field("descent", text, colour=lambda _: self._theme.descent)

    def _colours(self) -> dict[int, str]:
        """Those of the curves in the basis plot, where it has some."""
        front, predictor = self._front, self._front.fit.predictor
        if front.data.inputs > 1 or not front.model.function.has_parts(front.project.names):
            return {}
        lit, _ = predictor.parts(predictor.domain.low[:, None], front.fit.coefficients, False)
        colours = dict(zip(lit, series_colours(self._theme, len(lit)), strict=True))
        colours |= {i: faded(colours[i], _REMOVED_OPACITY) for i in self._removed}
        if self._leads and not self._is_listing:  # so that the names line up
            return dict.fromkeys(range(len(self.rows)), "transparent") | colours
        return colours


def _with_infinity(text: str, low: float, high: float) -> str:
    """There is no room in a cell for “from 2.1, no upper limit”."""
    if math.isinf(low) == math.isinf(high) or math.isnan(low) or math.isnan(high):
        return text
    end = text.split(",")[0].split()[-1]
    return f"{end} to ∞" if math.isinf(high) else f"−∞ to {end}"

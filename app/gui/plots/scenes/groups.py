"""Several groups on one pair of axes, each with its colour and its shape."""

from functools import cached_property

from app.gui.plots.captions import Key
from app.gui.plots.frame import Frame
from app.gui.plots.markers import GroupMarkers, group_symbol
from app.gui.plots.marks import Curve, Mark, band
from app.gui.plots.scenes.curve import CurveScene
from app.gui.theme import MOST_OVERLAID, faded
from app.pipeline import Analysis
from core.inference.uncertainty import FEWEST_DOF

_BEHIND = 0.3  # the opacity of a curve while another group is in front


class GroupsScene(CurveScene):
    """Of more groups than there are colours, only the one in front has a curve."""

    @cached_property
    def markers(self) -> GroupMarkers:
        plain, view = super().markers, self.view
        count = len(self.project.group_names)
        return GroupMarkers(self.theme, plain.size, None, view.means, count, view.group)

    @property
    def listed_groups(self) -> list[int]:
        """Those that the legend begins with."""
        count, front = len(self.project.group_names), self.view.group
        return [front] if count > MOST_OVERLAID and front is not None else [*range(count)]

    @property
    def colour(self) -> str:
        return self.theme.group_colour(self.analysis.group if self.analysis else 0)

    def fit_lines(self, frame: Frame) -> list[Mark]:
        marks: list[Mark] = []
        for each in self._beside_the_front():
            domain, colour = each.fit.predictor.domain, self.theme.group_colour(each.group)
            x = frame.xs(domain.least[0], domain.greatest[0])
            is_behind = self.view.group is not None
            marks.append(Curve(x, each.predict(x), faded(colour, _BEHIND) if is_behind else colour))
        return marks + super().fit_lines(frame) if self._has_front else marks

    def backdrop(self, frame: Frame) -> list[Mark]:
        if self._has_front:
            return super().backdrop(frame)
        marks: list[Mark] = []
        for each in self._beside_the_front():
            domain, colour = each.fit.predictor.domain, self.theme.group_colour(each.group)
            x = frame.xs(domain.least[0], domain.greatest[0], 2.5)
            if self._has_bands and len(x) > 1 and each.uncertainty.dof >= FEWEST_DOF:
                marks += band(frame, x, each.predict_intervals(x).confidence, faded(colour, 0.14))
        return marks

    def keys(self) -> list[Key]:
        title, front = self.project.group_title, self.view.group
        keys = [
            Key(title(index), group_symbol(self.theme, index, is_behind=front not in (None, index)))
            for index in self.listed_groups
        ]
        return keys + self._left_out_keys()

    @property
    def _has_front(self) -> bool:
        return self.analysis is not None and self.analysis.group == self.view.group

    @property
    def _has_bands(self) -> bool:
        return self.view.confidence_band and self.view.group is None

    def _beside_the_front(self) -> list[Analysis]:
        if self.analysis is None or len(self.project.group_names) > MOST_OVERLAID:
            return []
        return [each for each in self.analysis.of_each_group if each.group != self.view.group]

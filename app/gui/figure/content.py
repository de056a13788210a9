"""What a figure is of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.document.figure_settings import FigureSettings
from app.gui.plots.frame import Frame
from app.gui.plots.scenes import Scene, scene_of
from app.gui.state.view import View
from app.gui.theme import PRINT
from app.pipeline import Analysis
from app.report.caption import Caption, caption_of


@dataclass(frozen=True, eq=False)
class Content:
    analysis: Analysis
    view: View
    frame: Frame | None = None  # the part of the data to show; by default, all
    pins: Sequence[Analysis] = ()

    @staticmethod
    def of(analysis: Analysis) -> Content:
        """As a window would first show it."""
        return Content(analysis, View().with_axes_for(analysis.project))

    @cached_property
    def caption(self) -> Caption:
        """It may be slow, so a window reads it first on another thread."""
        return caption_of(self.analysis, self.is_one_fit)

    @property
    def is_one_fit(self) -> bool:
        """Whether there are no groups, or one of them is in front."""
        return not self.analysis.groups or self.view.group == self.analysis.group

    @property
    def has_components(self) -> bool:
        project = self.analysis.project
        is_curve = project.data.inputs == 1 and not project.roles.classes
        has_parts = project.spec.function.has_parts(project.names)
        return is_curve and has_parts and self.is_one_fit

    def scene(self, settings: FigureSettings) -> Scene:
        chosen = {
            "confidence_band": settings.confidence_band,
            "prediction_band": settings.prediction_band,
            "log_x": settings.x.logarithmic,
            "log_y": settings.y.logarithmic,
        }
        view = replace(self.view, theme=PRINT)
        for name, value in chosen.items():
            view = view if value is None else replace(view, **{name: value})  # type: ignore[arg-type]
        return scene_of(self.analysis.project, self.analysis, view)

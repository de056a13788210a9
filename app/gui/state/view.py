"""How a project is shown. It is not part of the project, and is not undone."""

from dataclasses import dataclass, field, replace
from typing import Literal

from app.document.project import Project
from app.gui.theme import LIGHT, Theme
from app.pipeline import Analysis
from core.data.dataset import RowSet
from core.data.sampling import logarithmic_axes

Tool = Literal["pan", "points", "spray", "select", "peak"]


@dataclass(frozen=True)
class View:
    theme: Theme = LIGHT
    confidence_band: bool = True
    prediction_band: bool = True
    sticks: bool = False
    weighted: bool = True
    tool: Tool = "points"
    label: int = 0  # the class that a click adds
    uncertainty: Literal["bands", "posterior", "refits"] = "bands"
    group: int | None = None  # the one that was brought forward
    means: bool = False  # replicates are drawn as their mean ± sd
    log_x: bool = False
    log_y: bool = False
    selection: RowSet = field(default_factory=RowSet)
    lit_term: int | None = None
    read_at: float | None = None
    read_level: float | None = None
    read_range: tuple[float, float] | None = None
    presenting: bool = False

    def with_axes_for(self, project: Project) -> View:
        points = project.data.base.points
        log_x, log_y = logarithmic_axes(points.x[0], points.y)
        is_curve = project.data.inputs == 1
        return replace(self, log_x=log_x and is_curve, log_y=log_y and is_curve)

    def shown_fits(self, analysis: Analysis) -> list[Analysis]:
        """Those of every group, unless one has been brought forward."""
        return analysis.of_each_group if self.group is None else [analysis]

    def following(self, old: Project, new: Project) -> View:
        """Without what no longer applies, once the project has changed."""
        if not new.has_same_axes_as(old):
            # A stray click must not falsify measurements.
            first: Tool = "pan" if new.source.measured or not new.is_drawable else "points"
            kept = (
                self.theme,
                self.confidence_band,
                self.prediction_band,
                self.sticks,
                self.weighted,
            )
            is_same = new.source.table.name == old.source.table.name
            tool = self.tool if new.source is old.source and self.tool != "peak" else first
            is_redrawn = is_same and new.source.population and old.source.population
            uncertainty = self.uncertainty if is_redrawn else "bands"
            view = View(*kept, tool, uncertainty=uncertainty, presenting=self.presenting)
            return replace(view, means=self.means and is_same).with_axes_for(new)
        if self.group is not None and self.group >= len(new.group_names):
            return replace(self, group=None).following(old, new)
        if self.tool == "peak" and new.spec.basis:
            return replace(self, tool="pan")
        if len(self.selection) and new.data is not old.data:
            rows = self.selection.rows
            return replace(self, selection=self.selection.minus(rows[~new.data.shows(rows)]))
        return self

"""How data and fits look on the canvas: as a curve, on a plane, or as predicted against actual.

A scene is immutable, so its drawings may be made on any thread, for the screen or for a figure.
"""

from app.document.project import Project
from app.gui.plots.scenes.base import Scene
from app.gui.plots.scenes.curve import CurveScene, ProbabilityScene
from app.gui.plots.scenes.parity import ClassParityScene, ParityScene
from app.gui.plots.scenes.plane import BoundaryScene, SurfaceScene
from app.gui.state.view import View
from app.gui.theme import MOST_OVERLAID
from app.pipeline import Analysis
lazy from app.gui.plots.scenes.groups import GroupsScene
lazy from app.gui.plots.scenes.panels import PanelsScene

__all__ = ["CurveScene", "GroupsScene", "PanelsScene", "Scene", "scene_of"]


def scene_of(project: Project, analysis: Analysis | None, view: View, inputs: int = 0) -> Scene:
    """`inputs` is how many are shown; by default, all."""
    if project.group_names and project.data.inputs == 1:
        is_many = len(project.group_names) > MOST_OVERLAID and view.group is None
        return (PanelsScene if is_many else GroupsScene)(project, analysis, view)
    kinds = (
        (ProbabilityScene, BoundaryScene, ClassParityScene)
        if project.roles.classes
        else (CurveScene, SurfaceScene, ParityScene)
    )
    return kinds[min(inputs or project.data.inputs, 3) - 1](project, analysis, view)

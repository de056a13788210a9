"""Three or more inputs: the actual values against the predicted ones."""

import numpy as np

from app.gui.plots.captions import Key
from app.gui.plots.frame import Extent, Frame, padded
from app.gui.plots.markers import ClassMarkers
from app.gui.plots.marks import Mark, Path, upright_line
from app.gui.plots.scenes.base import Scene, y_range


class ParityScene(Scene):
    shows_inputs = False

    def titles(self) -> tuple[str, str]:
        return f"predicted {self.project.y_column.title}", f"actual {self.project.y_column.title}"

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        ends = np.array(y_range(self.project.data.base))
        return padded(ends, 0.08, 0.08), padded(ends, 0.12, 0.12)

    def backdrop(self, frame: Frame) -> list[Mark]:
        ends = np.array([frame.left, frame.right])
        return [Path(ends, ends, self.theme.exact, 1.6)]

    def keys(self) -> list[Key]:
        return [*super().keys(), Key("Predicted = actual", self.theme.exact)]


class ClassParityScene(ParityScene):
    marker_type = ClassMarkers

    def titles(self) -> tuple[str, str]:
        return self.project.mean_title, super().titles()[1]

    def backdrop(self, frame: Frame) -> list[Mark]:
        return [upright_line(frame, 0.5, self.theme.exact)]

    def keys(self) -> list[Key]:
        return [*Scene.keys(self), Key("Threshold, p = ½", self.theme.exact, dashed=True)]

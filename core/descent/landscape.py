"""A plane through the minimum, on which the cost and a path can be drawn."""

from dataclasses import dataclass

import numpy as np

from core.descent.objective import Objective
from core.numerics.arrays import Floats

_NUDGE = 1e-9  # relative to the path; too small to turn its principal directions


@dataclass(frozen=True, eq=False)
class Plane:
    objective: Objective
    axes: Floats  # two orthonormal columns of scaled weights
    pair: tuple[int, int] | None = None  # the weights that they are, if they are weights

    @staticmethod
    def of_weights(objective: Objective, across: int, up: int) -> Plane:
        return Plane(objective, np.eye(objective.size)[:, [across, up]], (across, up))

    @staticmethod
    def of_path(objective: Objective, path: Floats) -> Plane:
        """The plane of the first two principal directions of `path`, (steps, weights)."""
        offsets = path - objective.solution
        # The nudge defines a second direction for a path that is straight or has not begun.
        nudge = np.eye(2, objective.size) * (_NUDGE * np.abs(offsets).max(initial=0.0) or 1.0)
        axes = np.linalg.svd(np.vstack([offsets, nudge]), full_matrices=False)[2][:2].T
        return Plane(objective, axes * np.where(offsets[0] @ axes > 0, -1.0, 1.0))

    @property
    def minimum(self) -> Floats:
        return np.asarray(self.objective.solution @ self.axes)

    @property
    def penalty_outline(self) -> Floats | None:
        """The penalty's level set through the minimum, as (2, points), if the plane has one."""
        return self.objective.penalty_outline(list(self.pair)) if self.pair else None

    def project(self, weights: Floats) -> Floats:
        """Where weights (or rows of them) fall on the plane."""
        return np.asarray(weights @ self.axes)

    def weights(self, place: Floats) -> Floats:
        return np.asarray(self.objective.solution + self.axes @ (place - self.minimum))

    def heights(self, across: Floats, up: Floats) -> Floats:
        """J − J* on a grid, with a row for each of `up`; NaN where J has no value."""
        places = np.stack([grid.ravel() for grid in np.meshgrid(across, up)])
        rise = self.objective.excess_cost(self.axes, places - self.minimum[:, None])
        return rise.reshape(len(up), len(across))

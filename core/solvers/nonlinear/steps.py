"""Place the edges of step functions, which have no slope to follow."""

import numpy as np

from core.numerics.arrays import Floats
from core.solvers.nonlinear.projection import Projection

_GRID = np.array(sorted(np.linspace(-1, 1, 17), key=abs))  # a tie goes to the shortest move
_ZOOM = 5


def place_steps(problem: Projection, position: Floats, reach: Floats) -> Floats:
    """Scan each parameter that is inside a step, on ever finer grids, starting `reach` wide."""
    separation = problem.separation
    rounds = 1 + int(np.log(len(problem.sample.y)) / np.log(_ZOOM))
    for zoom in range(rounds):
        for place in separation.in_steps:
            trials = np.tile(position, (len(_GRID), 1))
            trials[:, place] += _GRID * reach[place] / _ZOOM**zoom
            trials = separation.limits.clip(trials)
            position = trials[problem.solve(trials).rss.argmin()]
    return position

"""How the noise's standard deviation changes from place to place."""

from dataclasses import dataclass

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scatter:
    """The same everywhere."""

    def at(self, x: Floats, fitted: Floats) -> Floats:
        """The sd, up to a common factor, at x of shape (inputs, points) where the fit is this."""
        return np.ones(len(fitted))


@dataclass(frozen=True, eq=False)
class PowerScatter(Scatter):
    """|ŷ| to a power."""

    power: float
    unit: float  # the |ŷ| at which it is 1
    floor: float  # the least |ŷ| that counts
    mean: Fit | None = None  # gives a better ŷ than the fit, if that was not weighted

    def at(self, x: Floats, fitted: Floats) -> Floats:
        size = np.abs(self.mean.predict(x) if self.mean else fitted)
        return np.asarray((np.maximum(size, self.floor) / self.unit) ** self.power)


@dataclass(frozen=True, eq=False)
class TabulatedScatter(Scatter):
    """Interpolated along `place_of`, and level beyond the ends."""

    places: Floats
    values: Floats

    @staticmethod
    def of_weights(sample: Sample, fit: Fit) -> TabulatedScatter:
        """1/√weight; replicates share their root mean square."""
        along = sample.x[0] if len(sample.x) == 1 else fit.predict(sample.x)
        places, group, counts = np.unique(along, return_inverse=True, return_counts=True)
        return TabulatedScatter(places, np.sqrt(np.bincount(group, 1 / sample.weight) / counts))

    def at(self, x: Floats, fitted: Floats) -> Floats:
        return np.interp(place_of(x, fitted), self.places, self.values)


def place_of(x: Floats, fitted: Floats) -> Floats:
    """What residuals are set against: x, or with several inputs the prediction."""
    return np.asarray(x[0]) if len(x) == 1 else fitted

"""The range, mean and sd of the inputs: all that a basis needs to know of the data."""

from dataclasses import dataclass

import numpy as np

from core.data.points import Sample
from core.formula.inputs import symbols
from core.numerics.arrays import EPSILON, Floats, Mask

_PROBE_ROWS = 512


@dataclass(frozen=True, eq=False)
class Domain:
    """Arrays have shape (inputs,). Without a bias, `mean` is 0 and `sd` is the RMS."""

    names: tuple[str, ...]
    bias: bool
    least: Floats
    greatest: Floats
    low: Floats  # as `least` and `greatest`, but apart even where all x are the same
    high: Floats
    mean: Floats
    sd: Floats
    centre: Floats  # the mean, with a bias or without
    probe: Floats  # (inputs, at most 512): a subsample of x

    @staticmethod
    def of(
        sample: Sample, bias: bool = True, names: tuple[str, ...] = (), extent: Floats | None = None
    ) -> Domain:
        """`extent` adds the least and greatest x, which compressed rows do not reach."""
        x = sample.x if extent is None else np.hstack([sample.x, extent[None]])
        least, greatest = x.min(axis=1), x.max(axis=1)
        size = np.maximum(np.abs(least), np.abs(greatest))
        flat = greatest - least <= 4 * EPSILON * size
        margin = np.where(flat, np.where(size > 0, size / 2, 0.5), 0.0)
        centre = sample.mean(sample.x)
        mean = centre if bias else np.zeros(len(x))
        # Dividing first keeps tiny x from underflowing when squared.
        unit = np.where(size > 0, size, 1.0)
        sd = unit * np.sqrt(sample.mean(((sample.x - mean[:, None]) / unit[:, None]) ** 2))
        sd = np.where((flat & bias) | (sd == 0), 1.0, sd)
        probe = sample.x[:, :: len(sample.y) // _PROBE_ROWS + 1].copy()
        names = names or symbols(len(x))
        return Domain(
            names, bias, least, greatest, least - margin, greatest + margin, mean, sd, centre, probe
        )

    @property
    def inputs(self) -> int:
        return len(self.low)

    @property
    def length(self) -> float:
        """The range of the first input."""
        return float(self.high[0] - self.low[0])

    @property
    def is_a_point(self) -> bool:
        return bool((self.low < self.least).all())

    def covers(self, x: Floats) -> Mask:
        inside = (x >= self.least[:, None]) & (x <= self.greatest[:, None])
        return np.asarray(inside.all(axis=0))

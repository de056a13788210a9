"""How often the data go round, for guessing the frequency of a wave."""

import numpy as np

from core.arrays import Floats
from core.points import Sample

_OVERSAMPLING = 8
_PEAKS = 8
_DRAWS = 512


def likely_cycles(sample: Sample, random: np.random.Generator) -> Floats:
    """Numbers of cycles across the data, drawn from the periodogram of y along each input."""
    drawn = [_cycles_along(x, sample.y, random) for x in sample.x if np.ptp(x) > 0]
    return np.concatenate(drawn) if drawn else np.ones(1)


def _cycles_along(x: Floats, y: Floats, random: np.random.Generator) -> Floats:
    along, distinct = (x - x.min()) / np.ptp(x), len(np.unique(x))
    trend = np.vander(2 * along - 1, 3)
    wiggle = y - trend @ np.linalg.lstsq(trend, y)[0]
    # Fine bins keep uneven x in place, and padding puts several frequencies on each peak.
    bins = 4 * distinct
    binned = np.bincount(np.rint(along * bins).astype(int), wiggle)
    length = 1 << (_OVERSAMPLING * bins).bit_length()
    cycles = np.arange(length // 2 + 1) * bins / length
    cycles = cycles[cycles <= distinct / 2]  # faster waves look like slower ones
    height = np.abs(np.fft.rfft(binned, length))[: len(cycles)]
    if not height.max() > 0:
        return np.ones(1)
    power = np.square(height / height.max())
    peaks = np.flatnonzero((power >= np.roll(power, 1)) & (power >= np.roll(power, -1)))
    highest = peaks[np.argsort(-power[peaks])[:_PEAKS]]
    chosen = [
        random.choice(highest, _DRAWS),
        random.choice(len(power), _DRAWS, p=power / power.sum()),
    ]
    return np.asarray(cycles[np.concatenate(chosen)])

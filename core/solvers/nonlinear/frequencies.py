"""How often the data go round, for guessing the frequency of a wave."""

import numpy as np

from core.data.points import Sample
from core.numerics.arrays import Floats

_OVERSAMPLING = 8
_MOST_CYCLES = 8000
_PEAKS = 8
_DRAWS = 512


def likely_cycles(sample: Sample, random: np.random.Generator) -> Floats:
    """Numbers of cycles across the data, drawn from the periodogram of y along each input."""
    drawn = [_cycles_along(x, sample.y, random) for x in sample.x if np.ptp(x) > 0]
    return np.concatenate(drawn) if drawn else np.ones(1)


def _cycles_along(x: Floats, y: Floats, random: np.random.Generator) -> Floats:
    along = (x - x.min()) / np.ptp(x)
    gaps = np.diff(np.unique(along))
    # A wave faster than the closer points can follow looks like a slower one.
    fastest = min(0.5 / float(np.quantile(gaps, 0.1)), 2 * len(gaps), _MOST_CYCLES)
    trend = np.vander(2 * along - 1, 3)
    wiggle = y - trend @ np.linalg.lstsq(trend, y)[0]
    # Fine bins keep uneven x in place, and padding puts several frequencies on each peak.
    bins = int(8 * fastest) + 1
    binned = np.bincount(np.rint(along * bins).astype(int), wiggle)
    length = 1 << (_OVERSAMPLING * bins).bit_length()
    cycles = np.arange(length // 2 + 1) * bins / length
    cycles = cycles[cycles <= fastest]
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

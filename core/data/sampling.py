"""The samples that can stand for a dataset: every point, a compression, or a random share."""

import numpy as np

from core.data.compression import Compression, compress
from core.data.dataset import Dataset, thinned_sample, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data

FEW_POINTS = 3000  # up to here a pass over every point fits in a frame
_DECADES_OF_X, _DECADES_OF_Y = 50.0, 500.0  # the greatest value over the least
_CROWDED = 0.15  # the median over the greatest


@cached_on_data(4)
def compressed_sample(data: Dataset, compression: Compression) -> Sample:
    return compression.sample(data)


@cached_on_data(2)
def preview_sample(data: Dataset, most: int) -> Sample:
    return thinned_sample(data, most)


@cached_on_data(2)
def domain_of(
    sample: Sample, bias: bool, names: tuple[str, ...], compression: Compression | None
) -> Domain:
    return Domain.of(sample, bias, names, compression.extent if compression else None)


def quick_sample(
    data: Dataset, compressible: bool, bias: bool, names: tuple[str, ...], most: int = FEW_POINTS
) -> tuple[Sample, Domain]:
    """Every point if there are at most `most`; else their compression, or else a share of them."""
    compression = None
    if data.count <= most:
        sample = whole_sample(data)
    elif compressible and data.inputs == 1:
        compression = compress(data.base_rows)
        sample = compressed_sample(data, compression)
    else:
        sample = preview_sample(data, most)
    return sample, domain_of(sample, bias, names, compression)


def logarithmic_axes(x: Floats, y: Floats) -> tuple[bool, bool]:
    """For x and for y: whether most points would crowd into one end of a linear axis."""
    step = len(x) // 2000 + 1
    return _spans_decades(x[::step]), _spans_decades(y[::step], _DECADES_OF_Y)


def _spans_decades(values: Floats, least_ratio: float = _DECADES_OF_X) -> bool:
    values = np.unique(values[np.isfinite(values)])
    if len(values) < 5 or values[0] <= 0:
        return False
    middle = float(np.median(values))
    return bool(
        values[-1] > least_ratio * values[0]
        and middle < _CROWDED * values[-1]
        and middle > 4 * values[0]
    )

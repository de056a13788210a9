"""The samples that can stand for a dataset: every point, a compression, or a random share."""

import numpy as np

from core.data.compression import Compression, compress
from core.data.dataset import Dataset, thinned_sample, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.numerics.caching import cached_on_data

FEW_POINTS = 3000  # up to here a pass over every point fits in a frame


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


def spans_decades(data: Dataset) -> bool:
    """Whether a lone x is positive, and most of it would crowd into one end of a linear axis."""
    x = data.base.points.x[0, :: len(data.base.points) // 2000 + 1]
    x = x[np.isfinite(x)]
    if data.inputs > 1 or len(x) < 6 or x.min() <= 0:
        return False
    low, middle, high = np.percentile(x, [15, 50, 85])
    return bool(middle > 4 * low and high > 5 * middle)

"""The samples that can stand for a dataset: every point, a compression, or a random share."""

import numpy as np

from core.data.dataset import Dataset, thinned_sample, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.numerics.arrays import Floats, Indices
from core.numerics.caching import cached_on_data
lazy from core.data.compression import Compression, compress, sorted_rows

FEW_POINTS = 3000  # up to here a pass over every point fits in a frame
_LOW_TO_MIDDLE, _MIDDLE_TO_HIGH = 4.0, 5.0  # ratios of the 15th, 50th and 85th percentiles
_FEWEST_DOSES, _LEAST_DILUTION = 5, 1.5
_STEADY = 0.1  # ratios of neighbours that vary by less are those of a dilution series
_ORDERLY = 0.8  # the correlation of log y with the rank of x


@cached_on_data(4)
def compressed_sample(data: Dataset, compression: Compression) -> Sample:
    return compression.sample(data)


@cached_on_data(2)
def preview_sample(data: Dataset, most: int) -> Sample:
    return thinned_sample(data, most)


@cached_on_data(1)
def order_by_x(data: Dataset) -> Indices:
    """The stable order of `whole_sample`, from that of the base, which is already known."""
    order, used = sorted_rows(data.base).astype(np.intp), data.base_rows.used
    if not used.all():
        order = (np.cumsum(used) - 1)[order[used[order]]]
    if data.count > len(order):
        order = np.append(order, np.arange(len(order), data.count))
        # All but the edited points are one sorted run, which a merge sort passes over.
        order = order[np.argsort(whole_sample(data).x[0][order], kind="stable")]
    return order


@cached_on_data(2)
def domain_of(
    sample: Sample, bias: bool, names: tuple[str, ...], extent: tuple[float, ...]
) -> Domain:
    return Domain.of(sample, bias, names, np.array(extent) if extent else None)


def quick_sample(
    data: Dataset,
    compressible: bool,
    bias: bool,
    names: tuple[str, ...],
    most: int,
    extent: tuple[float, ...] = (),
) -> tuple[Sample, Domain]:
    """Every point if there are at most `most`; else their compression, or else a share of them.

    The domain reaches the x of `extent` too.
    """
    if data.count <= most:
        sample = whole_sample(data)
    elif compressible and data.inputs == 1:
        compression = compress(data.base_rows)
        sample, extent = (
            compressed_sample(data, compression),
            (*extent, *compression.extent.tolist()),
        )
    else:
        sample = preview_sample(data, most)
    return sample, domain_of(sample, bias, names, extent)


def logarithmic_axes(x: Floats, y: Floats) -> tuple[bool, bool]:
    """Whether each axis should be: where most values would crowd into one end of a linear one.

    x may also be a dilution series, and have zeros. y must rise or fall through its decades.
    """
    step = len(x) // 2000 + 1
    x, y = x[::step], y[::step]
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    doses = np.unique(x[x > 0])
    if len(doses) < _FEWEST_DOSES:
        return False, False
    steps = np.diff(np.log(doses))
    is_series = steps.min() > np.log(_LEAST_DILUTION) and steps.std() < _STEADY * steps.mean()
    log_y = y.min() > 0 and _is_crowded(y)
    log_y = log_y and abs(np.corrcoef(x.argsort().argsort(), np.log(y))[0, 1]) > _ORDERLY
    return bool(x.min() >= 0 and (is_series or _is_crowded(doses))), bool(log_y)


def _is_crowded(values: Floats) -> bool:
    low, middle, high = np.percentile(values, [15, 50, 85])
    return bool(middle > _LOW_TO_MIDDLE * low and high > _MIDDLE_TO_HIGH * middle)

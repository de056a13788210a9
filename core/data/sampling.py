"""The samples that a dataset can be fitted on, from the quickest to the whole."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from app.document.project import Project
from core.data.compression import Compression, compress
from core.data.dataset import BaseRows, Dataset, thinned_sample, whole_sample
from core.data.domain import Domain
from core.data.points import SMALLEST_VALUE, Sample
from core.errors import FitError
from core.functions.bases import Basis
from core.functions.equation import Equation, bind_equation
from core.numerics.arrays import Floats, Mask
from core.numerics.progress import blocks

FEW_POINTS = 3000  # up to here a pass over every point fits in a frame


def is_compressible(project: Project) -> bool:
    return project.data.inputs == 1 and not project.roles.classes


@lru_cache(maxsize=4)
def compressed_sample(compression: Compression, data: Dataset) -> Sample:
    return compression.sample(data)


@lru_cache(maxsize=2)
def preview_sample(data: Dataset, most: int) -> Sample:
    return thinned_sample(data, most)


@lru_cache(maxsize=4)
def domain_of(
    sample: Sample, bias: bool, names: tuple[str, ...], compression: Compression | None
) -> Domain:
    if compression is None:
        return Domain.of(sample, bias, names)
    return Domain.of(sample, bias, names, compression.extent)


def quick_sample(project: Project, data: Dataset, most: int = FEW_POINTS) -> tuple[Sample, Domain]:
    """The points if they are few, else their summary, else a share of them."""
    compression = None
    if data.count <= most:
        sample = whole_sample(data)
    elif is_compressible(project):
        compression = compress(data.base_rows)
        sample = compressed_sample(compression, data)
    else:
        sample = preview_sample(data, most)
    return sample, domain_of(sample, project.options.bias, project.names, compression)


def check_magnitudes(project: Project, data: Dataset) -> None:
    """Refuse a column whose fitted values are all so small that their squares underflow."""
    edited = data.edited[data.edited_used]
    columns = zip([*project.x_columns, project.y_column], [*edited.x, edited.y], strict=True)
    for (column, values), size in zip(columns, _magnitudes(data.base_rows), strict=True):
        if 0 < np.abs(values).max(initial=size) < SMALLEST_VALUE:
            raise FitError(
                f"Every value of {column.name} is smaller than the limit of {SMALLEST_VALUE:g}. "
                "Give it in a smaller unit."
            )


@lru_cache(maxsize=2)
def _magnitudes(base_rows: BaseRows) -> list[float]:
    """Of each x and of y: the largest size, or the first that is found within the limit."""
    sizes = []
    for values in (*base_rows.base.points.x, base_rows.base.points.y):
        size = 0.0
        for rows in blocks(len(values), 64):
            size = np.abs(values[rows]).max(initial=size, where=base_rows.used[rows])
            if size >= SMALLEST_VALUE:
                break
        sizes.append(size)
    return sizes


def where_defined(project: Project) -> Dataset:
    """The data without the points at which a typed formula has no value."""
    return _where_defined(project.spec.function, project.names, project.data)


@lru_cache(maxsize=2)
def _where_defined(function: Basis | Equation, names: tuple[str, ...], data: Dataset) -> Dataset:
    edited = _defined(function, names, data.edited.x)
    if edited is None:
        return data
    base_rows = _base_rows_where_defined(function, names, data.base_rows)
    if base_rows == data.base_rows and edited.all():
        return data
    return replace(data, base_rows=base_rows).excluding(data.edited_rows[~edited])


@lru_cache(maxsize=2)
def _base_rows_where_defined(
    function: Basis | Equation, names: tuple[str, ...], base_rows: BaseRows
) -> BaseRows:
    x, outside = base_rows.base.points.x, base_rows.used.copy()
    for rows in blocks(len(outside), 8):
        outside[rows] &= ~np.asarray(_defined(function, names, x[:, rows]))
    return replace(base_rows, excluded=base_rows.excluded.plus(np.flatnonzero(outside)))


def _defined(function: Basis | Equation, names: tuple[str, ...], x: Floats) -> Mask | None:
    if isinstance(function, Equation):
        return bind_equation(function, names).defined(x)
    function.check_names(names)
    return function.defined(x, names)

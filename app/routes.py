"""The samples that a dataset can be fitted on, from the quickest to the whole."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from app.project import Project
from core.arrays import Floats, Mask
from core.bases import Basis
from core.dataset import Dataset, Standing, thinned_sample, whole_sample
from core.equation import Equation, read_equation
from core.errors import FitError
from core.points import SMALLEST_VALUE, Sample
from core.progress import blocks
from core.span import Span
from core.summary import Summary, summarise

FEW_POINTS = 3000  # up to here a pass over every point fits in a frame


def has_summary(project: Project) -> bool:
    return project.data.inputs == 1 and not project.roles.classes


@lru_cache(maxsize=4)
def summary_sample(summary: Summary, data: Dataset) -> Sample:
    return summary.sample(data)


@lru_cache(maxsize=2)
def preview_sample(data: Dataset, most: int) -> Sample:
    return thinned_sample(data, most)


@lru_cache(maxsize=4)
def span_of(sample: Sample, bias: bool, names: tuple[str, ...], summary: Summary | None) -> Span:
    if summary is None:
        return Span.of(sample, bias, names)
    return Span.of(sample, bias, names, summary.extent)


def quick_sample(project: Project, data: Dataset, most: int = FEW_POINTS) -> tuple[Sample, Span]:
    """The points if they are few, else their summary, else a share of them."""
    summary = None
    if data.count <= most:
        sample = whole_sample(data)
    elif has_summary(project):
        summary = summarise(data.standing)
        sample = summary_sample(summary, data)
    else:
        sample = preview_sample(data, most)
    return sample, span_of(sample, project.options.bias, project.names, summary)


def check_magnitudes(project: Project, data: Dataset) -> None:
    """Refuse a column whose fitted values are all so small that their squares underflow."""
    placed = data.placed[data.placed_used]
    columns = zip([*project.x_columns, project.y_column], [*placed.x, placed.y], strict=True)
    for (column, values), size in zip(columns, _magnitudes(data.standing), strict=True):
        if 0 < np.abs(values).max(initial=size) < SMALLEST_VALUE:
            raise FitError(
                f"Every value of {column.name} is smaller than the limit of {SMALLEST_VALUE:g}. "
                "Give it in a smaller unit."
            )


@lru_cache(maxsize=2)
def _magnitudes(standing: Standing) -> list[float]:
    """Of each x and of y: the largest size, or the first that is found within the limit."""
    sizes = []
    for values in (*standing.base.points.x, standing.base.points.y):
        size = 0.0
        for rows in blocks(len(values), 64):
            size = np.abs(values[rows]).max(initial=size, where=standing.used[rows])
            if size >= SMALLEST_VALUE:
                break
        sizes.append(size)
    return sizes


def within_domain(project: Project) -> Dataset:
    """The data without the points at which a typed formula has no value."""
    return _within_domain(project.choice.function, project.names, project.data)


@lru_cache(maxsize=2)
def _within_domain(function: Basis | Equation, names: tuple[str, ...], data: Dataset) -> Dataset:
    placed = _defined(function, names, data.placed.x)
    if placed is None:
        return data
    standing = _standing_within_domain(function, names, data.standing)
    if standing == data.standing and placed.all():
        return data
    return replace(data, standing=standing).excluding(data.placed_rows[~placed])


@lru_cache(maxsize=2)
def _standing_within_domain(
    function: Basis | Equation, names: tuple[str, ...], standing: Standing
) -> Standing:
    x, outside = standing.base.points.x, standing.used.copy()
    for rows in blocks(len(outside), 8):
        outside[rows] &= ~np.asarray(_defined(function, names, x[:, rows]))
    return replace(standing, excluded=standing.excluded.plus(np.flatnonzero(outside)))


def _defined(function: Basis | Equation, names: tuple[str, ...], x: Floats) -> Mask | None:
    if isinstance(function, Equation):
        return read_equation(function, names).defined(x)
    function.check_names(names)
    return function.defined(x, names)

"""Check what a script passes in, and give it the shapes that are used inside."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.errors import FitError
from core.numerics.arrays import Floats, Mask

THE_REST = "the rest"  # class 0, where it is several labels
_LISTED_LABELS = 12


def as_floats(values: ArrayLike, name: str) -> Floats:
    """None and masked entries become NaN, and dates become days since 1970."""
    try:
        array = np.ma.asarray(values) if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("they are complex")
        if array.dtype.kind == "M":
            array = (array - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        if array.dtype.kind == "m":
            array = array / np.timedelta64(1, "D")
        return np.asarray(np.ma.filled(array.astype(float, copy=False), np.nan))
    except (TypeError, ValueError) as error:
        raise FitError(f"{name} must be an array of real numbers ({error}).") from None


def as_inputs(x: ArrayLike, inputs: int | None = None) -> Floats:
    """From (points,) or (points, inputs) to (inputs, points). One point may be (inputs,)."""
    array = x if isinstance(x, np.ndarray) and x.dtype == float else as_floats(x, "x")
    columns = np.atleast_2d(array.T)
    if array.ndim == 1 and inputs and inputs > 1:
        columns = columns.T
    if array.ndim > 2 or len(columns) != (inputs or len(columns) or 1):
        wanted = "(points,)" if inputs == 1 else f"(points, {inputs or 'inputs'})"
        raise FitError(f"x must have the shape {wanted}, not {array.shape}.")
    return columns


def as_column(values: ArrayLike, name: str, count: int) -> Floats:
    array = as_floats(values, name)
    if array.shape not in ((count,), (count, 1)):
        raise FitError(f"{name} must have the shape ({count},), to match x, not {array.shape}.")
    return array.flatten()


def as_classes(labels: ArrayLike, positive: object = None) -> tuple[Floats, tuple[Any, ...]]:
    """0 or 1 for each label, NaN for a missing one; and the names of the two classes.

    Class 1 is `positive`, or else the second of two labels.
    """
    array = np.asarray(labels, dtype=object)
    known = _is_known(array)
    try:
        distinct = sorted(set(array[known].tolist()))
    except TypeError:
        raise FitError("The labels must be all numbers or all text.") from None
    if len(distinct) < 2 or (len(distinct) > 2 and positive is None):
        advice = " Name one as positive, to fit it against the rest." if distinct[2:] else ""
        raise FitError(f"Classes need two labels, and y has {len(distinct):,}.{advice}")
    if positive is None:
        return np.where(known, array == distinct[1], np.nan), tuple(distinct)
    chosen = [distinct[index] for index in matching_labels(distinct, positive, "y")]
    others = [label for label in distinct if label not in chosen]
    is_positive = np.any([array == label for label in chosen], axis=0)
    names = others[0] if len(others) == 1 else THE_REST, chosen[0]
    return np.where(known, is_positive, np.nan), names


def as_groups(labels: ArrayLike, count: int) -> tuple[Floats, tuple[str, ...]]:
    """Each label's position among the names, which are in order of appearance; NaN if missing."""
    array = np.asarray(labels, dtype=object)
    if array.shape != (count,):
        raise FitError(f"group must have the shape ({count},), to match x, not {array.shape}.")
    known = _is_known(array)
    distinct = {label: group_name(label) for label in dict.fromkeys(array[known].tolist())}
    names = {name: place for place, name in enumerate(dict.fromkeys(distinct.values()))}
    positions = np.full(count, np.nan)
    positions[known] = [names[distinct[label]] for label in array[known].tolist()]
    return positions, tuple(names)


def group_name(label: object) -> str:
    """A whole number has the same name as an integer and as a float."""
    return str(label).removesuffix(".0") if isinstance(label, float | np.floating) else str(label)


def _is_known(labels: np.typing.NDArray[Any]) -> Mask:
    return np.asarray(np.not_equal(labels, None) & (labels == labels))


def matching_labels(labels: Sequence[Any], wanted: object, owner: str) -> list[int]:
    """The positions of the labels that mean `wanted`. Raises FitError if there are none.

    As in reading a table, blanks around text do not count, and nor does case unless nothing else
    tells the labels apart.
    """
    has_words = len({str(label).strip().casefold() for label in labels}) > 1

    def key(label: object) -> object:
        if not isinstance(label, str):
            return label
        return label.strip().casefold() if has_words else label.strip()

    if found := [index for index, label in enumerate(labels) if key(label) == key(wanted)]:
        return found
    listed = ", ".join(map(str, labels[:_LISTED_LABELS]))
    more = f" and {len(labels) - _LISTED_LABELS:,} more" if labels[_LISTED_LABELS:] else ""
    raise FitError(f"There is no label “{wanted}” in {owner}. Its labels are: {listed}{more}.")

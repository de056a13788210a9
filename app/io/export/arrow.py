"""pyarrow arrays, made from their buffers. `pa.array` would import pandas if it is installed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def number_array(values: NDArray[Any]) -> Any:
    """Of the same type; null where a value is not finite."""
    valid = np.packbits(np.isfinite(values), bitorder="little")
    return _array(pa.from_numpy_dtype(values.dtype), len(values), valid, values)


def text_array(texts: Sequence[str]) -> Any:
    cells = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, cells)], dtype=np.int32)
    letters = np.frombuffer(b"".join(cells), np.uint8)
    return _array(pa.string(), len(cells), None, ends, letters)


def _array(kind: Any, length: int, *parts: NDArray[Any] | None) -> Any:
    buffers = [part if part is None else pa.py_buffer(part.ravel().view("B")) for part in parts]
    return pa.Array.from_buffers(kind, length, buffers)

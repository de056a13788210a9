"""Work on a workbook's XML where calamine falls short: far-off cells, and merges in ods."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from app.io.limits import check_bytes
from core.numerics.arrays import Indices, Mask

_BYTES_PER_CELL = 32
_FAR = 1000  # empty rows or columns
_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^/>]*>.*?</c>', re.S)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column)


def without_far_cells(archive: ZipFile) -> tuple[bytes, int] | None:
    """Return an xlsx file without cells far from the rest, and their number; None if it has none.

    calamine stores every empty cell in between, and aborts if memory runs out.
    """
    members, removed = {name: archive.read(name) for name in archive.namelist()}, 0
    for name, sheet in members.items():
        if "worksheets/" not in name or _is_compact(sheet) or not (cells := _CELL.findall(sheet)):
            continue
        letters, numbers = zip(*cells, strict=True)
        columns = {w: reduce(lambda n, c: 26 * n + c - ord("@"), w, 0) for w in set(letters)}
        rows, across = np.array(numbers, int), np.array([columns[word] for word in letters])
        near = _in_main_group(rows) & _in_main_group(across)
        extent = int(rows[near].max(initial=0) * across[near].max(initial=0))
        check_bytes(extent * _BYTES_PER_CELL, "Unpacked, a sheet")
        if not near.all():
            members[name] = _keep_cells(sheet, iter(near))
            removed += int(np.count_nonzero(~near))
    if not removed:
        return None
    with ZipFile(buffer := io.BytesIO(), "w") as trimmed:
        for name, content in members.items():
            trimmed.writestr(name, content)
    return buffer.getvalue(), removed


def _is_compact(sheet: bytes) -> bool:
    """Whether the sheet ends by column Z and has few gaps, which is quick to tell."""
    last = _CELL.match(sheet, max(0, sheet.rfind(b"<c ", 0, sheet.rfind(b"</c>"))))
    is_short = last is not None and int(last[2]) < sheet.count(b"</row>") + _FAR
    return is_short and not re.search(rb' r="[A-Z][A-Z]', sheet)


def _in_main_group(places: Indices) -> Mask:
    used = np.unique(places)
    group = np.searchsorted(used[1:][np.diff(used) > _FAR], places, "right")
    return np.asarray(group == np.bincount(group).argmax())


def _keep_cells(sheet: bytes, wanted: Iterator[bool]) -> bytes:
    return _CELL.sub(lambda cell: cell[0] if next(wanted) else b"", sheet)


def ods_merges(content: bytes) -> dict[str, list[Merge]]:
    """Return each sheet's cells that are merged down several rows."""
    if b"number-rows-spanned" not in content:
        return {}
    merges = defaultdict(list)
    for sheet in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
        name, top = sheet.get(f"{_TABLE}name", ""), 0
        for row in sheet.iter(f"{_TABLE}table-row"):
            left = 0
            for cell in row:
                if more := int(cell.get(f"{_TABLE}number-rows-spanned", 1)) - 1:
                    merges[name].append(((top, left), (top + more, left)))
                left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return merges

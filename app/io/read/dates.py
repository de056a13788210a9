"""Convert dates to days since 1970-01-01, and times to seconds."""

import re
from typing import Literal

import numpy as np

from app.document.table import AmbiguousError, ReadError
from app.io.read.cell_kinds import MONTHS, Kind, byte_span, kind_of, kind_of_shape, time_shape
from app.io.read.cells import Cells
from app.io.read.parallel import parallel_map
from core.numerics.arrays import Floats, Indices

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDER_NAMES: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
SECONDS_PER_DAY = 86_400
_FIRST_SHORT_YEAR = 69  # two-digit years run from 1969 to 2068, as in POSIX
_MAX_FIELD_DIGITS = 9  # fits in int32
_MIN_YYYYMMDD, _MAX_YYYYMMDD = 1000_00_00, 2999_99_99

Fields = dict[str, Indices]


def parse_date(text: str, order: DateOrder | None = None) -> float:
    """Parse one date as days since 1970-01-01. Raise ReadError if it is not a date."""
    text = text.encode(errors="replace").decode()
    if kind_of(text) == Kind.DATE:
        days, _ = convert_dates(Cells.from_strings([text]), np.zeros(1, int), order)
        if not np.isnan(days[0]):
            return float(days[0])
    raise ReadError(f"“{text}” is not a date such as 2025-03-04 or 2025-03-04 15:30.")


def convert_dates(
    cells: Cells, lines: Indices, order: DateOrder | None
) -> tuple[Floats, DateOrder | None]:
    """Return days since 1970-01-01, and the date order used (None if the format fixes it)."""
    groups = _groups(cells, Kind.DATE)
    ambiguous = [match for match, _ in groups if "first" in match.groupdict()]
    orders: list[DateOrder] = ["dmy", "mdy"]
    if any(len(match["last"]) == 2 for match in ambiguous):
        orders.append("ymd")
    if order in orders or not ambiguous:  # a four-digit year at the end overrules ymd
        orders = [order or "ymd"]
    candidates = {each: np.full(len(cells), np.nan) for each in orders}

    def fill(group: tuple[re.Match[str], Indices]) -> None:
        match, rows = group
        fields = _fields(cells, rows, match)
        time = _seconds(fields, match, within_day=True) / SECONDS_PER_DAY
        for each, days in candidates.items():
            days[rows] = _whole_days(fields, match, each) + time

    parallel_map(fill, groups, len(cells))
    order = orders[0]
    if len(orders) > 1:
        dotted = all(match["mark"] == "." for match in ambiguous)
        order = _choose_order(candidates, dotted, cells, lines)
    return candidates[order], order if ambiguous else None


def convert_times(cells: Cells) -> Floats:
    """Convert times of day or durations to seconds."""
    seconds = np.full(len(cells), np.nan)
    for match, rows in _groups(cells, Kind.TIME):
        seconds[rows] = _seconds(_fields(cells, rows, match), match, within_day=False)
    return seconds


def _groups(cells: Cells, kind: Kind) -> list[tuple[re.Match[str], Indices]]:
    groups = ((time_shape(s), rows) for s, rows in cells.shapes if kind_of_shape(s) == kind)
    return [(match, rows) for match, rows in groups if match]


def compact_dates(numbers: Floats) -> Floats | None:
    """Convert YYYYMMDD numbers to days. Return None unless all of them are valid dates."""
    known = ~np.isnan(numbers)
    found = numbers[known]
    valid = (found >= _MIN_YYYYMMDD) & (found <= _MAX_YYYYMMDD) & (found == np.floor(found))
    if not len(found) or not valid.all():
        return None
    whole = found.astype(np.int64)
    days = numbers.copy()
    days[known] = _days(whole // 10_000, whole // 100 % 100, whole % 100)
    return None if np.isnan(days[known]).any() else days


def _choose_order(
    candidates: dict[DateOrder, Floats], dotted: bool, cells: Cells, lines: Indices
) -> DateOrder:
    valid = {order: ~np.isnan(days) for order, days in candidates.items()}
    anywhere = np.any(list(valid.values()), axis=0)
    possible = [order for order in candidates if (valid[order] == anywhere).all()]
    if not anywhere.any() or (dotted and "dmy" in possible):  # dots imply day first
        return "dmy"
    if "ymd" in possible and len(possible) > 1:
        # Year first is rare with two digits; keep it only if it gives the shortest range.
        spans = {order: np.ptp(candidates[order][anywhere]) for order in possible}
        if spans.pop("ymd") >= min(spans.values()):
            possible.remove("ymd")
    orders = possible or ["dmy", "mdy"]
    stacked = np.array([candidates[order] for order in orders])
    differing = np.flatnonzero((stacked != stacked[0]).any(axis=0) & anywhere)
    if not len(differing):
        return orders[0]
    place = int(differing[0])
    cell = f"“{cells[place].strip()}”" + (f" on line {lines[place]}" if lines[place] else "")
    if not possible:
        message = f"Some dates have the day first and some the month, from {cell} on."
        raise AmbiguousError(message, "date_order")
    ways = (
        f"{np.datetime64(int(np.floor(candidates[order][place])), 'D')} ({ORDER_NAMES[order]})"
        for order in possible
    )
    raise AmbiguousError(f"{cell} could be {' or '.join(ways)}.", "date_order")


def _fields(cells: Cells, rows: Indices, match: re.Match[str]) -> Fields:
    text = cells.matrix(rows, slice(0, len(match.string.encode()))) - np.uint8(ord("0"))
    fields: Fields = {}
    for name, found in match.groupdict().items():
        if found and found.isdigit():
            number = np.zeros(len(rows), np.int32)
            for digit in text[:, byte_span(match, name)].T[:_MAX_FIELD_DIGITS]:
                number *= 10
                number += digit
            fields[name] = number
    return fields


def _seconds(fields: Fields, match: re.Match[str], within_day: bool) -> Floats:
    """Seconds since midnight, in UTC if the cell gives its offset."""
    words = match.groupdict()
    zero = np.zeros(1, np.int32)
    hour, minute, second = (fields.get(name, zero) for name in ("hour", "minute", "second"))
    valid = (second <= 60) & ((minute < 60) | ("hour" not in fields))
    if within_day:
        valid = valid & (hour <= 24)
    if words.get("am_pm"):
        hour = hour % 12 + (12 if words["am_pm"] in "pP" else 0)
    seconds = 3600.0 * hour + 60 * minute + second + SECONDS_PER_DAY * fields.get("days", zero)
    if "fraction" in fields:
        seconds = seconds + fields["fraction"] / 10 ** len(words["fraction"][:_MAX_FIELD_DIGITS])
    if "zone_hour" in fields:
        offset = 3600 * fields["zone_hour"] + 60 * fields.get("zone_minute", zero)
        seconds = seconds + (offset if words["zone_sign"] == "-" else -offset)
    return np.where(valid, -seconds if words.get("minus") else seconds, np.nan)


def _whole_days(fields: Fields, match: re.Match[str], order: DateOrder) -> Floats:
    """Days since 1970-01-01. `order` applies only if the format does not name its fields."""
    part = {"y": "year", "m": "month", "d": "day"}
    if "first" in fields:
        part = dict(zip(order, ("first", "middle", "last"), strict=True))
    year, one = fields[part["y"]], np.ones(1, np.int32)
    if len(match[part["y"]]) < 4:
        year = year + np.where(year < _FIRST_SHORT_YEAR, 2000, 1900)
    if name := match.groupdict().get("name"):
        month: Indices = one * MONTHS[name.lower()]
    else:
        month = 3 * fields["quarter"] - 2 if "quarter" in fields else fields[part["m"]]
    return _days(year, month, fields.get(part["d"], one))


def _days(year: Indices, month: Indices, day: Indices) -> Floats:
    months = (year - 1970) * 12 + np.clip(month, 1, 12) - 1
    least = months.min()
    firsts = np.arange(least, months.max() + 2).astype("M8[M]").astype("M8[D]").astype(float)
    months = (months - least).astype(np.intp)
    days: Floats = firsts[months] + (day - 1)
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (days < firsts[1:][months])
    days[~valid] = np.nan
    return days

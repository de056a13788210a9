"""Columns of dates and times, as days since 1970-01-01."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from app.files.reading.cells import Cells
from app.files.reading.spelling import MONTHS, Kind, byte_span, kind_of, kind_of_shape, time_shape
from app.files.table import AmbiguousError, ReadError
from core.arrays import Floats, Indices

Order = Literal["dmy", "mdy", "ymd"]
ORDER_NAMES: dict[Order, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
SECONDS_A_DAY = 86_400
_FIRST_SHORT_YEAR = 69  # two-digit years run from 1969 to 2068, as in POSIX
_NOT_DIGITS = ("name", "mark", "half", "zone_sign")

Fields = Mapping[str, Indices]


def parse_date(text: str, order: Order | None = None) -> float:
    """Days since 1970-01-01 for a typed date."""
    text = text.encode(errors="replace").decode()
    if kind_of(text) == Kind.DATE:
        days, _ = convert_dates(Cells.of([text]), np.arange(1), order, None)
        if not np.isnan(days[0]):
            return float(days[0])
    raise ReadError(f"“{text}” is not a date such as 2025-03-04 or 2025-03-04 15:30.")


def convert_dates(
    cells: Cells, rows: Indices, order: Order | None, lines: Indices | None
) -> tuple[Floats, Order | None]:
    """The days, and the order of day and month if the spelling left that open."""
    days = np.full(len(rows), np.nan)
    orders = [order] if order else list(ORDER_NAMES)
    readings: dict[Order, Floats] = {}
    dotted = True
    for shape, places in cells.by_shape(rows):
        match = time_shape(shape)
        if match is None or kind_of_shape(shape) != Kind.DATE:
            continue
        fields = _fields(cells, rows[places], match)
        time = _seconds(fields, match, within_day=True) / SECONDS_A_DAY
        if "first" not in fields:
            days[places] = _named_days(fields, match) + time
            continue
        dotted &= match["mark"] == "."
        for each in orders:
            if each != "ymd" or len(match["last"]) == 2:
                reading = readings.setdefault(each, np.full(len(rows), np.nan))
                reading[places] = _ordered_days(fields, match, each) + time
            elif order:
                raise ReadError(f"“{cells[rows[places[0]]].strip()}” does not have the year first.")
    if not readings:
        return days, None
    order = order or _choose_order(readings, dotted, cells, rows, lines)
    return np.where(np.isnan(days), readings[order], days), order


def convert_clock(cells: Cells, rows: Indices) -> Floats:
    """Times of day, or durations, in seconds."""
    seconds = np.full(len(rows), np.nan)
    for shape, places in cells.by_shape(rows):
        if (match := time_shape(shape)) and kind_of_shape(shape) == Kind.CLOCK:
            seconds[places] = _seconds(_fields(cells, rows[places], match), match, within_day=False)
    return seconds


def compact_dates(numbers: Floats) -> Floats | None:
    """Days for numbers such as 20250304, if all of them are dates."""
    known = ~np.isnan(numbers)
    found = numbers[known]
    if not ((found >= 1e7) & (found < 3e7) & (found == np.floor(found))).all():
        return None
    whole = found.astype(np.int64)
    days = numbers.copy()
    days[known] = _days(whole // 10_000, whole // 100 % 100, whole % 100)
    return None if np.isnan(days[known]).any() else days


def _choose_order(
    readings: dict[Order, Floats], dotted: bool, cells: Cells, rows: Indices, lines: Indices | None
) -> Order:
    valid = {order: ~np.isnan(days) for order, days in readings.items()}
    anywhere = np.any(list(valid.values()), axis=0)
    possible = [order for order in readings if (valid[order] == anywhere).all()]
    if not anywhere.any() or (dotted and "dmy" in possible):  # nobody writes month.day.year
        return "dmy"
    if "ymd" in possible and len(possible) > 1:
        # Year first is rare with two digits; it stays in only if it keeps the dates closer.
        spans = {order: np.ptp(readings[order][anywhere]) for order in possible}
        if spans.pop("ymd") >= min(spans.values()):
            possible.remove("ymd")
    rivals = possible or ["dmy", "mdy"]
    stacked = np.array([readings[order] for order in rivals])
    differing = np.flatnonzero((stacked != stacked[0]).any(axis=0) & anywhere)
    if not len(differing):
        return rivals[0]
    place = differing[0]
    cell = f"“{cells[rows[place]].strip()}”" + ("" if lines is None else f" on line {lines[place]}")
    if not possible:
        message = f"Some dates have the day first and some the month, from {cell} on."
        raise AmbiguousError(message, "date_order")
    ways = (
        f"{np.datetime64(int(np.floor(readings[order][place])), 'D')} ({ORDER_NAMES[order]})"
        for order in possible
    )
    raise AmbiguousError(f"{cell} could be {' or '.join(ways)}.", "date_order")


def _fields(cells: Cells, rows: Indices, match: re.Match[str]) -> Fields:
    text = cells.matrix(rows, slice(0, len(match.string.encode())))
    fields = {}
    for name, found in match.groupdict().items():
        if found and name not in _NOT_DIGITS:
            number = np.zeros(len(rows), np.int32)
            for digit in text[:, byte_span(match, name)].T[:9]:
                number = 10 * number + (digit - ord("0"))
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
    if words.get("half"):
        hour = hour % 12 + (12 if words["half"] in "pP" else 0)
    seconds = 3600.0 * hour + 60 * minute + second
    if "fraction" in fields:
        seconds = seconds + fields["fraction"] / 10 ** len(words["fraction"][:9])
    if "zone_hour" in fields:
        offset = 3600 * fields["zone_hour"] + 60 * fields.get("zone_minute", zero)
        seconds = seconds + (offset if words["zone_sign"] == "-" else -offset)
    return np.where(valid, seconds, np.nan)


def _named_days(fields: Fields, match: re.Match[str]) -> Floats:
    one = np.ones_like(fields["year"])
    if "month" in fields:
        month = fields["month"]
    elif "quarter" in fields:
        month = 3 * fields["quarter"] - 2
    else:
        month = one * MONTHS[match["name"].lower()]
    return _days(_full_year(fields["year"], match["year"]), month, fields.get("day", one))


def _ordered_days(fields: Fields, match: re.Match[str], order: Order) -> Floats:
    part = dict(zip(order, ("first", "middle", "last"), strict=True))
    year = _full_year(fields[part["y"]], match[part["y"]])
    return _days(year, fields[part["m"]], fields[part["d"]])


def _full_year(year: Indices, shape: str) -> Indices:
    return year if len(shape) == 4 else year + np.where(year < _FIRST_SHORT_YEAR, 2000, 1900)


def _days(year: Indices, month: Indices, day: Indices) -> Floats:
    months = (year - 1970) * 12 + np.clip(month, 1, 12) - 1
    if not len(months):
        return np.empty(0)
    least = months.min()
    firsts = np.arange(least, months.max() + 2).astype("M8[M]").astype("M8[D]").astype(float)
    days = firsts[months - least] + (day - 1)
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (days < firsts[months - least + 1])
    return np.where(valid, days, np.nan)

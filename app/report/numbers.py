"""Numbers and dates as people read them."""

import math
import re
from datetime import datetime, timedelta

from app.document.table import Column

DASH = "–"
_EPOCH = datetime(1970, 1, 1)


def short(value: float | None, digits: int = 3) -> str:
    """To so many significant digits; whole numbers below a million keep all theirs."""
    if value is None or not math.isfinite(value):
        return DASH
    if 10**digits - 0.5 <= abs(value) < 1e6:
        return f"{value:.0f}"
    if 0 < abs(value) < 1e-3:
        return scientific(value, digits)
    return _tidy(f"{value + 0.0:.{digits}g}")


def scientific(value: float, digits: int = 3) -> str:
    return _tidy(re.sub(r"\.?0*e", "e", f"{value:.{max(digits - 1, 1)}e}")) if value else "0"


def near_one(value: float | None) -> str:
    """With digits enough that 0.99996 does not read as 1."""
    if value is None or not 0.99 < value < 1:
        return short(value)
    return f"{value:.{min(2 - math.ceil(math.log10(1 - value)), 15)}f}"


def to_place(value: float, step: float) -> str:
    """Rounded to the decimal place of `step`'s first digit."""
    if not math.isfinite(value):
        return DASH
    place = math.floor(math.log10(step) + 1e-9)
    rounded = round(value, -place) + 0.0
    size = math.floor(math.log10(abs(rounded))) if rounded else place
    digits = min(size - place, 16)
    if (place < -5 and size < -3) or (place > 2 and size > 5):
        return _tidy(f"{rounded:.{max(digits, 0)}e}") if rounded else "0"
    return f"{rounded:.{max(digits - size, 0)}f}"


def to_error(value: float, error: float) -> str:
    """To the second digit of its error, but to three digits at least; to six if it has none."""
    if not (0 < error < math.inf and math.isfinite(value)):
        return short(value, 6)
    return to_place(value, min(error / 10, abs(value) / 100 or math.inf))


def error_text(error: float) -> str:
    """To two digits."""
    return to_place(error, error / 10) if 0 < error < math.inf else short(error)


def with_error(value: float, error: float) -> str:
    text = to_error(value, error)
    return f"{text} ± {error_text(error)}" if 0 < error < math.inf else text


def interval_text(low: float, high: float, value: float) -> str:
    """An interval about `value`. An end that is far further off has fewer digits."""
    if math.isnan(low) or math.isnan(high):
        return DASH
    if math.isinf(low) and math.isinf(high):
        return "no limits"
    errors = [abs(end - value) / 2 for end in (low, high)]
    if max(errors) < 10 * min(errors):
        errors = [min(errors)] * 2
    first, last = map(to_error, (low, high), errors, strict=True)
    if math.isinf(high):
        return f"from {first}, no upper limit"
    return f"up to {last}, no lower limit" if math.isinf(low) else f"{first} to {last}"


def coordinate(value: float, column: Column, step: float) -> str:
    """A value of this column, exact to about `step`."""
    if column.kind != "date" or not -719_000 < value < 2_900_000:
        return to_place(value, step)
    moment = _EPOCH + timedelta(milliseconds=round(value * 86_400_000))
    if step >= 1:
        return f"{moment:%Y-%m-%d}"
    seconds = step * 86_400
    unit = "minutes" if seconds >= 60 else "seconds" if seconds >= 1 else "milliseconds"
    return moment.isoformat(" ", unit)


def exact(value: float, column: Column) -> str:
    """For editing: it reads back as the same value; a date, to the millisecond."""
    if not math.isfinite(value):
        return ""
    if column.kind != "date":
        return _tidy(repr(float(value)).removesuffix(".0"))
    return coordinate(value, column, 1e-9).removesuffix(".000").removesuffix(" 00:00:00")


def percent(level: float) -> str:
    return f"{100 * level:.6g}%"


def _tidy(text: str) -> str:
    return re.sub(r"e\+?(-?)0*(\d)", r"e\1\2", text)


def p_text(p: float) -> str:
    return "p\u00a0<\u00a00.001" if p < 0.001 else f"p\u00a0=\u00a0{short(p, 2)}"

"""Numbers and dates as people type them."""

import math
import re

from app.document.table import Column, ReadError
from core.errors import BasisFitError
lazy from app.io.read import parse_date


class NumberError(BasisFitError):
    """What was typed is not a number."""


def parse_number(text: str) -> float:
    """Takes 1e-4 and 0,5 alike."""
    try:
        value = float(text.strip().replace("−", "-").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise NumberError(f"“{text}” is not a number.")
    return value


def parse_value(text: str, column: Column) -> float:
    """A number; or, for a column of dates, a date or a count of days."""
    if column.kind != "date":
        return parse_number(text)
    if re.fullmatch(r"(19|20)\d\d", text.strip()):
        raise NumberError(f"“{text}” could be a year or a count of days. Type a whole date.")
    try:
        return parse_date(text)
    except ReadError as not_a_date:
        try:
            return parse_number(text)
        except NumberError:
            raise not_a_date from None


def parse_limit(text: str, column: Column) -> float:
    """A limit of integration: a value of this column, or inf or -inf."""
    infinite = re.fullmatch(r"([-−]?)\+?(inf|infinity|∞)", text.strip().lower())
    return (-math.inf if infinite[1] else math.inf) if infinite else parse_value(text, column)

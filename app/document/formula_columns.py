"""Columns that are worked out from a table's own, such as 1/T or date(Year, Month)."""

import re

import numpy as np

from app.document.table import Column, Table
from core.errors import BasisFitError
from core.formula import (
    CONSTANTS,
    Expression,
    FormulaError,
    evaluate,
    input_spellings,
    names_in,
    parse_formula,
    parse_terms,
)
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data
lazy from core.formula.tokens import as_name

ColumnKey = int | str  # a position from 0, or a formula
ROW = "row"
DATE = "date"
_DATE_CALL = re.compile(rf"{DATE}\s*\((.*)\)", re.DOTALL)
_OPERATION = re.compile(r"[*/^+]|\w\(")  # without one, text is more likely a misspelt name
_PARTS_OF_A_DAY = (24, 24 * 60, 24 * 60 * 60)
_LISTED_COLUMNS = 20


class ColumnError(BasisFitError):
    """The chosen columns cannot be fitted."""


class FormulaColumn(Column):
    """Its name is its formula, so brackets in it hold no unit."""

    written_unit = ""


def column_of(table: Table, key: ColumnKey) -> Column:
    return _worked_out(table, key) if isinstance(key, str) else table.columns[key]


def no_such_column(table: Table, name: str) -> ColumnError:
    listed = ", ".join(column.name for column in table.columns[:_LISTED_COLUMNS])
    return ColumnError(f"There is no column “{name}”. The columns are: {listed}.")


def spelling(table: Table, index: int) -> str:
    """How a formula can name this column."""
    column = table.columns[index]
    names = (name for name, at in _spellings(table).items() if at == index and as_name(name))
    return min(names, key=len, default=column.name)


@cached_on_data(8)
def _worked_out(table: Table, text: str) -> Column:
    call = _DATE_CALL.fullmatch(text)
    formula, spellings = _with_plain_names(table, call[1] if call else text)
    try:
        terms = [t.expression for t in parse_terms(formula)] if call else [parse_formula(formula)]
    except FormulaError as error:
        if not spellings.keys() & {*re.findall(r"\w+", formula)}:
            raise no_such_column(table, text) from None
        raise ColumnError(f"“{text}” is not a column, nor a formula of them. {error}") from None
    used = {name for term in terms for name in names_in(term)}
    unknown = sorted(used - spellings.keys() - CONSTANTS.keys())
    if unknown or not used & spellings.keys():
        raise no_such_column(table, unknown[0] if unknown and _OPERATION.search(text) else text)
    values = {name: _values(table, spellings[name]) for name in used & spellings.keys()}
    parts = [_evaluated(term, values, len(table.lines)) for term in terms]
    return FormulaColumn(DATE, _days(parts), "date") if call else FormulaColumn(text, parts[0])


def _spellings(table: Table) -> dict[str, int]:
    """Each name that a column goes by, with its position. The row number's is −1."""
    titles = tuple(column.title for column in table.columns)
    found = {ROW: -1} | input_spellings(titles, has_symbols=False)
    for index, column in reversed(list(enumerate(table.columns))):
        written = (name for name in (column.title, column.name) if re.search(r"[^\W\d]", name))
        found |= {as_name(name) or name: index for name in written}
    return found


def _with_plain_names(table: Table, text: str) -> tuple[str, dict[str, int]]:
    """Names such as Sepal.Length or Z/ohm, which would not parse as one, become placeholders."""
    spellings = _spellings(table)
    odd = sorted((n for n in spellings if n in text and not as_name(n)), key=len, reverse=True)
    for number, name in enumerate(odd):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", f"_column{number}", text)
        spellings[f"_column{number}"] = spellings[name]
    return text, spellings


def _values(table: Table, index: int) -> Floats:
    if index < 0:
        return np.arange(1.0, len(table.lines) + 1)
    column = table.columns[index]
    if column.kind == "text":
        raise ColumnError(f"The column “{column.name}” holds text, not numbers.")
    return column.values


def _evaluated(term: Expression, values: dict[str, Floats], count: int) -> Floats:
    return np.ascontiguousarray(np.broadcast_to(evaluate(term, values), count))


def _days(parts: list[Floats]) -> Floats:
    """Days since 1970; NaN where the parts make no date."""
    if not 2 <= len(parts) <= 3 + len(_PARTS_OF_A_DAY):
        raise ColumnError("date takes a year and a month, and then a day, hour, minute and second.")
    year, month, day = (*parts, np.ones(len(parts[0])))[:3]
    is_valid = np.isin(month, np.arange(1, 13)) & (np.abs(year) < 1e4) & (year == np.floor(year))
    months = np.where(is_valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, following = (np.add(months, n).astype("M8[M]").astype("M8[D]") for n in (0, 1))
    is_valid &= (day >= 1) & (day - 1 < (following - first).astype(float))
    time = sum(part / size for part, size in zip(parts[3:], _PARTS_OF_A_DAY, strict=False))
    return np.asarray(np.where(is_valid, first.astype(float) + day - 1 + time, np.nan))

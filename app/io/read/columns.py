"""Convert string cells to number, date and label columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from app.document.table import AmbiguousError, Column, ReadError, ReadOptions
from app.io.read import dates
from app.io.read.cell_kinds import NO_LABEL, Kind, is_value, kind_of
from app.io.read.cells import Cells
from app.io.read.numbers import convert_numbers, decimal_marks
from core.numerics.arrays import Floats, Indices
from core.numerics.progress import checkpoint
lazy from app.io.read.notes import format_lines, pluralise

NO_NUMBERS = "No table of numbers was found."
_SAMPLE_SIZE = 200
_MAX_LABELS = 1000  # with more, the labels are identifiers and are not merged
_DATE_NAME = re.compile(r"\b(?:date|datum|day|fecha|yyyymmdd)\b", re.I)


def convert_columns(
    cells: Sequence[Cells], names: Sequence[str], lines: Indices, options: ReadOptions
) -> tuple[list[Column], ReadOptions, list[str]]:
    """Return the columns, `options` with the detected decimal mark and date order, and notes."""
    by_kind: defaultdict[Kind, dict[int, Cells]] = defaultdict(dict)
    for at, each in enumerate(cells):
        by_kind[_infer_kind(each)][at] = each
    numbers = by_kind[Kind.NUMBER]
    if options.decimal:
        marks = [options.decimal] * len(numbers)
    else:
        marks = decimal_marks(list(numbers.values()), lines, options.separator)
    notes = ["decimal commas"] if "," in marks else []

    converted, order = _convert_dates(by_kind[Kind.DATE], lines, options.date_order)
    columns = {at: Column(names[at], days, "date") for at, days in converted.items()}
    if order:
        notes.append(f"dates with the {dates.ORDER_NAMES[order]}")

    for at, mark in zip(numbers, marks, strict=True):
        checkpoint(at / len(cells))
        values, unit = convert_numbers(cells[at], mark)
        columns[at] = Column(names[at], values, unit=unit)
        if _DATE_NAME.search(names[at]) and (days := dates.compact_dates(values)) is not None:
            columns[at] = Column(names[at], days, "date")

    for at in by_kind[Kind.TIME]:
        seconds = dates.convert_times(cells[at])
        day = next((n for n in (at - 1, at + 1) if _holds_whole_days(columns.get(n))), None)
        if day is None:
            columns[at] = Column(names[at], _unwrap_midnight(seconds), unit="s")
            notes.append(f"times in {names[at]} as seconds")
        else:  # the time column itself stays, as text, so that later columns keep their positions
            values = columns[day].values + seconds / dates.SECONDS_PER_DAY
            columns[day] = replace(columns[day], values=values)
            notes.append(f"time of day added to {names[day]}")

    for at, column in sorted(columns.items()):
        gaps = np.flatnonzero(np.isnan(column.values))
        unparsed = gaps[cells[at].kinds[gaps] > Kind.MISSING] if len(gaps) else gaps
        if len(unparsed):
            count = pluralise(len(unparsed), "cell")
            notes.append(f"{count} of {names[at]} not understood {format_lines(lines[unparsed])}")
    result = [columns.get(at) or _label_column(names[at], cells[at]) for at in range(len(cells))]
    return result, replace(options, decimal="," if "," in marks else ".", date_order=order), notes


def unique_names(names: Sequence[str]) -> list[str]:
    unique: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = base = " ".join(given.split()) or f"column {position}"
        copy = 1
        while name in unique:
            copy += 1
            name = f"{base} ({copy})"
        unique[name] = None
    return list(unique)


def _infer_kind(cells: Cells) -> Kind:
    """Infer the column's kind from a sample, so that a long text column is never parsed."""
    if cells.floats is not None:
        return Kind.NUMBER
    sample = _sample(cells, np.arange(len(cells)))
    if all(kind_of(cell) <= Kind.MISSING for cell in sample):
        if {"+", "-"} <= set(sample):
            return Kind.TEXT
        sample = _sample(cells, np.flatnonzero(cells.kinds > Kind.MISSING))
    found: defaultdict[Kind, list[str]] = defaultdict(list)
    for cell in sample:
        found[kind_of(cell)].append(cell)
    units = Counter(re.sub(r"[-+\d.,\s]", "", cell) for cell in found[Kind.QUANTITY])
    same_unit = max((n for n in units.values() if n > len(found[Kind.NUMBER])), default=0)
    varied = len({cell for kind in Kind if is_value(kind) for cell in found[kind]}) > 2
    one_word = len(set(found[Kind.TEXT])) == 1  # among varied numbers, it marks a missing value
    tally = {kind: len(found[kind]) for kind in (Kind.NUMBER, Kind.DATE, Kind.TIME)}
    tally[Kind.NUMBER] += same_unit
    words = 0 if varied and one_word else len(found[Kind.TEXT])
    tally[Kind.TEXT] = words + units.total() - same_unit
    return max(tally, key=tally.__getitem__)


def _sample(cells: Cells, rows: Indices) -> list[str]:
    places = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE_SIZE)).astype(int)
    return [cells[row].strip() for row in rows[places].tolist()]


def _convert_dates(
    dated: dict[int, Cells], lines: Indices, order: dates.DateOrder | None
) -> tuple[dict[int, Floats], dates.DateOrder | None]:
    """Convert date columns. Ambiguous ones take the date order detected in another column."""
    converted, settled = {}, order
    for at, cells in dated.items():
        with suppress(AmbiguousError):
            converted[at], found = dates.convert_dates(cells, lines, order)
            settled = settled or found
    for at in sorted(dated.keys() - converted.keys()):
        converted[at], _ = dates.convert_dates(dated[at], lines, settled)
    return converted, settled


def _holds_whole_days(column: Column | None) -> bool:
    return column is not None and column.kind == "date" and not (column.values % 1 > 0).any()


def _unwrap_midnight(seconds: Floats) -> Floats:
    """Add a day at each midnight, in place, if the times otherwise never decrease."""
    known = np.flatnonzero(~np.isnan(seconds))
    steps = np.diff(seconds[known])
    wraps = steps < -dates.SECONDS_PER_DAY / 2
    if ((steps < 0) == wraps).all() and (seconds[known] < dates.SECONDS_PER_DAY).all():
        seconds[known[1:]] += dates.SECONDS_PER_DAY * np.cumsum(wraps)
    return seconds


def _label_column(name: str, cells: Cells) -> Column:
    """Encode a text column, merging labels that differ only in case, padding or Unicode form."""
    checkpoint()
    texts, codes = cells.unique()
    if len(texts) > _MAX_LABELS:
        blank = 1 if texts[0] == "" else 0
        values = codes.astype(float) - blank
        values[values < 0] = np.nan
        return Column(name, values, "text", labels=tuple(texts[blank:]))
    texts = [normalize("NFC", text.strip()) for text in texts]
    counts = np.bincount(codes, minlength=len(texts))
    spellings = [texts[at] for at in np.argsort(counts, kind="stable")]
    spellings = [text for text in spellings if not NO_LABEL.fullmatch(text)]
    key = _folded if len(set(map(_folded, spellings))) > 1 else str
    commonest = {key(text): text for text in spellings}
    places = {label: place for place, label in enumerate(sorted(commonest))}
    values = np.array([places.get(key(text), np.nan) for text in texts], float)[codes]
    return Column(name, values, "text", labels=tuple(commonest[label] for label in places))


def _folded(label: str) -> str:
    return normalize("NFKC", label).casefold()


def check_has_numbers(columns: list[Column]) -> None:
    if all(column.kind == "text" or np.isnan(column.values).all() for column in columns):
        raise ReadError(NO_NUMBERS)

"""Tables in text files."""

import re
from dataclasses import replace

from app.document.table import ReadError, ReadOptions, Table
from app.io import limits
from app.io.read.assembly import NO_NUMBERS, assemble
from app.io.read.body import split_body
from app.io.read.layout import Layout, layout_of_lines
from app.io.read.spelling import Kind, kind_of
from app.io.read.text import BLANKS, GAPS, WHOLE_LINE, decode, head, join_broken_cells

EMPTY = "The file is empty."
_SAMPLES = (150, 1500, 30_000)  # lines searched for the table, until it is plain where it lies
_SAMPLE_CHARACTERS = 4_000_000
_SPARE_LINES = 1000  # of header and footer, beyond the limit on rows
_MARKUP = re.compile(rb'\s*(?:\[\s*)?(?:\{\s*"[^"]*"\s*:|<(?:\?xml|!doctype|html))', re.I)
_QUOTED_ROW = re.compile(r'"[^",;\t]*([,;\t][^",;\t]*)+"')
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "blanks"}


def read_text(data: bytes, options: ReadOptions, name: str) -> Table:
    text, encoding = decode(data, options.encoding)
    if not text or text.isspace():
        raise ReadError(EMPTY)
    if len(text) > 2 * limits.MAX_ROWS:
        limits.check_rows(text.count(b"\n") - _SPARE_LINES)
    if _MARKUP.match(text):
        raise ReadError("The file is JSON, XML or a web page, not a table.")
    text = _unwrapped(join_broken_cells(text))
    layout, lines = _find_layout(text, options)
    start = layout.header.start
    offset = sum(len(line.encode()) + 1 for line in lines[:start])
    assert layout.separator is not None
    grid = split_body(text, offset, layout.separator, layout.width, start + 1, lines[start:])

    found = {GAPS: BLANKS, WHOLE_LINE: None}.get(layout.separator, layout.separator)
    table = assemble(name, grid, layout, replace(options, separator=found, encoding=encoding))
    notes = [_SEPARATOR_NAMES.get(found, f"separator {found}") if found else "one column"]
    if not encoding.startswith(("ascii", "utf-8")):
        notes.append("Windows text" if encoding == "cp1252" else encoding.upper())
    return replace(table, notes=(*notes, *table.notes))


def _unwrapped(text: bytes) -> bytes:
    """A spreadsheet that took each row for one cell saves it in quotes."""
    lines = head(text, 5) if text.startswith(b'"') else [""]
    wrapped = all(
        _QUOTED_ROW.fullmatch(line) and kind_of(line[1:-1]) == Kind.TEXT for line in lines
    )
    return text.replace(b'"', b"") if wrapped else text


def _find_layout(text: bytes, options: ReadOptions) -> tuple[Layout, list[str]]:
    for count in _SAMPLES:
        count += options.header_row or 0
        lines = head(text, count)
        if options.header_row and options.header_row >= len(lines):
            raise ReadError(f"There is nothing below the header row, line {options.header_row}.")
        layout = layout_of_lines(lines, options)
        if len(lines) < count or sum(map(len, lines)) > _SAMPLE_CHARACTERS:
            break
        if layout and (options.header_row or layout.is_settled(count)):
            break
    if layout is None:
        raise ReadError(NO_NUMBERS)
    return layout, lines

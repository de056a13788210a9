"""Read tables from delimited or whitespace-aligned text."""

import re
from dataclasses import replace

from app.document.table import ReadError, ReadOptions, Table
from app.io import limits
from app.io.read.cell_kinds import Kind, kind_of
from app.io.read.columns import NO_NUMBERS, assemble
from app.io.read.layout import Layout, layout_of_lines
from app.io.read.text import MULTI_SPACE, WHITESPACE, WHOLE_LINE, decode, head, join_multiline_cells
from app.io.read.tokenizer import split_body

EMPTY = "The file is empty."
_SAMPLE_LINES = (150, 1500, 30_000)  # tried in turn until the layout is conclusive
_SAMPLE_CHARACTERS = 4_000_000
_SPARE_LINES = 1000  # allowance for header and footer lines above the row limit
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
    text = _unquote_rows(join_multiline_cells(text))
    layout, lines = _find_layout(text, options)
    start = layout.header.start
    offset = sum(len(line.encode()) + 1 for line in lines[:start])
    assert layout.separator is not None
    grid = split_body(text, offset, layout.separator, layout.width, start + 1, lines[start:])

    found = {MULTI_SPACE: WHITESPACE, WHOLE_LINE: None}.get(layout.separator, layout.separator)
    table = assemble(name, grid, layout, replace(options, separator=found, encoding=encoding))
    notes = [_SEPARATOR_NAMES.get(found, f"separator {found}") if found else "one column"]
    if not encoding.startswith(("ascii", "utf-8")):
        notes.append("Windows text" if encoding == "cp1252" else encoding.upper())
    return replace(table, notes=(*notes, *table.notes))


def _unquote_rows(text: bytes) -> bytes:
    """Remove the quotes if each whole row is quoted, as when a spreadsheet saves it as one cell."""
    lines = head(text, 5) if text.startswith(b'"') else [""]
    wrapped = all(
        _QUOTED_ROW.fullmatch(line) and kind_of(line[1:-1]) == Kind.TEXT for line in lines
    )
    return text.replace(b'"', b"") if wrapped else text


def _find_layout(text: bytes, options: ReadOptions) -> tuple[Layout, list[str]]:
    for count in _SAMPLE_LINES:
        count += options.header_row or 0
        lines = head(text, count)
        if options.header_row and options.header_row >= len(lines):
            raise ReadError(f"There is nothing below the header row, line {options.header_row}.")
        layout = layout_of_lines(lines, options)
        if len(lines) < count or sum(map(len, lines)) > _SAMPLE_CHARACTERS:
            break
        if layout and (options.header_row or layout.is_conclusive(count)):
            break
    if layout is None:
        raise ReadError(NO_NUMBERS)
    return layout, lines

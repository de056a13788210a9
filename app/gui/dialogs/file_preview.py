"""A file's lines, with those marked that were left out or begin a joined table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QFont, QFontDatabase, QTextCharFormat
from PySide6.QtWidgets import QPlainTextEdit

from app.document.table import Table

_FIRST_LINES = 60  # shown where nothing is marked
_CONTEXT = 3  # lines shown on each side of where a mark starts or ends
_MAX_EDGES = 200
_MAX_CHARACTERS = 400


class ShownLine(NamedTuple):
    text: str
    is_marked: bool


def excerpt(lines: Sequence[str], table: Table | None) -> list[ShownLine]:
    """Number the first lines and those around each mark, and fold the lines between."""
    left_out, joins = (table.left_out, table.joins) if table else (np.zeros(0, int),) * 2
    if not len(left_out) and not len(joins):
        first = enumerate(lines[:_FIRST_LINES], 1)
        return [ShownLine(f"{n:>3}  {line[:_MAX_CHARACTERS]}", False) for n, line in first]
    assert table
    edges = np.union1d(np.setxor1d(left_out, left_out + 1), joins)[:_MAX_EDGES].tolist()
    edges += [1, 1 + _CONTEXT, table.read_as.header_row or 1]
    near = sorted({edge + step for edge in edges for step in range(-_CONTEXT, _CONTEXT)})
    last = max(len(lines), int(left_out.max(initial=0)), int(joins.max(initial=0)))
    shown, done, digits = [], 0, max(3, len(str(last)))
    for n in [*(n for n in near if 1 <= n <= last), last + 1]:
        if n > done + 1:
            lost = int(np.diff(np.searchsorted(left_out, [done + 1, n]))[0])
            share = "all" if lost == n - done - 1 else f"{lost:,}"
            fold = f"{n - done - 1:,} more" + (f", {share} left out" if lost else "")
            shown.append(ShownLine(f"{'⋮':>{digits}} {'':8}  {fold}", bool(lost)))
        if n <= last:
            mark = "left out" if n in left_out else "joined" if n in joins else ""
            # The last line at hand of a very large file may have been cut short.
            line = lines[n - 1][:_MAX_CHARACTERS] if n < len(lines) + (last == len(lines)) else "…"
            shown.append(ShownLine(f"{n:>{digits}} {mark:8}  {line}", bool(mark)))
        done = n
    return shown


class FilePreview(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setAccessibleName("The file")
        self.setFrameShape(QPlainTextEdit.Shape.NoFrame)

    def show_lines(self, lines: Sequence[ShownLine]) -> None:
        """Show the lines, scrolled to just above the first marked one."""
        marked, plain = QTextCharFormat(), QTextCharFormat()
        marked.setFontWeight(QFont.Weight.Bold)
        marked.setBackground(self.palette().highlight())
        self.clear()
        cursor = self.textCursor()
        for line in lines:
            cursor.insertText(line.text + "\n", marked if line.is_marked else plain)
        first = next((at for at, line in enumerate(lines) if line.is_marked), 0)
        self.verticalScrollBar().setValue(first - _CONTEXT)

"""A figure's text. All of it has one size, in units that `Figure` scales to points."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from app.gui.theme import PRINT, font

TEXT_SIZE = 11  # that of a plot's tick labels and notes
LINE = 14.0
_BETWEEN = ",   "  # phrases


@cache
def printed_font(bold: bool = False) -> QFont:
    """Without Inter's contextual glyphs, which make -> an arrow and hide = from a PDF's text."""
    made = QFont(font(TEXT_SIZE, bold))
    made.setFeature(QFont.Tag("calt"), 0)
    return made


def text_width(text: str, bold: bool = False) -> float:
    return QFontMetricsF(printed_font(bold)).horizontalAdvance(text)


@dataclass(frozen=True)
class TextBlock:
    """Paragraphs of phrases. A line breaks between phrases if it can, and else between words."""

    paragraphs: list[list[str]]
    room: float
    bold: bool = False
    centred: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return [line for phrases in self.paragraphs for line in self._wrapped(phrases)]

    @property
    def height(self) -> float:
        return LINE * len(self.lines)

    @property
    def width(self) -> float:
        return max((text_width(line, self.bold) for line in self.lines), default=0.0)

    def paint(self, painter: QPainter, left: float, top: float) -> None:
        painter.setFont(printed_font(self.bold))
        painter.setPen(QColor(PRINT.muted))
        for index, line in enumerate(self.lines):
            spare = (self.room - text_width(line, self.bold)) / 2 if self.centred else 0
            painter.drawText(QPointF(left + spare, top + index * LINE + TEXT_SIZE), line)

    def _wrapped(self, phrases: list[str]) -> list[str]:
        clean = [
            "".join(c if c.isprintable() or c == "\u00a0" else " " for c in p) for p in phrases
        ]
        *first, last = [each.strip() for each in clean if each.strip()] or [""]
        ended = [*(each + _BETWEEN for each in first), last]
        return [line.rstrip().replace("\u00a0", " ") for line in self._packed(ended) if line]

    def _packed(self, pieces: Iterable[str]) -> list[str]:
        lines = [""]
        for piece in pieces:
            if self._fits(lines[-1] + piece):
                lines[-1] += piece
            elif self._fits(piece) or len(piece.rstrip()) <= 1:
                lines.append(piece)
            else:
                lines += self._packed(_words_or_letters(piece))
        return lines

    def _fits(self, line: str) -> bool:
        return text_width(line.rstrip(), self.bold) <= self.room


def _words_or_letters(text: str) -> list[str]:
    """Its words, each with its space; or the letters of a single word."""
    words = re.findall(r"[^ ]+ *", text)
    return words if len(words) > 1 else list(text)

"""Wording shared by the notes on how a table was read."""

from core.numerics.arrays import Indices

_LINES_LISTED = 3


def pluralise(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_lines(lines: Indices) -> str:
    listed = ", ".join(map(str, lines[:_LINES_LISTED].tolist()))
    more = f" and {len(lines) - _LINES_LISTED:,} more" if len(lines) > _LINES_LISTED else ""
    return f"(line{'s' if len(lines) > 1 else ''} {listed}{more})"

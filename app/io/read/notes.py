"""Wording for the short phrases that say what was read."""

from core.numerics.arrays import Indices

_LINES_LISTED = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def lines_phrase(lines: Indices) -> str:
    listed = ", ".join(map(str, lines[:_LINES_LISTED].tolist()))
    more = f" and {len(lines) - _LINES_LISTED:,} more" if len(lines) > _LINES_LISTED else ""
    return f"(line{'s' if len(lines) > 1 else ''} {listed}{more})"

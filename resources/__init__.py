"""The icon, fonts, style sheet, example tables and desktop entry."""

from pathlib import Path

FOLDER = Path(__file__).parent

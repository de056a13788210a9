"""The icon, fonts and desktop entry."""

from pathlib import Path

FOLDER = Path(__file__).parent

"""Colours and type. Blue is always the exact fit, and orange is always descent."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from string import Template

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from resources import FOLDER

MOST_OVERLAID = 8  # groups that can be told apart on one pair of axes
_SIGN = re.compile(r"(?:(?<![\w)\]-])|(?<=\de))-(?=\.?\d|∞)")


@dataclass(frozen=True)
class Theme:
    name: str
    paper: str
    panel: str
    field: str
    text: str
    muted: str
    faint: str
    border: str
    line: str
    grid: str
    hover: str
    tint: str
    amber: str
    danger: str
    point: str
    exact: str
    descent: str
    truth: str  # and the test error, which is measured against it
    classes: tuple[str, str]  # purple and green stay apart in every kind of colour blindness
    pins: tuple[str, ...]
    groups: tuple[str, ...]  # none is orange, which is descent's
    series_range: tuple[float, float]  # the part of viridis that shows on the paper
    accent: str = "#2563eb"
    run: str = "#dd6410"

    def group_colour(self, index: int) -> str:
        return self.groups[index % MOST_OVERLAID]

    def pin_colours(self, count: int) -> list[str]:
        """For pinned fits and earlier runs."""
        return [self.pins[index % len(self.pins)] for index in range(count)]


LIGHT = Theme(
    name="Light",
    paper="#ffffff",
    panel="#f6f7f9",
    field="#ffffff",
    text="#1d2330",
    muted="#5d6779",
    faint="#a3abb9",
    border="#d3d8e0",
    line="#e3e6eb",
    grid="#eff1f5",
    hover="#eceff4",
    tint="#dce7fd",
    amber="#fff3d6",
    danger="#c9283a",
    point="#343c4f",
    exact="#2563eb",
    descent="#ea7317",
    truth="#2f9e44",
    classes=("#8146c2", "#0e9676"),
    pins=("#c2418f", "#0e9676", "#7a6a12", "#5d6779"),
    groups=("#2563eb", "#c2358f", "#0e9676", "#a07a00", "#7a3fc4", "#1397c4", "#b3362b", "#4a5262"),
    series_range=(0.04, 0.86),
)
DARK = Theme(
    name="Dark",
    paper="#14171e",
    panel="#1c2029",
    field="#252a35",
    text="#e7eaf0",
    muted="#9ba4b5",
    faint="#626c7e",
    border="#3a4150",
    line="#2b313d",
    grid="#20252f",
    hover="#2e3441",
    tint="#263a63",
    amber="#41371d",
    danger="#ff7b86",
    point="#c5ccda",
    exact="#6ea0ff",
    descent="#ff9a47",
    truth="#69db7c",
    classes=("#b98cf2", "#3ccfa8"),
    pins=("#f07fc0", "#3ccfa8", "#dcc95a", "#9ba4b5"),
    groups=("#6ea0ff", "#f07fc0", "#3ccfa8", "#dcc95a", "#b98cf2", "#6fd6f2", "#ff8577", "#b4bccb"),
    series_range=(0.3, 1.0),
)
PRINT = replace(LIGHT, name="Print", muted="#14171e", faint="#4a5262")
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.property("theme") == theme.name:
        return
    application.setProperty("theme", theme.name)
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.field), QColor(theme.panel))
    roles = {
        theme.text: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText),
        theme.paper: (role.Base,),
        theme.tint: (role.Highlight,),
        theme.faint: (role.PlaceholderText,),
        theme.exact: (role.Link, role.Accent),
        theme.border: (role.Mid,),
        theme.danger: (role.BrightText,),
    }
    for colour, played in roles.items():
        for each in played:
            palette.setColor(each, QColor(colour))
    for each in roles[theme.text]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    application.setPalette(palette)
    application.setStyleSheet(style_sheet(theme))


def style_sheet(theme: Theme, magnification: float = 1.0) -> str:
    """With every length, and the size of all text, multiplied by `magnification`."""
    sheet = (FOLDER / "style.qss").read_text(encoding="utf-8")
    if magnification != 1:
        sheet = f"* {{ font-size: {font().pixelSize()}px; }}\n{sheet}"
        sheet = re.sub(r"(\d+)px", lambda size: f"{int(int(size[1]) * magnification)}px", sheet)
    return Template(sheet).substitute(vars(theme), folder=FOLDER.as_posix())


@cache
def font(pixels: int = 12, bold: bool = False) -> QFont:
    _load_fonts()
    made = QFont("Inter")
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    made.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return made


@cache
def _load_fonts() -> None:
    for path in sorted((FOLDER / "fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))


def with_minus(text: str) -> str:
    """With a true minus in place of each hyphen that is the sign of a number or an exponent."""
    return _SIGN.sub("−", text) if "-" in text else text


def faded(colour: str, opacity: float) -> str:
    """In Qt's #aarrggbb spelling."""
    return f"#{round(255 * opacity):02x}{colour[-6:]}"


@cache
def viridis() -> NDArray[np.uint8]:
    """256 rows of red, green and blue."""
    return np.asarray(pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False))


def viridis_colour(share: float) -> str:
    return "#{:02x}{:02x}{:02x}".format(*viridis()[round(255 * share)])


@lru_cache(maxsize=64)
def series_colours(theme: Theme, count: int) -> tuple[str, ...]:
    """One for each basis function, in its plot and in the weights table alike."""
    return tuple(map(viridis_colour, np.linspace(*theme.series_range, count).tolist()))

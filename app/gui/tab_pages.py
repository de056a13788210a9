"""The pages of the tabs after the first. They load when they are first wanted."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.gui.panels.groups_table import GroupsTable
from app.gui.panels.pins import PinsTable
from app.gui.panels.points import PointsTable
from app.gui.panels.step import StepPanel
from app.gui.plots.canvas import Canvas
from app.gui.plots.landscape import LandscapePlot
from app.gui.plots.matrix import MatrixPlot
from app.gui.plots.validation import ValidationPlot
from app.gui.state.player import Player


def build_page(title: str, player: Player, canvas: Canvas) -> QWidget:
    store = canvas.store
    builders: dict[str, Callable[[], QWidget]] = {
        "Validation": lambda: ValidationPlot(store),
        "Landscape": lambda: LandscapePlot(store, player),
        "Step": lambda: StepPanel(player),
        "Points": lambda: PointsTable(store, canvas.reveal),
        "Φ": lambda: MatrixPlot(store, canvas),
        "Groups": lambda: GroupsTable(store),
        "Pins": lambda: PinsTable(store),
    }
    return builders[title]()

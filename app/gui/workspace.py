"""The middle of the window: the canvas, the basis functions, the cost, and the tabs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QTabBar, QToolButton, QWidget

from app.document.examples import Example
from app.gui.panels.bars import Banner, HintBar
from app.gui.plots.basis import BasisPlot
from app.gui.plots.canvas import Canvas
from app.gui.plots.cost import CostPlot
from app.gui.plots.plot import Plot
from app.gui.plots.residuals import ResidualPlot
from app.gui.state.player import Player
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, boxed, column, link, menu_link, row
lazy from app.gui.tab_pages import build_page

TABS = "Residuals", "Validation", "Landscape", "Step", "Points", "Φ", "Groups", "Pins"
_MOST_BESIDE_THE_COST = 2  # groups; the parameters of more are best read in their own tab
_HEADING_MARGINS = 8, 0, 10, 0
_STACKED, _SIDE_BY_SIDE = [1000, 350], [1400, 640]


class Workspace(QWidget):
    enlarged = Observable[str | None]()  # the pane that has all the room
    wants_cost = Observable(True)  # if not, the cost plot appears only with a run
    page_added = Signal()
    export_wanted = Signal(str)  # of this kind of sheet

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self.store, self.player = store, player
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.hint, self.canvas = HintBar(store), Canvas(store, player)
        self.basis, self.cost = BasisPlot(store, player, self.canvas), CostPlot(store, player)
        self.basis_options = _corner_menu(self.basis, "Basis options", self.basis.list_options)

        self.pages: dict[str, Any] = {}
        self.tabs, self._stack = _tab_bar("Views", *TABS), QStackedWidget()
        self.tabs.setTabToolTip(TABS.index("Φ"), "The design matrix")
        self.tab_options = menu_link("Vary", "Choose what this view shows.", self._list_tab_options)
        self._group_links = (
            link("Copy", "Copy the table, with intervals, at full precision.", self._copy_groups),
            link("Export…", "Save the table as CSV.", partial(self.export_wanted.emit, "weights")),
        )
        for each, name in zip(self._group_links, ("Copy groups", "Export groups"), strict=True):
            each.setAccessibleName(name)
        self.cost_options = menu_link(
            "Options", "Axes, earlier runs and the start.", self.cost.list_options
        )
        cost_tab = _tab_bar("Cost title", "Cost")
        cost_tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.below = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False)
        self._panes: dict[str, QWidget] = {
            "canvas": self.canvas,
            "basis": self.basis,
            "cost": _with_heading(cost_tab, self.cost, self.cost.caption, self.cost_options),
            "tabs": _with_heading(self.tabs, self._stack, self.tab_options, *self._group_links),
        }
        for pane, plot in (("canvas", self.canvas), ("basis", self.basis), ("cost", self.cost)):
            plot.edge_double_clicked.connect(partial(self._toggle_enlarged, pane))
        for pane, bar in (("cost", cost_tab), ("tabs", self.tabs)):
            bar.tabBarDoubleClicked.connect(partial(self._toggle_enlarged, pane))
        self.below.addWidget(self._panes["cost"])
        self.below.addWidget(self._panes["tabs"])
        self.below.setSizes([400, 520])
        self._above = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._above.addWidget(self.canvas)
        self._above.addWidget(self.basis)
        self._above.setSizes(_STACKED)
        self.split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.split.addWidget(self._above)
        self.split.addWidget(self.below)
        self.split.setSizes([1400, 620])
        self.banner = Banner(store)
        layout = column(self.banner, self.hint, self.split, spacing=0)
        layout.setStretchFactor(self.split, 1)
        self.setLayout(layout)
        self._pins, self._usual_sizes = 0, list[int]()
        self._groups: tuple[str, ...] = ()
        self.tabs.currentChanged.connect(self._show_page)
        Redraw(self, self._arrange).run()
        store.data_replaced.connect(lambda: self.make_room(False))
        Redraw(self, self._offer_tabs).run()
        self._show_page()

    @property
    def tab(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    def open_example(self, example: Example) -> None:
        self.store.open(example.project(), "Open example")
        self.enlarged = None
        self.show_tab(example.tab if example.tab in TABS else "Residuals")
        self.store.set_view(uncertainty=example.uncertainty)
        if page := self.pages.get("Validation"):
            page.setting = example.varies
        self.make_room(example.tab != "Residuals" and self.store.project.data.inputs == 1)

    def show_tab(self, name: str) -> None:
        self._offer_tabs()
        self.tabs.setCurrentIndex(TABS.index(name if self.offers(name) else self._first_tab()))

    def offers(self, tab: str) -> bool:
        project = self.store.project
        linear, roles = project.spec.function.is_linear, project.roles
        offered = {"Residuals": not roles.classes, "Validation": linear, "Φ": linear}
        return (offered | {"Groups": roles.has_groups, "Pins": bool(project.pins)}).get(tab, True)

    def take_focus(self) -> None:
        (self.canvas if self.canvas.isVisible() else self).setFocus()

    def go_to_tab(self, name: str) -> None:
        """For the keyboard: a page that takes keys also gets the focus."""
        self.show_tab(name)
        if self.enlarged != "tabs":
            self.enlarged = None
            self._arrange()
        if self.pages[self.tab].focusPolicy() != Qt.FocusPolicy.NoFocus:
            self.pages[self.tab].setFocus()

    def enlarge_next(self) -> None:
        """Each pane in turn, and then all of them again."""
        order = [None, *self._offered_panes(), None]
        self.enlarged = order[order.index(self.enlarged if self.enlarged in order else None) + 1]

    def _toggle_enlarged(self, pane: str, *_: object) -> None:
        self.enlarged = None if self.enlarged == pane else pane

    def _offered_panes(self) -> list[str]:
        project = self.store.project
        gives_way = self.tab == "Groups"  # which needs the whole width
        offered = {
            "basis": project.data.inputs > 1 or project.spec.function.has_parts(project.names),
            "cost": (self.wants_cost and not gives_way) or self.player.run is not None,
        }
        return [pane for pane in self._panes if offered.get(pane, True)]

    def _show_panes(self) -> None:
        shown = self._offered_panes()
        shown = [self.enlarged] if self.enlarged in shown else shown
        had_focus = self.canvas.hasFocus()
        for name, pane in self._panes.items():
            pane.setVisible(name in shown)
        if self.basis.is_alone != (shown == ["basis"]):
            self.basis.is_alone = shown == ["basis"]
        self._above.setVisible("canvas" in shown or "basis" in shown)
        self.below.setVisible("cost" in shown or "tabs" in shown)
        if had_focus and "canvas" not in shown:
            self.setFocus()  # or Qt hands it to a control, which would take the keys
        elif self.hasFocus() and "canvas" in shown:
            self.canvas.setFocus()

    def _offer_tabs(self) -> None:
        project = self.store.project
        was_first = not any(map(self.tabs.isTabVisible, range(self.tabs.currentIndex())))
        if was_first or not self.offers(self.tab):
            first = TABS.index(self._first_tab())
            self._set_tab_visible(first, True)
            self.tabs.setCurrentIndex(first)
        for index, name in enumerate(TABS):
            self._set_tab_visible(index, self.offers(name))
        pins, self._pins = self._pins, len(project.pins)
        groups, self._groups = self._groups, project.group_names
        if self._pins > pins:
            self.show_tab("Pins")
        elif len(self._groups) > _MOST_BESIDE_THE_COST and self._groups != groups:
            self.show_tab("Groups")

    def _first_tab(self) -> str:
        return next(filter(self.offers, TABS))

    def _set_tab_visible(self, index: int, visible: bool) -> None:
        if self.tabs.isTabVisible(index) != visible:  # or the bar is laid out at every edit
            self.tabs.setTabVisible(index, visible)

    def _arrange(self) -> None:
        """Put the basis plot beside the canvas for two inputs, and otherwise below it."""
        project, weighted = self.store.project, self.store.view.weighted
        inputs = project.data.inputs
        # A message takes the place of a hint, but not of the rivals.
        self.hint.setVisible(bool(project.candidates) or not self.banner.is_shown)
        self._show_panes()
        # An equation's terms have no weights to leave out.
        self.basis_options.setVisible(inputs > 1 or project.spec.function.is_linear)
        self.basis_options.setText("Along" if inputs > 2 else "Weighted" if weighted else "Plain")
        wanted = Qt.Orientation.Horizontal if inputs == 2 else Qt.Orientation.Vertical
        if wanted != self._above.orientation():
            self._above.setOrientation(wanted)
            self._above.setSizes(_SIDE_BY_SIDE if inputs == 2 else _STACKED)

    def _build_page(self, title: str) -> QWidget:
        if title == "Residuals":
            return ResidualPlot(self.store, self.player, self.canvas)
        return build_page(title, self.player, self.canvas)

    def _show_page(self) -> None:
        if self.tab not in self.pages:
            self.pages[self.tab] = self._build_page(self.tab)
            self._stack.addWidget(self.pages[self.tab])
            self.setTabOrder(self.tabs, self.pages[self.tab])
            if isinstance(page := self.pages[self.tab], Plot):
                page.edge_double_clicked.connect(partial(self._toggle_enlarged, "tabs"))
            self.page_added.emit()
        self._stack.setCurrentWidget(self.pages[self.tab])
        label = {"Validation": "Vary", "Landscape": "Slice", "Groups": "Sort"}.get(self.tab, "")
        self.tab_options.setText(label)
        self.tab_options.setVisible(bool(label))
        for each in self._group_links:
            each.setVisible(self.tab == "Groups")
        self._show_panes()
        self._widen_for_tabs()

    def _widen_for_tabs(self) -> None:
        """At the cost plot's expense. A minimum width would instead widen the whole window."""
        cost, tabs = self.below.sizes()
        links = self.tab_options.sizeHint().width() if self.tab_options.text() else 0
        lack = self.tabs.sizeHint().width() + links + sum(_HEADING_MARGINS) - tabs
        if self.isVisible() and cost and lack > 0:
            self.below.setSizes([max(cost - lack, 1), tabs + lack])

    def _copy_groups(self) -> None:
        self.pages["Groups"].copy()

    def make_room(self, wanted: bool) -> None:
        """More height for the tabs, until other data are opened."""
        self._show_panes()  # a hidden pane has no size
        above, below = self.split.sizes()
        if wanted and below < 0.75 * above:
            self._usual_sizes = [above, below]
            self.split.setSizes([4000, 3000])
        elif not wanted and self._usual_sizes:
            self.split.setSizes(self._usual_sizes)
            self._usual_sizes = []

    def _list_tab_options(self, menu: QMenu) -> None:
        self.pages[self.tab].list_options(menu)


def _tab_bar(name: str, *titles: str) -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    bar.setElideMode(Qt.TextElideMode.ElideRight)
    bar.setAccessibleName(name)
    for title in titles:
        bar.addTab(title)
    return bar


def _with_heading(bar: QTabBar, body: QWidget, *beside: QWidget) -> QWidget:
    heading = row(bar, *beside, spacing=0)
    # A bar with no room to spare scrolls to a new tab, and stays there.
    heading.setStretch(0, int(bar.count() > 1))
    heading.setContentsMargins(*_HEADING_MARGINS)
    return boxed(column(heading, body, spacing=0))


def _corner_menu(plot: QWidget, name: str, fill: Callable[[QMenu], None]) -> QToolButton:
    made = menu_link(name, "Choose what this plot shows.", fill)
    made.setProperty("floats", True)
    corner = column(row(STRETCH, made), STRETCH)
    corner.setContentsMargins(0, 0, 10, 0)
    plot.setLayout(corner)
    return made

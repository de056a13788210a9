"""The menus and the toolbar."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton

from app.document.examples import EXAMPLES
from app.document.generated import blank
from app.gui.documents import Documents
from app.gui.editing import Editing
from app.gui.exports import Exports
from app.gui.state.preferences import recent, settings
from app.gui.state.reactive import Redraw
from app.gui.theme import THEMES, Theme, apply_theme
from app.gui.widgets.controls import as_menu_text, live_menu
from app.gui.widgets.icons import icon
from app.gui.workspace import TABS, Workspace
from app.io.export import LANGUAGES, SHEETS
lazy from app.gui.dialogs.help import MathematicsPage, ShortcutsPage

Key = QKeySequence.StandardKey
Keys = Key | str | tuple[Key | str, ...]
Condition = Callable[[], object]
_TAKEN_BY_MACOS = ("Ctrl+M", "F11")  # ⌘M minimises, and F11 shows the desktop
_TOOLS = {
    "pan": ("H", "Move the view; the data cannot be changed by accident."),
    "points": ("P", "Add, move and remove points."),
    "spray": ("S", "Spray many points."),
    "select": ("V", "Select points, to exclude or delete them."),
}
_UNCERTAINTIES = {
    "bands": ("&Bands", "Show the confidence and prediction bands."),
    "posterior": ("&Posterior curves", "Show curves that are drawn from the posterior."),
    "refits": ("&Refits on new samples", "Show fits of fresh samples, and their mean."),
}


class Actions(QObject):
    def __init__(
        self, window: QMainWindow, workspace: Workspace, documents: Documents, exports: Exports
    ) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._store, self._player = workspace.store, workspace.player
        self._documents, self._exports = documents, exports
        self._editing = Editing(self._store, workspace.canvas)
        self.named: dict[str, QAction] = {}
        self._enabled: dict[QAction, Condition] = {}
        self._checked: dict[QAction, Condition] = {}
        self._icons: dict[QAction, str] = {}
        self._icon_colour = ""
        self._redraw = Redraw(self, self._draw)
        menus = window.menuBar()
        export = self._file_menu(menus.addMenu("&File"))
        self._edit_menu(menus.addMenu("&Edit"))
        self._view_menu(menus.addMenu("&View"))
        self._fit_menu(menus.addMenu("F&it"))
        self._list_examples(menus.addMenu("E&xamples"))
        self._help_menu(menus.addMenu("&Help"))
        self._history_buttons = self._toolbar(export)
        for name in ("Exclude", "Include", "Delete", "Fit only this range", "Include all"):
            workspace.hint.add_action_link(self.named[name], name != "Include all")
        workspace.hint.add_action_link(self.named["All groups"], False)
        self._redraw.run()

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: Keys = (),
        when: Condition | None = None,
        checked: Condition | None = None,
        tip: str = "",
    ) -> None:
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        action.triggered.connect(self._redraw.request)  # Qt toggles a checkable action itself
        action.setShortcuts(_shortcuts(keys))
        action.setWhatsThis(tip)
        name = text.replace("&", "").partition("\t")[0].removesuffix("…")
        action.setIconText(name)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or name) + (f" ({shortcut})" if shortcut else ""))
        action.setIconVisibleInMenu(False)
        self.named[name] = action
        if when:
            self._enabled[action] = when
        if checked:
            action.setCheckable(True)
            self._checked[action] = checked

    def _fitted(self) -> bool:
        return self._store.analysis is not None and self._store.fitter.failure is None

    def _file_menu(self, menu: QMenu) -> QMenu:
        documents, store, add = self._documents, self._store, partial(self._add, menu)
        add("&Open…", documents.choose_and_open, Key.Open, tip="Open a table or a project.")
        live_menu(menu.addMenu("Open &recent"), self._list_recent)
        add("Re&load", documents.reload, "F5", lambda: store.project.source.path)
        add("&Import options…", documents.show_import, when=lambda: documents.content)
        menu.addSeparator()
        add("&Save", documents.save, Key.Save, tip="Save the data, settings and pins as a project.")
        add("Save &as…", documents.save_as, "Ctrl+Shift+S")
        export = menu.addMenu("&Export")
        self._export_menu(export)
        menu.addSeparator()
        add("&Quit", self._window.close, "Ctrl+Q")
        return export

    def _export_menu(self, menu: QMenu) -> None:
        exports, add = self._exports, partial(self._add, menu, when=self._fitted)
        add("&Figure…", exports.show_figure_dialog, "Ctrl+E")
        add("Copy figure", exports.copy_figure, "Ctrl+Shift+C")
        add("&Report as PDF…", exports.save_report, tip="The figure and the results, on one page.")
        add("Copy report", exports.copy_report, tip="The results, as text and as a table.")
        add(
            "Descent as a &GIF…",
            exports.save_animation,
            when=lambda: self._player.problem and self._store.project.data.inputs <= 2,
        )
        menu.addSeparator()
        add("Copy equation", exports.copy_equation, tip="As one formula, with its fitted values.")
        for language, name in LANGUAGES.items():
            add(f"Copy as {name}", partial(exports.copy_code, language))
        menu.addSeparator()
        for kind, name in SHEETS.items():
            add(
                f"{name} as CSV…",
                partial(exports.save_sheet, kind),
                when=partial(
                    lambda k: self._fitted() and (k != "curve" or self._one_input()), kind
                ),
            )

    def _edit_menu(self, menu: QMenu) -> None:
        store, editing, add = self._store, self._editing, partial(self._add, menu)
        stack = store.undo_stack
        stack.indexChanged.connect(self._redraw.request)
        add("&Undo", stack.undo, Key.Undo, stack.canUndo)
        add("&Redo", stack.redo, (Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"), stack.canRedo)
        add("&Paste cells as new data", self._documents.paste, Key.Paste)
        add("&Clear", editing.clear, Key.New, tip="Start on an empty canvas.")
        menu.addSeparator()
        possible: dict[str, Condition] = {
            "points": lambda: store.project.data.inputs <= 2,
            "spray": lambda: store.project.is_drawable,
        }
        for tool, (key, tip) in _TOOLS.items():
            chosen = partial(lambda name: store.view.tool == name, tool)
            add(
                tool.capitalize(),
                partial(store.set_view, tool=tool),
                key,
                possible.get(tool),
                chosen,
                tip,
            )
        menu.addSeparator()

        def excluded_share() -> float:
            rows = store.view.selection.rows
            return float(
                store.project.data.base_rows.excluded.holds(rows[:: len(rows) // 1000 + 1]).mean()
            )

        def selected() -> bool:
            return len(store.view.selection) > 0

        add("Select &all", editing.select_all, Key.SelectAll)
        add("Select &none", editing.select_none, "Esc", selected)
        add(
            "E&xclude",
            editing.exclude,
            "X",
            lambda: selected() and excluded_share() < 1,
            tip="Leave these points out of the fit, without deleting them.",
        )
        add(
            "&Include",
            editing.include,
            "I",
            lambda: selected() and excluded_share() > 0,
            tip="Bring these points back into the fit.",
        )
        add(
            "Include a&ll",
            editing.include_all,
            "Shift+I",
            lambda: len(store.project.data.base_rows.excluded),
            tip="Bring every excluded point back into the fit.",
        )
        add(
            "&Delete",
            editing.delete,
            (Key.Delete, "Backspace"),
            selected,
            tip="Remove these points.",
        )
        add(
            "&Fit only this range",
            editing.limit_range,
            "R",
            lambda: store.project.data.inputs <= 2,
            tip="Fit only the range of x that is selected, or else in view.",
        )

    def _view_menu(self, menu: QMenu) -> None:
        store, workspace, add = self._store, self._workspace, partial(self._add, menu)

        def toggle(text: str, name: str, when: Condition | None = None, keys: Keys = ()) -> None:
            def flip() -> None:
                store.set_view(**{name: not getattr(store.view, name)})

            add(text, flip, keys, when, checked=lambda: getattr(store.view, name))

        def curve() -> bool:
            return self._one_input() and not store.project.roles.classes

        add("&Fit view", workspace.canvas.show_all, "F", tip="Show all the data.")
        add("&Enlarge next plot", workspace.enlarge_next, "E")
        toggle("P&resent", "presenting", keys=("F11", Key.FullScreen))
        menu.addSeparator()
        self._uncertainty_menu(menu.addMenu("&Uncertainty as"))
        toggle("&Confidence band", "confidence_band")
        toggle("&Prediction band", "prediction_band", lambda: not store.project.roles.classes)
        toggle("Residual &sticks", "sticks", self._one_input)
        toggle("Replicates as &mean ± sd", "means", curve)
        toggle("&Weighted basis functions", "weighted")
        toggle("Logarithmic &x", "log_x", lambda: store.project.data.inputs <= 2)
        toggle("Logarithmic &y", "log_y", lambda: curve() or store.project.data.inputs == 2)
        menu.addSeparator()
        for text, step, key in (("&Next group", 1, "]"), ("Previous &group", -1, "[")):
            add(text, partial(store.next_group, step), key, lambda: store.project.group_names)
        add(
            "&All groups",
            partial(store.set_view, group=None),
            "\\",
            lambda: store.view.group is not None,
            tip="Show all the groups alike.",
        )
        menu.addSeparator()
        for number, tab in enumerate(TABS, 1):
            add(
                f"{tab} tab",
                partial(workspace.go_to_tab, tab),
                f"Ctrl+{number}",
                partial(workspace.offers, tab),
            )
        menu.addSeparator()
        for name, theme in THEMES.items():
            chosen = partial(lambda t: store.view.theme is t, theme)
            add(f"&{name} theme", partial(self._set_theme, theme), checked=chosen)

    def _uncertainty_menu(self, menu: QMenu) -> None:
        store = self._store
        possible: dict[str, Condition] = {
            "posterior": self._one_input,
            "refits": lambda: store.project.source.population,
        }
        for kind, (text, tip) in _UNCERTAINTIES.items():
            chosen = partial(lambda name: store.view.uncertainty == name, kind)
            self._add(
                menu,
                text,
                partial(store.set_view, uncertainty=kind),
                (),
                possible.get(kind),
                chosen,
                tip,
            )

    def _fit_menu(self, menu: QMenu) -> None:
        store, player, add = self._store, self._player, partial(self._add, menu)
        add("Find &best fit", store.find_best, "Ctrl+B", lambda: store.project.data.count)
        add("&New sample", store.draw_new_sample, "N", lambda: store.project.source.population)
        add("&Pin this fit", self._editing.pin, "Ctrl+P", self._fitted)
        menu.addSeparator()
        # The window takes Space itself, so that it still ticks a box that has the focus.
        add("&Run or pause descent\tSpace", player.toggle, when=lambda: player.problem)
        add("&Step", player.step, ".", lambda: player.problem)
        add("Step bac&k", player.step_back, ",", lambda: player.run)
        add("R&eset", player.reset, "Ctrl+R", lambda: player.run)

    def _help_menu(self, menu: QMenu) -> None:
        def show(mathematics: bool) -> None:
            window = self._window
            page = (
                MathematicsPage(window, self._store)
                if mathematics
                else ShortcutsPage(window, self.named.values())
            )
            page.show()

        self._add(menu, "&Gestures and shortcuts", partial(show, False), "F1")
        self._add(menu, "The &mathematics of this fit", partial(show, True), ("Ctrl+M", "Shift+F1"))

    def _toolbar(self, export: QMenu) -> list[QAction]:
        """Returns the places of Undo and Redo, which are shown once there is a history."""
        bar = QToolBar("Tools", movable=False)
        bar.setIconSize(QSize(18, 16))
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._window.addToolBar(bar)
        exporting = QAction("Export", self)
        exporting.setMenu(export)

        def add(name: str) -> QAction:
            action, made = self.named.get(name, exporting), QToolButton(autoRaise=True)
            self._icons[action] = name.lower()
            made.setDefaultAction(action)
            made.setAccessibleName(name)
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            made.setProperty("drops", action is exporting)
            return bar.addWidget(made)

        for group in (("Open", "Save", "Export"), ("Pan", "Points", "Spray", "Select", "Clear")):
            for name in group:
                add(name)
            bar.addSeparator()
        add("Fit view")
        separator, undo, redo = bar.addSeparator(), add("Undo"), add("Redo")
        # A place that is shown gives its button its own state, whatever the button's action says.
        stack = self._store.undo_stack
        self._enabled |= {undo: stack.canUndo, redo: stack.canRedo}
        return [separator, undo, redo]

    def _list_examples(self, menu: QMenu) -> None:
        for group, examples in EXAMPLES.items():
            target = menu.addMenu(group) if menu.actions() else menu
            for example in examples:
                target.addAction(example.title, partial(self._workspace.open_example, example))
            if target is menu:
                menu.addSeparator()
            elif group == "Classes":
                target.addSeparator()
                for text, inputs in (("An empty plane", 2), ("An empty line", 1)):
                    target.addAction(text, partial(self._start_classes, inputs))

    def _set_theme(self, theme: Theme) -> None:
        apply_theme(theme)
        self._store.set_view(theme=theme)
        settings().setValue("theme", theme.name)

    def _start_classes(self, inputs: int) -> None:
        self._store.open(blank(inputs, classes=True), "New canvas")

    def _list_recent(self, menu: QMenu) -> None:
        for path in recent("files"):
            menu.addAction(as_menu_text(path), partial(self._documents.open, Path(path)))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _one_input(self) -> bool:
        return self._store.project.data.inputs == 1

    def _draw(self) -> None:
        for action, condition in self._enabled.items():
            action.setEnabled(bool(condition()))
        for action, condition in self._checked.items():
            action.setChecked(bool(condition()))
        for place in self._history_buttons:
            place.setVisible(self._store.undo_stack.count() > 0)
        ink = self._store.view.theme.text
        if ink != self._icon_colour:
            self._icon_colour = ink
            for action, name in self._icons.items():
                action.setIcon(icon(name, ink))


def _shortcuts(keys: Keys) -> list[QKeySequence]:
    """Each of them once, since Qt ignores an ambiguous one."""
    found: dict[str, QKeySequence] = {}
    for each in keys if isinstance(keys, tuple) else (keys,):
        spellings = (
            QKeySequence.keyBindings(each) if isinstance(each, Key) else [QKeySequence(each)]
        )
        found |= {spelling.toString(): spelling for spelling in spellings}
    taken = _TAKEN_BY_MACOS if sys.platform == "darwin" else ()
    return [spelling for text, spelling in found.items() if text not in taken]

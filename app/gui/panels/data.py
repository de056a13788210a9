"""The Data panel: what is open, how it was edited, and which columns play which part."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from app.document.formula_columns import ColumnKey, column_of
from app.document.generated import blank
from app.document.grouping import group_columns
from app.document.source import Source
from app.document.table import summary_of
from app.gui.panels.column_picker import ColumnPicker
from app.gui.panels.sample import SamplePanel
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.theme import with_minus
from app.gui.widgets.controls import (
    ElidedLabel,
    Label,
    LineEdit,
    Picker,
    add_choice,
    as_tip,
    boxed,
    check,
    column,
    labelled,
    link,
    menu_link,
    row,
    set_flag,
)
from app.report.numbers import exact
from core.errors import BasisFitError
lazy from app.document.default_columns import (
    class_roles,
    could_have_error_bars,
    curve_roles,
    like_columns,
    with_error_bars,
    with_first_label,
)
lazy from app.document.labels import could_be_classes
lazy from app.io.typed_values import parse_value

_MOST_LISTED = 60  # columns in a menu
_NUMERIC_FITS = {1: "Curve", 2: "Surface"}


class DataPanel(QWidget):
    confirmed = Observable[Source | None]()  # the table whose columns the user has picked

    def __init__(self, store: Store, show_import: Callable[[], None]) -> None:
        super().__init__()
        self._store = store
        self.title, self.edits, self.read = (
            ElidedLabel(role="strong"),
            ElidedLabel(role="caption"),
            Label(role="caption", wraps=True),
        )
        self.read.setMaximumHeight(28)  # two lines; Options shows it all
        self.revert = link("Revert", "Go back to the data as they were opened.", self._revert)
        options = link("Options", "See how the file was read, and change it.", show_import)
        self._edited, self._read = (
            boxed(row(self.edits, self.revert)),
            boxed(row(self.read, options)),
        )

        self.read.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.kind = Picker(
            "Fit", "Fit a curve, or the boundary between two classes.", self.set_classes
        )
        self.positive = Picker("Class", "The label to fit against the rest.", self._pick_positive)
        self._kind = labelled("Fit", self.kind)
        self._positive = labelled("Class", self.positive)
        self.inputs = menu_link("+", "Fit several input columns at once.", self._list_inputs)
        self.inputs.setAccessibleName("Inputs")
        tip = "Add columns, as groups or as replicates; or error bars."
        self.outputs = menu_link("+", tip, self._list_outputs)
        self.outputs.setAccessibleName("More y columns")
        self.absolute = check(
            "Absolute",
            "Trust the error bars as they are, in place of scaling them to the scatter.",
            lambda on: store.edit(store.project.with_options(absolute_sigma=on), "Absolute σ"),
        )
        picker = partial(ColumnPicker, store)
        self.x_picker = picker("x", "The column that was set or swept.", self._pick_x, self.inputs)
        self.y_picker = picker("y", "The column to fit.", self._pick_y, self.outputs)
        self.group = Picker("Group", "Fit the model to each value of a column.", self._pick_group)
        self._group = labelled("Group", self.group)
        tip = "A column of error bars, which weight the fit."
        self.sigma = picker("σ", tip, self._pick_sigma, self.absolute)
        self.sigma_x = picker("σx", "A column of error bars in x.", self._pick_sigma_x)
        self.limits = [
            LineEdit(f"Fit {end}", "Only points in this range of x are fitted.")
            for end in ("from", "to")
        ]
        for entry in self.limits:
            entry.editingFinished.connect(self._type_range)
        whole = link("All", "Fit the whole range again.", lambda: self.limit(None))
        self._columns = boxed(column(self.x_picker, self.y_picker))
        self._range = boxed(
            column(labelled("From", self.limits[0], whole), labelled("To", self.limits[1]))
        )
        self.sample = SamplePanel(store)
        heading = row(Label("DATA", "heading"), self.title, spacing=8)
        notes = column(heading, self._read, self._edited, spacing=0)
        self.setLayout(
            column(
                notes,
                self.sample,
                self._columns,
                self._group,
                self._positive,
                self.sigma,
                self.sigma_x,
                self._range,
                self._kind,
            )
        )
        self._redraw = Redraw(self, self._draw, throttled=True)

    def set_classes(self, classes: bool) -> None:
        project = self._store.project
        if not project.source.measured:
            self._store.open(blank(1 + classes, classes), "New canvas")
            if project.edits or project.pins:
                undo = self._store.undo_stack.undo
                self._store.post("This is a new, empty canvas.", "Back to my points", undo)
            return
        self._redraw.request()  # if the change is refused, the picker must go back
        try:
            table = project.source.table
            self._store.change_roles(class_roles(table) if classes else curve_roles(table))
        except BasisFitError as error:
            self._store.post(str(error))

    def limit(self, fit_range: tuple[float, float] | None) -> None:
        project = self._store.project
        self._store.edit(project.with_data(project.data.limited_to(fit_range)), "Change fit range")

    def _draw(self) -> None:
        project = self._store.project
        source, roles, data = project.source, project.roles, project.data
        self.title.setText(
            f"{source.table.name}, {data.count:,} point{'s' if data.count != 1 else ''}"
        )
        self.edits.setText(project.edits)
        self._edited.setVisible(bool(project.edits and len(data.base.points)))
        self.absolute.setChecked(project.options.absolute_sigma)
        columns = source.table.columns
        summary, metrics = summary_of(source.table), self.read.fontMetrics()
        self.read.setText(metrics.elidedText(summary, Qt.TextElideMode.ElideRight, 310))
        self.read.setToolTip(as_tip(summary))
        self._read.setVisible(source.measured)
        self._columns.setVisible(source.measured)
        numeric = [each for each in columns if each.has_numbers]
        if roles.x[1:]:
            self.x_picker.offer(roles.x, [(", ".join(project.names), roles.x)])
        else:
            self.x_picker.offer(roles.x[0])
        if roles.more_y:
            titles = ", ".join(column_of(source.table, key).name for key in roles.every_y)
            self.y_picker.offer(roles.every_y, [(titles, roles.every_y)])
        else:
            self.y_picker.offer(roles.y, text=roles.classes)
        self.outputs.setVisible(not roles.classes)
        self._offer_groups()
        labels = project.label_choices
        self.positive.offer([(label, label) for label in labels], roles.positive)
        self._positive.setVisible(bool(labels))
        self.sigma.offer(roles.sigma, [("None", None)])
        is_offered = source.measured and could_have_error_bars(source.table, roles)
        self.sigma.setVisible(roles.sigma is not None or self.sigma.is_typing or is_offered)
        self.sigma_x.offer(roles.sigma_x, [("None", None)])
        is_possible = roles.sigma is not None and len(roles.x) == 1 and len(numeric) > 3
        self.sigma_x.setVisible(is_possible or roles.sigma_x is not None)
        self.absolute.setVisible(roles.sigma is not None)
        self.inputs.setVisible(len(columns) > 2 and not roles.has_groups)
        is_plain = not (roles.has_groups or roles.more_y)
        is_open = could_be_classes(source.table) if source.measured else not source.population
        self._kind.setVisible(is_plain and is_open)
        self.kind.offer(
            [
                (_NUMERIC_FITS.get(1 if roles.classes else len(roles.x), "Regression"), False),
                ("Two classes", True),
            ],
            roles.classes,
        )
        for picker in (self.x_picker, self.y_picker):
            spare = source.measured and len(columns) > len(roles.keys) - len(roles.error_bars)
            set_flag(picker.picker, spare and self.confirmed is not source)
        self._range.setVisible(data.base_rows.fit_range is not None)
        for entry, end in zip(self.limits, data.base_rows.fit_range or (), strict=False):
            entry.display(with_minus(exact(end, project.x_columns[0])))

    def _offer_groups(self) -> None:
        project = self._store.project
        table, roles = project.source.table, project.roles
        is_curve = project.source.measured and len(roles.x) == 1 and not roles.classes
        free = (k for k in group_columns(table) if is_curve and k not in (*roles.x, *roles.every_y))
        choices = dict.fromkeys([(), roles.groups, *((key,) for key in free)])
        titles = (", ".join(column_of(table, key).name for key in keys) for keys in choices)
        self.group.offer(
            zip((title or "None" for title in titles), choices, strict=True), roles.groups
        )
        self._group.setVisible(len(choices) > 1)

    def _pick_group(self, keys: tuple[ColumnKey, ...]) -> None:
        self._redraw.request()  # if the change is refused, the picker must go back
        self._store.change_roles(replace(self._store.project.roles, groups=keys))

    def _list_outputs(self, menu: QMenu) -> None:
        table, roles = self._store.project.source.table, self._store.project.roles
        taken = (*roles.x, *roles.groups, *roles.error_bars)
        free = [i for i, c in enumerate(table.columns) if c.has_numbers and i not in taken]
        if len(roles.x) == 1 and set(free) - {roles.y}:
            for index in free[:_MOST_LISTED]:
                toggle = partial(self._toggle_output, index)
                add_choice(menu, table.columns[index].title, index in roles.every_y, toggle)
            menu.addSeparator()
            every = like_columns(table, roles)
            if len(every) > 2:
                menu.addAction(
                    f"All {len(every):,} measured columns", partial(self._set_outputs, every)
                )
            for text, pooled in (("As groups", False), ("As replicates", True)) * bool(
                roles.more_y
            ):
                change = partial(self._store.change_roles, replace(roles, replicates=pooled))
                add_choice(menu, text, roles.replicates == pooled, change)
            menu.addSeparator()
        menu.addAction("Error bars…", self._ask_for_error_bars)

    def _ask_for_error_bars(self) -> None:
        self.sigma.show()
        self.sigma.ask_for_formula()

    def _toggle_output(self, index: int) -> None:
        old = self._store.project.roles.every_y
        self._set_outputs(tuple(k for k in old if k != index) if index in old else (*old, index))

    def _set_outputs(self, keys: tuple[ColumnKey, ...]) -> None:
        """One column's error bars do not suit the others."""
        if len(keys) == 1:
            self._pick(y=keys[0])
        elif keys:
            roles = replace(self._store.project.roles, y=keys[0], more_y=keys[1:])
            self._store.change_roles(replace(roles, sigma=None, sigma_x=None))

    def _pick_y(self, picked: ColumnKey | tuple[ColumnKey, ...]) -> None:
        self._set_outputs(picked if isinstance(picked, tuple) else (picked,))

    def _list_inputs(self, menu: QMenu) -> None:
        project = self._store.project
        for index, each in enumerate(project.source.table.columns):
            if each.has_numbers and index != project.roles.y:
                add_choice(
                    menu, each.title, index in project.roles.x, partial(self._toggle_input, index)
                )

    def _toggle_input(self, index: int) -> None:
        x = self._store.project.roles.x
        self._pick(x=tuple(i for i in x if i != index) if index in x else (*x, index))

    def _pick_x(self, picked: ColumnKey | tuple[ColumnKey, ...]) -> None:
        self._pick(x=picked if isinstance(picked, tuple) else (picked,))

    def _pick(self, x: tuple[ColumnKey, ...] = (), y: ColumnKey | None = None) -> None:
        """Picking y's column as x, or x's as y, swaps the two. Another y has its own error bars."""
        project = self._store.project
        old = project.roles
        more_y = () if y is not None or len(x) > 1 else tuple(k for k in old.more_y if k not in x)
        if y is None:
            y = old.x[0] if old.y in x else old.y
        x = x or tuple(old.y if index == y else index for index in old.x)
        self.confirmed = project.source
        sigma_x = old.sigma_x if x == old.x else None  # it was of the old x
        groups = tuple(key for key in old.groups if key not in (*x, y))
        roles = replace(old, x=x, y=y, sigma_x=sigma_x, more_y=more_y, groups=groups)
        table = project.source.table
        if roles.every_y != old.every_y and not more_y:
            roles = with_error_bars(table, with_first_label(table, roles))
        self._store.change_roles(roles)

    def _pick_positive(self, label: str) -> None:
        self._store.change_roles(replace(self._store.project.roles, positive=label))

    def _pick_sigma(self, key: ColumnKey | None) -> None:
        old = self._store.project.roles
        sigma_x = None if key is None else old.sigma_x
        self._store.change_roles(replace(old, sigma=key, sigma_x=sigma_x))

    def _pick_sigma_x(self, key: ColumnKey | None) -> None:
        self._store.change_roles(replace(self._store.project.roles, sigma_x=key))

    def _revert(self) -> None:
        project = self._store.project
        self._store.edit(project.with_data(project.data.reverted()), "Revert")

    def _type_range(self) -> None:
        if any(entry.isModified() for entry in self.limits):
            x = self._store.project.x_columns[0]
            for entry in self.limits:
                entry.setModified(False)
            try:
                low, high = sorted(parse_value(entry.text(), x) for entry in self.limits)
                self.limit((low, high))
            except BasisFitError as error:
                self._redraw.request()
                self._store.post(str(error))

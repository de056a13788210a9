"""The winner of Find best fit and its rivals, one click each."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import ElidedLabel, Label, describe, link, row
from app.report.laws import candidate_name, chance, is_tied, shown_candidates, verdict
from app.report.typeset import readable
from core.models.candidate import Candidate

_MOST_SHOWN = 4
_SPACING = 5  # pixels
_MOST_TIP = 120  # characters of a formula


class RivalsBar(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._shown = store, list[Candidate]()
        self._title, self.verdict = Label("Best fit", "muted"), ElidedLabel(role="muted")
        self.verdict.setContentsMargins(6, 0, 0, 0)
        self.chips = [link("", "", partial(self._use, n), toggles=True) for n in range(_MOST_SHOWN)]
        for chip in self.chips:
            chip.setProperty("role", "chip")
        self.setLayout(row(self._title, *self.chips, self.verdict, spacing=_SPACING))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._redraw = Redraw(self, self._draw)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw.request()

    def _draw(self) -> None:
        project = self._store.project
        self._shown = shown_candidates(project.candidates)
        for chip, candidate in zip(self.chips, self._shown, strict=False):
            name, formula = candidate_name(candidate, project), candidate.function.describe()
            chip.setText(name)
            chip.setChecked(project.is_using(candidate))
            odds = f"Probability among the models listed: {chance(candidate)}."
            describe(chip, name, f"{readable(formula[:_MOST_TIP])}\n{odds}")
        self._show_what_fits()

    def _show_what_fits(self) -> None:
        """Short of room, the last laws go first: the winner, the best basis and the doubt stay."""
        kept = list(range(len(self._shown)))
        basis = next((n for n in kept if self._shown[n].function.is_linear), 0)
        spare = [n for n in kept[1:] if n != basis and not self.chips[n].isChecked()]
        room = self.width() - self._title.sizeHint().width() - self.verdict.contentsMargins().left()
        tied = [n for n in spare if is_tied(self._shown[n], self._shown[0])]

        def words() -> str:
            return verdict(tuple(self._shown[n] for n in kept)) if kept else ""

        def needed() -> int:
            chips = sum(self.chips[n].sizeHint().width() for n in kept) + _SPACING * (len(kept) + 1)
            return chips + self.fontMetrics().horizontalAdvance(words())

        while len(spare) > bool(tied) and needed() >= room:
            kept.remove(spare.pop())
        self.verdict.setText(words())
        for index, chip in enumerate(self.chips):
            chip.setVisible(index in kept)

    def _use(self, index: int, _: bool) -> None:
        project, candidate = self._store.project, self._shown[index]
        if not project.is_using(candidate):
            self._store.edit(project.with_candidate(candidate), "Try a rival")
        self._redraw.request()

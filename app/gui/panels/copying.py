"""Put a fit's table of results on the clipboard."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QGuiApplication

from app.gui.state.jobs import Worker
from app.gui.state.store import Store
from app.pipeline import Analysis
from app.report.typeset import shown_form
lazy from app.io.export.tables import write_sheet


class ResultsCopier:
    """An equation's intervals take many refits, so the table is made in the background."""

    def __init__(self, store: Store) -> None:
        self._store, self._worker = store, Worker(store.jobs)

    def copy(self, order: Sequence[int] = ()) -> None:
        """`order` is that of the groups' rows."""

        def start(analysis: Analysis) -> None:
            work = partial(_as_text, analysis, order)
            self._worker.run(work, partial(self._put, analysis), "Finding the intervals", 0.05)

        self._store.fitter.when_final(start)

    def _put(self, analysis: Analysis, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        what = "the weights" if analysis.model.function.is_linear else "the parameters"
        what += " of every group" if analysis.groups else ""
        what += "" if shown_form(analysis) == "plain" else " of the powers of x, not of z,"
        self._store.status_posted.emit(f"Copied {what} at full precision")


def _as_text(analysis: Analysis, order: Sequence[int]) -> str:
    if (groups := analysis.groups) and len(order) == len(groups.names):
        names, results = zip(*((groups.names[k], groups.results[k]) for k in order), strict=True)
        reordered = replace(groups, names=names, results=results)
        analysis = replace(analysis, groups=reordered, group=order.index(analysis.group))
    cells = io.BytesIO()
    write_sheet(analysis, "weights", cells, separator="\t")
    return cells.getvalue().decode()

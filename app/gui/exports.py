"""Figures, code, tables and the animation, out of the window. Each uses a final analysis."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from app.gui.dialogs.files import ask_to_save
from app.gui.documents import Documents
from app.gui.plots.canvas import Canvas
from app.gui.plots.scene_plot import DescentCurve
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.store import Store
from app.io.atomic import replacing
from app.io.export import LANGUAGES
from app.pipeline import Analysis, final_analyses
from core.descent.run import Run
from core.errors import BasisFitError

if TYPE_CHECKING:
    from app.gui.figure import Figure, FigureOptions

MakeFigure = Callable[["FigureOptions"], "Figure"]
_GIF_FRAMES, _GIF_DPI = 60, 120


class Exports(QObject):
    def __init__(
        self, window: QWidget, store: Store, player: Player, canvas: Canvas, documents: Documents
    ) -> None:
        super().__init__(window)
        self._window, self._store, self._player = window, store, player
        self._canvas, self._documents = canvas, documents
        self._previewing = Worker(store.jobs)
        self._drawing, self._writing = (
            Worker(store.jobs, queues=True),
            Worker(store.jobs, queues=True),
        )

    @property
    def busy(self) -> bool:
        return bool(self._store.fitter.finishing.jobs or self._drawing.jobs or self._writing.jobs)

    def copy_code(self, language: str) -> None:
        def copy(analysis: Analysis) -> None:
            from app.io.export.code import as_code

            QGuiApplication.clipboard().setText(as_code(analysis, language))
            self._store.status_posted.emit(f"Copied the equation as {LANGUAGES[language]}")

        self._with_final(copy)

    def save_sheet(self, kind: str) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            from app.io.export.tables import write_sheet

            with replacing(path, analysis.project.source.paths) as stream:
                write_sheet(analysis, kind, stream)

        beside = self._documents.suggested(".csv")
        if path := self._ask(beside.with_stem(f"{beside.stem} {kind}"), "CSV table"):
            self._with_final(lambda analysis: self._write(partial(write, analysis, path), path))

    def show_figure_dialog(self) -> None:
        from app.gui.dialogs.figure import FigureDialog

        def show(analysis: Analysis, make: MakeFigure) -> None:
            preview = partial(self._render, self._previewing, make, ".png")
            save, copy = (
                partial(self._save_figure, analysis, make),
                partial(self._copy_figure, make),
            )
            dialog = FigureDialog(self._window, preview, save, copy)
            dialog.finished.connect(self._previewing.drop)
            dialog.open()

        self._with_figure(show)

    def copy_figure(self) -> None:
        from app.gui.figure import FigureOptions

        self._with_figure(lambda _, make: self._copy_figure(make, FigureOptions(), 200))

    def save_animation(self) -> None:
        if path := self._ask(self._documents.suggested(".gif"), "GIF animation"):
            self._with_figure(partial(self._render_animation, path, self._run()))

    def _run(self) -> Run | None:
        run = self._player.run
        return run if run and run.steps[-1] else self._player.forecast

    def _render_animation(
        self, path: Path, run: Run | None, analysis: Analysis, make: MakeFigure
    ) -> None:
        """The run so far, or else the forecast; a frame at a time, so the window stays live."""
        from app.gui.figure import FigureOptions
        from app.io.export.animation import write_gif

        if self._store.project is analysis.project:  # the forecast may have followed the fit
            run = self._run() or run
        if run is None:
            raise BasisFitError("There is no descent to animate.")
        steps = np.geomspace(1, run.steps[-1] + 1, _GIF_FRAMES) - 0.5
        records = [run.records[index] for index in sorted(set(map(run.index_at, steps)))]
        figure, model = make(FigureOptions(7.5, 4.2)), run.problem.objective.fit.predictor
        frames: list[np.typing.NDArray[np.uint8]] = []

        def shoot(_: object) -> None:
            record = records[len(frames)]
            figure.show_descent(DescentCurve(model, record.coefficients, record.state.step))
            image = figure.image(_GIF_DPI).convertToFormat(QImage.Format.Format_RGBA8888)
            frames.append(np.array(image.constBits()).reshape(image.height(), image.width(), 4))
            if len(frames) < len(records):
                self._drawing.run(lambda: None, shoot)
                self._store.status_posted.emit(f"Drawing frame {len(frames)} of {len(records)}")
            else:
                figure.close()
                self._write(partial(write_gif, frames, path, analysis.project.source.paths), path)

        self._drawing.run(figure.precompute_layers(".png", _GIF_DPI), shoot, "Drawing the figure")

    def _with_figure(self, use: Callable[[Analysis, MakeFigure], None]) -> None:
        """The figure has the view, zoom and pins of this moment, however long its fits take."""
        from app.gui.figure import Figure

        view, known, canvas = self._store.view, self._store.fitter.pinned, self._canvas
        frame = None if canvas.follows_data else canvas.frame

        def fitted(analysis: Analysis, pins: list[Analysis]) -> None:
            make = partial(Figure, analysis, view=view, frame=frame, pins=pins)
            self._guarded(partial(use, analysis, make))

        def fit_pins(analysis: Analysis) -> None:
            pins = final_analyses(analysis.project.pins, known)
            self._drawing.run(lambda: list(pins), partial(fitted, analysis), "Finishing the fit")

        self._store.fitter.when_final(fit_pins)

    def _render(
        self,
        worker: Worker,
        make: MakeFigure,
        suffix: str,
        options: "FigureOptions",
        dpi: float,
        use: Callable[[Any], None],
    ) -> None:
        """`use` gets an image for a PNG, and otherwise the file's bytes."""
        from app.gui.figure import render

        def paint(_: object) -> None:
            self._guarded(lambda: use(render(figure, suffix, dpi)))

        figure = make(options)
        worker.run(figure.precompute_layers(suffix, dpi), paint, "Drawing the figure")

    def _save_figure(
        self,
        analysis: Analysis,
        make: MakeFigure,
        options: "FigureOptions",
        suffix: str,
        dpi: float,
    ) -> bool:
        from app.gui.figure import write_figure

        def save(path: Path, made: QImage | bytes) -> None:
            self._write(partial(write_figure, made, path, analysis.project.source.paths), path)

        path = self._ask(self._documents.suggested(suffix), f"{suffix[1:].upper()} figure")
        if path:
            self._render(self._drawing, make, suffix, options, dpi, partial(save, path))
        return path is not None

    def _copy_figure(self, make: MakeFigure, options: "FigureOptions", dpi: float) -> None:
        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._store.status_posted.emit("Copied the figure")

        self._render(self._drawing, make, ".png", options, dpi, copy)

    def _ask(self, suggested: Path, kind: str) -> Path | None:
        return ask_to_save(self._window, "Export", suggested, kind)

    def _write(self, work: Callable[[], None], path: Path) -> None:
        self._writing.run(
            work,
            lambda _: self._store.status_posted.emit(f"Saved {path.name}"),
            f"Writing {path.name}",
        )

    def _with_final(self, use: Callable[[Analysis], None]) -> None:
        self._store.fitter.when_final(lambda analysis: self._guarded(partial(use, analysis)))

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except BasisFitError as error:
            self._store.post(str(error))

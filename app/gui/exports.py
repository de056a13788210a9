"""Figures, reports, code, tables and the animation. Each uses a final analysis."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from app.document.figure_settings import FigureSettings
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
lazy from app.gui.dialogs.figure import FigureDialog
lazy from app.gui.dialogs.files import ask_to_save
lazy from app.gui.figure.content import Content
lazy from app.gui.figure.devices import as_image, render, resolution, write_figure
lazy from app.gui.figure.drawing import Figure
lazy from app.gui.figure.report_page import ReportPage
lazy from app.io.export.animation import write_gif
lazy from app.io.export.code import as_code
lazy from app.io.export.plain_formula import as_plain_formula
lazy from app.io.export.report import report_html, report_text
lazy from app.io.export.tables import write_sheet
lazy from app.report.summary import Report, report_of

_GIF_FRAMES = 60
_GIF = FigureSettings(legend="above", width=190.5, height=106.7, dpi=120, equation=False)
_DRAWING, _REPORTING = "Drawing the figure", "Writing the report"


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
        self._copy_formula(partial(as_code, language=language), f" as {LANGUAGES[language]}")

    def copy_equation(self) -> None:
        self._copy_formula(as_plain_formula, "")

    def copy_report(self) -> None:
        def write(analysis: Analysis) -> tuple[str, str]:
            report = report_of(analysis)
            return report_text(report), report_html(report)

        def copy(written: tuple[str, str]) -> None:
            both = QMimeData()
            both.setText(written[0])
            both.setHtml(written[1])
            QGuiApplication.clipboard().setMimeData(both)
            self._store.status_posted.emit("Copied the report")

        self._with_final(lambda final: self._drawing.run(partial(write, final), copy, _REPORTING))

    def save_report(self) -> None:
        def lay_out(path: Path, content: Content, report: Report) -> None:
            page = ReportPage(report, content)
            self._drawing.run(
                page.figure.prepare, lambda _: self._save(content, path, page.as_pdf()), _DRAWING
            )

        def gather(path: Path, content: Content) -> None:
            def gathered(report: Report) -> None:
                self._guarded(partial(lay_out, path, content, report))

            self._drawing.run(partial(report_of, content.analysis), gathered, _REPORTING)

        beside = self._documents.suggested(".pdf")
        if path := self._ask(beside.with_stem(f"{beside.stem} report"), "PDF report"):
            self._with_content(partial(gather, path), has_caption=False)

    def save_sheet(self, kind: str) -> None:
        def write(analysis: Analysis, path: Path) -> None:
            with replacing(path, analysis.project.source.paths) as stream:
                write_sheet(analysis, kind, stream)

        beside = self._documents.suggested(".csv")
        if path := self._ask(beside.with_stem(f"{beside.stem} {kind}"), "CSV table"):
            self._with_final(lambda analysis: self._write(partial(write, analysis, path), path))

    def show_figure_dialog(self) -> None:
        def show(content: Content) -> None:
            def remember() -> None:
                project, shown = self._store.project, content.analysis.project
                if dialog.settings != project.figure and project.has_same_axes_as(shown):
                    self._store.edit(replace(project, figure=dialog.settings), "Change the figure")

            save, copy = partial(self._save_figure, content), partial(self._copy_figure, content)
            dialog = FigureDialog(self._window, content, self._previewing, save, copy)
            dialog.finished.connect(remember)
            dialog.open()

        self._with_content(show)

    def copy_figure(self) -> None:
        settings = self._store.project.figure
        self._with_content(lambda content: self._copy_figure(content, settings), settings.equation)

    def save_animation(self) -> None:
        if path := self._ask(self._documents.suggested(".gif"), "GIF animation"):
            self._with_content(partial(self._render_animation, path, self._run()), False)

    def _copy_formula(self, write: Callable[[Analysis], str], form: str) -> None:
        def copy(analysis: Analysis) -> None:
            QGuiApplication.clipboard().setText(write(analysis))
            group = f" of “{analysis.group_name}”" if analysis.groups else ""
            self._store.status_posted.emit(f"Copied the equation{group}{form}")

        self._with_final(copy)

    def _run(self) -> Run | None:
        run = self._player.run
        return run if run and run.steps[-1] else self._player.forecast

    def _render_animation(self, path: Path, run: Run | None, content: Content) -> None:
        """The run so far, or else the forecast; a frame at a time, so the window stays live."""
        project = content.analysis.project
        if self._store.project is project:  # the forecast may have followed the fit
            run = self._run() or run
        if run is None:
            raise BasisFitError("There is no descent to animate.")
        steps = np.geomspace(1, run.steps[-1] + 1, _GIF_FRAMES) - 0.5
        records = [run.records[index] for index in sorted(set(map(run.index_at, steps)))]
        model = run.problem.objective.fit.predictor
        curves = [DescentCurve(model, each.coefficients, each.state.step) for each in records]
        figure = Figure(content, _GIF, curves[-1])  # the last has the longest legend
        frames: list[np.typing.NDArray[np.uint8]] = []

        def shoot(_: object) -> None:
            figure.plots.show_descent(curves[len(frames)])
            image = as_image(figure, _GIF.dpi).convertToFormat(QImage.Format.Format_RGBA8888)
            frames.append(np.array(image.constBits()).reshape(image.height(), image.width(), 4))
            if len(frames) < len(curves):
                self._drawing.run(lambda: None, shoot)
                self._store.status_posted.emit(f"Drawing frame {len(frames)} of {len(curves)}")
            else:
                figure.close()
                self._write(partial(write_gif, frames, path, project.source.paths), path)

        figure.set_resolution(_GIF.dpi)
        self._drawing.run(figure.prepare, shoot, _DRAWING)

    def _with_content(self, use: Callable[[Content], None], has_caption: bool = True) -> None:
        """The figure has the view, zoom and pins of this moment, however long its fits take."""
        view, known, canvas = self._store.view, self._store.fitter.pinned, self._canvas
        frame = None if canvas.follows_data else canvas.frame

        def gather(analysis: Analysis) -> Content:
            pins = list(final_analyses(analysis.project.pins, known))
            content = Content(analysis, view, frame, pins)
            if has_caption:
                content.caption  # noqa: B018  # it may be slow, and is then kept
            return content

        def finished(analysis: Analysis) -> None:
            self._drawing.run(
                partial(gather, analysis),
                lambda content: self._guarded(partial(use, content)),
                "Finishing the fit",
            )

        self._store.fitter.when_final(finished)

    def _render(
        self, content: Content, settings: FigureSettings, suffix: str, use: Callable[[Any], None]
    ) -> None:
        """`use` gets an image for a PNG, and otherwise the file's bytes."""

        def paint(_: object) -> None:
            self._guarded(lambda: use(render(figure, suffix, settings.dpi)))

        figure = Figure(content, settings)
        figure.set_resolution(resolution(suffix, settings.dpi))
        self._drawing.run(figure.prepare, paint, _DRAWING)

    def _save_figure(self, content: Content, settings: FigureSettings, suffix: str) -> bool:
        path = self._ask(self._documents.suggested(suffix), f"{suffix[1:].upper()} figure")
        if path:
            save = partial(self._save, content, path)
            self._guarded(partial(self._render, content, settings, suffix, save))
        return path is not None

    def _save(self, content: Content, path: Path, made: QImage | bytes) -> None:
        self._write(partial(write_figure, made, path, content.analysis.project.source.paths), path)

    def _copy_figure(self, content: Content, settings: FigureSettings) -> None:
        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._store.status_posted.emit("Copied the figure")

        self._guarded(partial(self._render, content, settings, ".png", copy))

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

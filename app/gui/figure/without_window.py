"""Figures and reports for the command line."""

from pathlib import Path

from app.gui.figure.content import Content
from app.gui.figure.devices import render, write_figure
from app.gui.figure.drawing import Figure
from app.gui.qt_setup import start_qt_without_display
from app.pipeline import Analysis
lazy from app.gui.figure.report_page import ReportPage
lazy from app.report.summary import report_of


def save_figure(analysis: Analysis, path: Path, dpi: float | None) -> list[str]:
    """Returns what could not be drawn as the project asks."""
    start_qt_without_display()
    project = analysis.project
    figure = Figure(Content.of(analysis), project.figure)
    made = render(figure, path.suffix.lower(), dpi or project.figure.dpi)
    write_figure(made, path, project.source.paths)
    return figure.notes


def save_report(analysis: Analysis, path: Path) -> None:
    start_qt_without_display()
    page = ReportPage(report_of(analysis), Content.of(analysis))
    write_figure(page.as_pdf(), path, analysis.project.source.paths)

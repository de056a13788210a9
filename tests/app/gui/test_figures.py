"""The figure dialog, and the files that it makes."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QWidget

from app.document.figure_settings import AxisSettings, FigureSettings
from app.gui.figure.components import component_values
from app.gui.figure.content import Content
from app.gui.figure.devices import render
from app.gui.figure.drawing import Figure
from app.io.project_file import load_project, save_project
from tests.app.gui.pdf import Pdf
from tests.app.gui.user import LEFT, Key, pixels_of, rgb
from tests.support import noisy_sine

X, Y = noisy_sine()
ONE_COLUMN = FigureSettings(width=85, height=70, font_size=8)


def opened(user):
    user.choose("Figure")
    return user.window.findChildren(QDialog)[-1]


def figure_of(user, settings):
    return Figure(Content(user.store.fitter.final, user.store.view), settings)


def texts(svg):
    return ["".join(each.itertext()) for each in ET.fromstring(svg).iterfind(".//{*}text")]


def grouped(user, table, count):
    x, names = np.tile(np.arange(1.0, 9), count), np.repeat(np.arange(count), 8)
    y = (names + 2) * x + 0.1 * np.cos(5 * x)
    user.drop(table(x=x, y=y, kind=[f"g{name}" for name in names]))
    user.pick("Group", "kind")
    user.pick("Basis", "Polynomial")
    user.type("Count value", "1")


@pytest.mark.parametrize(
    ("kind", "start"), [("PNG", b"\x89PNG"), ("PDF", b"%PDF"), ("SVG", b"<?xml")]
)
def test_figures_are_saved_on_white(user, save_as, kind, start):
    user.choose("Dark theme")
    dialog = opened(user)
    user.pick("Format", kind)
    user.press("Residuals", dialog)
    path = save_as(f"figure.{kind.lower()}")
    user.press("Save…")
    assert path.read_bytes().startswith(start)
    if kind == "PNG":
        image = Image.open(path)
        assert (image.size, image.getpixel((3, 3))[:3]) == ((2100, 1350), (255, 255, 255))


def test_the_dialog_fits_and_every_control_is_named_and_reached_by_tab(user):
    dialog = opened(user)
    assert dialog.width() <= 1280
    assert dialog.height() <= 660
    controls = [
        each
        for each in dialog.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and not each.focusProxy()
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert all(each.accessibleName() and each.toolTip() for each in controls)
    reached = []
    for _ in controls:
        reached.append(dialog.focusWidget())
        QTest.keyClick(dialog.focusWidget(), Key.Key_Tab)
    assert set(reached) == set(controls)
    places = [each.mapTo(dialog, each.rect().center()).y() for each in reached]
    assert np.diff(places).min() > -6  # in the order of reading


def test_the_settings_are_one_undo_step_and_reach_every_figure(user, table, tmp_path, command):
    user.drop(table(x=X, y=Y))
    before, analysis = user.store.project, user.store.analysis
    dialog = opened(user)
    first = pixels_of(user.find("Preview").grab())
    user.type("Title", "<i>A -> B</i>")
    user.type("y title", "Signal & noise")
    user.type("x to", "200")
    user.pick("Size", "One column")
    names = user.find("Legend names")
    names.setCurrentRow(0)
    user.key(Key.Key_F2, on=names)
    QTest.keyClicks(names.focusWidget(), "Mice")
    user.key(Key.Key_Return, on=names.focusWidget())
    QTest.mouseClick(
        names.viewport(), LEFT, pos=names.visualItemRect(names.item(1)).topLeft() + QPoint(9, 9)
    )
    user.settle()
    assert (pixels_of(user.find("Preview").grab()) != first).any()
    user.key(Key.Key_Escape, on=dialog)
    user.return_to_window()
    assert user.store.analysis is analysis
    user.choose("Copy figure")
    assert QGuiApplication.clipboard().image().width() == round(85 / 25.4 * 300)

    save_project(user.store.project, path := tmp_path / "a.basisfit")
    assert load_project(path).figure == user.store.project.figure
    assert command(path, "--plot", tmp_path / "a.svg").status == 0
    svg = (tmp_path / "a.svg").read_bytes()
    assert {"<i>A -> B</i>", "Signal & noise", "Mice", "200"} <= set(texts(svg))
    assert not any(text.startswith(("Fit", "Data")) for text in texts(svg))
    user.undo()
    assert user.store.project is before


def test_a_click_takes_the_number_that_is_being_typed(user):
    dialog = opened(user)
    user.pick("Unit", "inches")
    dialog.activateWindow()
    width = user.find("Width", dialog)
    width.setFocus()
    user.until(width.hasFocus)
    width.selectAll()
    QTest.keyClicks(width, "3")
    user.press("Copy", dialog)
    assert QGuiApplication.clipboard().image().width() == 900


def test_a_change_of_figure_leaves_a_search_running(user, table, hold):
    gate = hold("with_best")
    user.window.documents.open(table(x=X, y=np.exp(-X) + 0.01 * Y))
    user.until(lambda: user.store.searcher.pending_step and user.store.fitter.final)
    search = next(j for w in user.store.jobs.workers for j in w.jobs if "best" in j.title)
    user.window.commands.named["Figure"].trigger()
    user.until(lambda: user.find("Title"))
    QTest.keyClicks(user.find("Title"), "Kept")
    QTest.mouseClick(user.find("Close"), LEFT)
    assert not search.superseded.is_set()
    gate.set()
    user.settle()
    assert user.store.project.has_winner
    assert user.store.project.figure.title == "Kept"


def test_names_and_ranges_go_with_their_columns(user, table):
    user.drop(table(x=X, y=Y, z=X * Y))
    x_axis = AxisSettings("Time", 1.0)
    named = replace(ONE_COLUMN, title="T", x=x_axis, y=x_axis, legend_names=(("Data", "Y"),))
    user.store.edit(replace(user.store.project, figure=named), "Figure")
    user.pick("y", "z" if user.store.project.roles.y == 1 else "y")
    assert user.store.project.figure == replace(ONE_COLUMN, x=x_axis)


def test_what_cannot_be_drawn_is_said_beside_the_preview(user):
    dialog = opened(user)
    user.type("x from", "50")
    assert "must rise" in dialog.note.text()
    user.type("x from", "soon")
    assert "not a number" in dialog.note.text()
    user.pick("Size", "One column")
    user.type("Font size", "36")
    assert "no room" in dialog.note.text()
    assert not user.find("Save…").isEnabled()
    user.press("Reset", dialog)
    assert (dialog.note.text(), dialog.settings) == ("", FigureSettings())


@pytest.mark.parametrize("example", ["Sine", "Peaks", "Moons", "Pass or fail", "Overfitting"])
def test_by_default_the_legend_covers_nothing(user, example):
    user.example(example)
    for width, height in ((85, 70), (60, 55), (177.8, 114.3)):
        figure = figure_of(user, replace(ONE_COLUMN, width=width, height=height, grid=False))
        image = QImage((2 * figure.size).toSize(), QImage.Format.Format_RGB32)
        image.fill("white")
        with QPainter(image) as painter:
            painter.scale(2, 2)
            figure.plots.paint(painter)
            figure.plots.paint_axes(painter)
        box = figure.legend_box
        rows, columns = (
            slice(round(2 * start), round(2 * end))
            for start, end in ((box.top(), box.bottom()), (box.left(), box.right()))
        )
        assert pixels_of(QPixmap(image))[rows, columns].min() == 255
        assert 0 <= box.left() < box.right() <= figure.size.width()
        figure.close()


def test_vectors_have_their_size_their_font_and_their_points(user, tmp_path):
    user.example("A decay, by its equation")
    svg = render(figure_of(user, ONE_COLUMN), ".svg", 0)
    root = ET.fromstring(svg)
    assert (root.get("width"), root.get("height")) == ("85mm", "70mm")
    points_a_unit = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2])
    sizes = {float(each.get("font-size")) for each in root.iterfind(".//{*}text")}
    assert [size * points_a_unit for size in sizes] == pytest.approx([8], rel=1e-4)

    (tmp_path / "a.pdf").write_bytes(render(figure_of(user, ONE_COLUMN), ".pdf", 0))
    pdf, png = Pdf(tmp_path / "a.pdf"), render(figure_of(user, ONE_COLUMN), ".png", 300)
    assert pdf.pages.tolist() == [[241, 198]]
    assert re.search(r"τ = 2\.\d+ ± 0\.\d+", pdf.text)
    dots = [
        np.abs(pixels[:800, :1000] - rgb("#343c4f")).sum(axis=2) < 9
        for pixels in (pixels_of(QPixmap(png)), pdf.pixels(300))
    ]
    assert (dots[0] & dots[1]).sum() > 0.6 * dots[0].sum() > 1000


def test_the_svg_matches_the_image_far_from_zero_whatever_the_names(user, table):
    x = 2e7 + np.arange(21)
    user.drop(table(**{"<b>x": x, "a&\x01b": np.sin(x)}))
    user.press("Points")
    user.click(2e7 + 3.5, 0)
    settings = FigureSettings(equation=False, residuals=True)
    svg, drawn = (render(figure_of(user, settings), suffix, 96) for suffix in (".svg", ".png"))
    assert {"<b>x", "a& b", "Data edited: 1 added", "20000010"} <= set(texts(svg))
    viewed = QImage(drawn)
    viewed.fill(0)
    with QPainter(viewed) as painter:
        QSvgRenderer(svg).render(painter)
    # At half size, since the two renderers smooth edges and letters differently.
    halves = [
        image.scaledToWidth(336, Qt.TransformationMode.SmoothTransformation)
        for image in (drawn, viewed)
    ]
    one, other = (np.array(image.constBits(), dtype=int) for image in halves)
    assert (np.abs(one - other) > 100).mean() < 0.005


def test_components_stand_on_the_baseline(user, table):
    peaks = [height * np.exp(-((X - at) ** 2)) for height, at in ((3, 3), (5, 5))]
    user.drop(table(x=X, y=100 + sum(peaks) + 0.001 * np.cos(40 * X**2)))
    assert component_values(user.store.fitter.final, X) == pytest.approx(
        100 + np.array(peaks), abs=0.01
    )
    dialog = opened(user)
    user.press("Components", dialog)
    assert user.find("Legend names").item(2).text() == "Components"


def test_each_groups_values_follow_its_name(user, table):
    grouped(user, table, 2)
    settings = FigureSettings(legend_names=(("g1", "Treated"),), residuals=True)
    stated = [text for text in texts(render(figure_of(user, settings), ".svg", 0)) if "y =" in text]
    assert [text.partition(":")[0] for text in stated] == ["g0", "Treated"]
    user.choose("Copy as Python")
    assert 'Group: "g0" only' in QGuiApplication.clipboard().text()


def test_small_panels_state_no_groups_values(user, table):
    grouped(user, table, 12)
    settings = FigureSettings(x=AxisSettings(low=50.0, high=60.0), residuals=True)
    stated = texts(render(figure_of(user, settings), ".svg", 0))
    assert {"g0", "g11", "residual"} <= set(stated)
    assert not any("=" in text for text in stated)

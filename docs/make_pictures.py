"""Take the manual's pictures from the real window: `python -m docs.make_pictures`."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from app.gui.qt_setup import start_qt
from app.gui.state.reactive import Redraw
from app.io.export.animation import write_gif
from tests.app.gui.user import User

FOLDER = Path(__file__).with_name("pictures")


def pixels(user: User) -> np.ndarray:
    user.settle()
    image = user.window.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


def save(user: User, name: str) -> None:
    Image.fromarray(pixels(user)[..., :3]).save(FOLDER / f"{name}.png", optimize=True)


def film(user: User) -> None:
    user.drop(dose_response())
    save(user, "law")
    frames = [pixels(user)] * 22
    user.example("Sine")
    frames += [pixels(user)] * 4

    def descend(last: int) -> None:
        for step in np.unique(np.geomspace(1, last, 26).astype(int)) - 1:
            user.player.seek(step)
            frames.append(pixels(user))
        user.player.reset()
        user.player.forget_earlier_runs()

    x, y = user.point(62)
    heights = np.concatenate([np.linspace(y, -1.4, 8), np.linspace(-1.4, y, 8)])
    user.drag(*((x, height) for height in heights), meanwhile=lambda: frames.append(pixels(user)))
    user.undo()
    for count in (8, 7, 6, 5, 4, 5, 6, 7, 8, 9):
        user.find("Count").setValue(count)
        frames.extend([pixels(user)] * 2)
    descend(600)
    user.example("Moons")
    descend(400)
    write_gif(frames, FOLDER / "tour.gif", milliseconds=110)


def dose_response() -> Path:
    """A made-up dilution series, in triplicate."""
    dose = np.repeat([0, *(0.1 * 3.0 ** np.arange(7))], 3)
    viability = 12 + 88 / (1 + (dose / 2.4) ** 1.4) + np.random.default_rng(1).normal(0, 4, 24)
    path = Path(os.environ["XDG_DATA_HOME"], "viability.csv")
    rows = (f"{x:.3g},{y:.1f}" for x, y in zip(dose, viability, strict=True))
    path.write_text("\n".join(["dose (µM),viability (%)", *rows]), encoding="utf-8")
    return path


def two_enzymes() -> Path:
    """Made-up rates, in duplicate, with one Km and two values of Vmax."""
    random, rows = np.random.default_rng(2), ["substrate (mM),rate (µM/s),enzyme"]
    for name, fastest in (("wild type", 210), ("mutant", 150)):
        for x in np.repeat([0.02, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0], 2):
            rows.append(f"{x},{fastest * x / (0.08 + x) + random.normal(0, 6):.0f},{name}")
    path = Path(os.environ["XDG_DATA_HOME"], "kinetics.csv")
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def main() -> None:
    start_qt()
    Redraw.interval = 0  # so that the numbers belong to each picture
    user = User()
    user.player.seek(22)
    user.type("Read at x", "5")
    user.canvas.setFocus()
    save(user, "window")
    user.find("Read at x").clear()
    user.player.reset()
    user.player.forget_earlier_runs()
    film(user)

    user.example("Overfitting")
    user.press("Pin")
    user.type("Penalty λ value", "0.001")
    user.tab("Validation")
    user.choose_from("Vary", "penalty")
    save(user, "overfitting")
    user.example("The ravine")
    user.player.seek(60)
    save(user, "ravine")
    user.tab("Residuals")
    user.drop(two_enzymes())
    user.press("Fit each group")
    user.click_cell(user.find("Parameters"), 1, 3)
    save(user, "groups")
    user.choose("Dark theme")
    user.example("Moons")
    user.player.seek(25)
    QTest.qWait(50)
    save(user, "classes")
    user.leave()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"] = home  # keeps the real settings out of it, on Linux
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        main()

"""Starting where a system library is missing."""

import sys

import pytest

from app import system_libraries
from app.main import main
from resources import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the packages are Debian's")


@pytest.mark.parametrize(
    ("arguments", "module"),
    [
        ([], "app.gui.application"),
        (
            ["fit", "decay.csv", "--count", "2", "--plot", "{}/a.png"],
            "app.gui.figure.without_window",
        ),
    ],
)
def test_a_missing_library_is_named_by_its_package(
    arguments, module, monkeypatch, capsys, tmp_path
):
    monkeypatch.chdir(FOLDER / "examples")
    monkeypatch.setitem(sys.modules, module, None)
    for libraries in (system_libraries.FOR_QT, system_libraries.FOR_WINDOW):
        monkeypatch.setitem(libraries, "libabsent.so.1", "libabsent1")
    assert main([each.format(tmp_path) for each in arguments]) == 1
    error = capsys.readouterr().err
    assert "apt-get install" in error and "libabsent1" in error and error.count("\n") == 1

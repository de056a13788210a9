"""Starting where a system library is missing."""

import subprocess
import sys

import pytest

from tests.conftest import ROOT

WITHOUT_QT = """
import sys
from app import system_libraries
from app.main import main
sys.modules["PySide6"] = None
system_libraries.FOR_QT["libabsent.so"] = system_libraries.FOR_WINDOW["libabsent.so"] = "libabsent1"
sys.exit(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the packages are Debian's")
@pytest.mark.parametrize("has_window", [True, False])
def test_a_missing_library_is_named_by_its_package(has_window, tmp_path):
    fit = ["fit", "resources/examples/decay.csv", "--count=2", "--plot", tmp_path / "a.png"]
    call = [sys.executable, "-c", WITHOUT_QT, *([] if has_window else fit)]
    done = subprocess.run(call, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "apt-get install" in done.stderr and "libabsent1" in done.stderr

"""A PDF as Poppler reads it. Tests that use it skip without Poppler's tools."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image


class Pdf:
    def __init__(self, path):
        if not (shutil.which("pdftotext") and shutil.which("pdftoppm")):
            pytest.skip("Poppler is not installed")
        self._path = path
        boxes = self._run("pdftotext", "-bbox", path, "-")
        self.text = " ".join(self._run("pdftotext", "-raw", path, "-").split())
        self.pages = np.array(re.findall(r'<page width="(.*?)" height="(.*?)"', boxes), float)
        self.reach = np.array(re.findall(r'xMax="(.*?)" yMax="(.*?)"', boxes), float).max(axis=0)

    def pixels(self, dpi):
        self._run("pdftoppm", "-png", "-singlefile", "-r", str(dpi), self._path, self._path)
        return np.array(Image.open(f"{self._path}.png"), dtype=int)

    def _run(self, *command):
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

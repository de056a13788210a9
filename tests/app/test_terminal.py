"""What `basisfit fit` shows while it works, and how it takes file patterns."""

import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from app.cli import patterns, progress

ROOT = Path(__file__).parents[2]
X = np.linspace(0, 10, 4000)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.3, len(X))
ENDLESS = ["--count=9", "--solver=stochastic", "--steps=1000000000"]
PATIENCE = 120  # seconds; only a hung process takes so long

needs_terminal = pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminals")


@pytest.fixture
def terminal():
    """Its two ends, 60 columns wide: one to read the screen from, and one to print to."""
    import termios

    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 60))
    yield screen, device
    os.close(screen)
    os.close(device)


def read(screen, until=None):
    """What has been printed; with `until`, it waits for that pattern."""
    data = b""
    while select.select([screen], [], [], PATIENCE if until else 0.2)[0]:
        data += os.read(screen, 4096)
        if until and re.search(until, data):
            break
    return data


def visible(data):
    """The lines that are left on the screen, after each return has been printed over."""
    lines = []
    for line in data.decode().split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return lines


@needs_terminal
def test_long_work_shows_progress_and_ends_cleanly_on_ctrl_c(table, terminal):
    screen, device = terminal
    path = table("a name that is far too long to fit on one line.csv", x=X, y=Y)
    with subprocess.Popen(
        [sys.executable, "-m", "app.main", "fit", path, *ENDLESS],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=device,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = read(screen, rb"line\.csv: \d+ s, \d+% of this stage")
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE)[0] == b""
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"% of this stage" in shown
    assert max(map(len, shown.split(b"\r"))) < 60
    assert visible(shown + read(screen)) == [""]


@needs_terminal
def test_progress_leaves_only_the_output_on_the_screen(table, terminal, command, monkeypatch):
    screen, device = terminal
    files = table("a.csv", x=X, y=Y), "absent.csv", table("b.csv", x=X, y=-Y)
    monkeypatch.setattr(progress, "_DELAY", 0.0)
    plain = command(*files, "--count=1", "--basis=polynomial")
    assert "\r" not in plain.err
    with open(device, "w", buffering=1, closefd=False) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "stderr", stream)
        assert command(*files, "--count=1", "--basis=polynomial").status == 1
    shown = read(screen)
    assert re.search(rb"a\.csv: \d+ s", shown)
    lines = visible(shown)
    lines.remove(plain.err.strip())
    assert lines == [line.rstrip() for line in plain.out.split("\n")]


@needs_terminal
def test_short_work_shows_nothing(table, terminal, command, monkeypatch):
    screen, device = terminal
    monkeypatch.setattr(progress, "_DELAY", PATIENCE)
    with open(device, "w", closefd=False) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        assert command(table(x=X, y=Y), "--count=3").status == 0
    assert read(screen) == b""


@pytest.mark.parametrize("is_windows", [True, False])
def test_patterns_are_expanded_only_on_windows(table, tmp_path, command, monkeypatch, is_windows):
    monkeypatch.setattr(patterns, "_IS_WINDOWS", is_windows)
    for name in ("run [2].csv", "run [1].csv", "run 1.csv"):
        table(name, x=X[:20], y=Y[:20])
    outcome = command(tmp_path / "run [?].csv", "--count=3", "--json")
    assert outcome.status == (0 if is_windows else 1)
    assert re.findall(r"run (.{1,3})\.csv", outcome.out) == (["[1]", "[2]"] if is_windows else [])


def test_a_pattern_with_no_match_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(patterns, "_IS_WINDOWS", True)
    names = ["-", str(tmp_path / "*.txt"), "absent.csv"]
    assert patterns.expand_patterns(names) == names

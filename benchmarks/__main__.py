"""Run each benchmark in a process of its own, under Xvfb where there is one, and print Markdown."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

NAMES = [
    "gestures",
    "items",
    "features",
    "solvers",
    "processes",
    "scale",
    "loading",
    "best_fit",
    "default_columns",
    "equations",
    "groups",
    "coverage",
]


@contextmanager
def display() -> Iterator[dict[str, str]]:
    if not shutil.which("Xvfb"):
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
    for package in ("app", "core"):  # as an installed copy is, and as the peers are
        compileall.compile_dir(package, quiet=1)
    status = 0
    with display() as screen:
        for name in names or NAMES:
            with tempfile.TemporaryDirectory() as home:
                environment = os.environ | screen | {"XDG_DATA_HOME": home}
                print(f"\n## {name}\n", flush=True)
                status |= subprocess.call(
                    [sys.executable, "-m", f"benchmarks.{name}"], env=environment
                )
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""The system libraries that Qt loads on Linux, and the Debian package of each.

run.py imports this before anything is installed, so it needs only the standard library.
"""

import ctypes
import sys

FOR_QT = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FOR_WINDOW = FOR_QT | {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(libraries: dict[str, str]) -> list[str]:
    if sys.platform != "linux":
        return []
    return [package for name, package in libraries.items() if not _is_loadable(name)]


def with_advice(fault: str, libraries: dict[str, str]) -> str:
    """The fault, followed by the packages to install if any are missing."""
    names = " ".join(missing_packages(libraries))
    advice = f"Qt lacks system libraries. On Debian or Ubuntu: sudo apt-get install {names}"
    return f"{fault} {advice}" if names else fault


def _is_loadable(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True

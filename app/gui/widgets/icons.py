"""Line icons on a 16-unit grid, drawn in the theme's colour."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_PATHS = {
    "open": "M2 12.5v-9h4l1.5 1.5h5v2M2 12.5l2-5.5h10.5l-2 5.5z",
    "save": "M2.5 2.5h9l2 2v9h-11zM5 2.5v3h5v-3M5 13.5V9h6v4.5",
    "export": "M8 10V2M5 4.8 8 2l3 2.8M3 8.5v5h10v-5",
    "undo": "M5.5 3 2.5 6l3 3M2.5 6h7.5a3.5 3.5 0 0 1 0 7H7",
    "redo": "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
    "pan": "M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2",
    "points": "M8 2a6 6 0 0 0 0 12 6 6 0 0 0 0-12M8 5.5v5M5.5 8h5",
    "spray": (
        "M2.5 14V7.5l1.5-2h2.5l1.5 2V14zM4.2 5.5V3h2.1v2.5M9.5 3.5h.1M12 2h.1M12 5h.1"
        "M14.3 3.5h.1M14.3 6.8h.1"
    ),
    "select": "M2.5 5V2.5H5M7 2.5h2M11 2.5h2.5V5M2.5 7v2M2.5 11v2.5H5M8 8l6 2.3-2.7 1-1 2.7z",
    "clear": "M2.5 4.2h11M6 4.2V2.3h4v1.9M4 4.2l.6 9.5h6.8l.6-9.5M6.7 7v4M9.3 7v4",
    "fit view": "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
    "best": (
        "M2.5 13.5l7-7M11.5 1.5v1.7M11.5 6v1.5M14.5 4.5H13M10 4.5H8.5M5 2v3M3.5 3.5h3"
        "M12.5 10.5v3M11 12h3"
    ),
    "run": "M5 3v10l8-5zM6.5 5.5v5L10.5 8zM8 7v2",
    "pause": "M4.5 3v10h1.3V3zM10.2 3v10h1.3V3z",
    "close": "M4 4l8 8M12 4l-8 8",
}


@cache
def icon(name: str, colour: str) -> QIcon:
    source = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 16">'
        f'<path d="{_PATHS[name]}" fill="none" stroke="{colour}" stroke-width="1.3" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    renderer, made = QSvgRenderer(QByteArray(source.encode())), QIcon()
    for size in (16, 32):
        pixmap = QPixmap(size * 18 // 16, size)  # the extra width parts it from its label
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        made.addPixmap(pixmap)
    return made

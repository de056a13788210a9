"""What is remembered between starts: recent files and formulas, the theme and the layout."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 8


def home() -> Path:
    """The folder for settings, the log and unsaved work."""
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )


def settings() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)


def recent(kind: str) -> list[str]:
    kept = settings().value(f"recent/{kind}", [], type=list)
    return [str(item) for item in kept] if isinstance(kept, list) else []


def remember(kind: str, item: str) -> None:
    others = [kept for kept in recent(kind) if kept != item]
    settings().setValue(f"recent/{kind}", [item, *others][:_MOST_RECENT])

"""Ask for a file."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from app.gui.state.preferences import recent

_READABLE = "Tables and projects (*.csv *.tsv *.txt *.dat *.xlsx *.ods *.parquet *.basisfit)"


def ask_to_open(parent: QWidget) -> list[Path]:
    folder = next((str(Path(path).parent) for path in recent("files")), "")
    names, _ = QFileDialog.getOpenFileNames(parent, "Open", folder, f"{_READABLE};;All files (*)")
    return list(map(Path, names))


def ask_to_save(parent: QWidget, title: str, suggested: Path, kind: str) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(
        parent, title, str(suggested), f"{kind} (*{suggested.suffix})"
    )
    if not name or name.lower().endswith(suggested.suffix):
        return Path(name) if name else None
    # The dialog has not asked about replacing the file with the suffix added.
    completed = Path(name + suggested.suffix)
    return ask_to_save(parent, title, completed, kind) if completed.exists() else completed

"""Which keys a text box keeps, and which it leaves to the window's shortcuts."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

_Key = QKeySequence.StandardKey
_EDITING = (
    *(_Key.Copy, _Key.Cut, _Key.Paste, _Key.SelectAll),
    *(_Key.MoveToNextWord, _Key.MoveToPreviousWord, _Key.SelectNextWord, _Key.SelectPreviousWord),
    *(_Key.DeleteStartOfWord, _Key.DeleteEndOfWord),
)
_IN_A_NUMBER = "0123456789.,+-−eE"


def is_for_window(event: QKeyEvent, is_typing: bool, holds_number: bool = False) -> bool:
    """Undo and Redo are the box's only while it has typing to take back."""
    if any(map(event.matches, _EDITING)):
        return False
    if event.matches(_Key.Undo) or event.matches(_Key.Redo):
        return not is_typing
    # Windows reports AltGr, which types characters, as Ctrl and Alt.
    held = event.modifiers() & (
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    )
    if held == Qt.KeyboardModifier.ControlModifier:
        return Qt.Key.Key_Space <= event.key() <= Qt.Key.Key_AsciiTilde
    text = event.text()
    return holds_number and text.isprintable() and text not in _IN_A_NUMBER

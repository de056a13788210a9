"""Write a file so that it is either the old one or the whole new one, whatever happens."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import BasisFitError

Stamp = tuple[int, int, int]  # inode, size and modification time


class WriteError(BasisFitError):
    """A file cannot be written."""


class ConflictError(WriteError):
    """A file has changed since it was read."""


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def replacing(
    path: Path, protected: Sequence[Path] = (), expected: Stamp | None = None
) -> Iterator[BinaryIO]:
    """Never replaces a `protected` file of measurements, or one whose stamp is not `expected`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".basisfit-{os.urandom(6).hex()}.part")
    try:
        if target.exists():
            if any(each.exists() and target.samefile(each) for each in protected):
                raise WriteError(f"{path.name} holds the data themselves. Choose another name.")
            if not os.access(target, os.W_OK):
                raise WriteError(f"{path.name} is read-only. Choose another name.")
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if expected and stamp_of(target) not in (expected, None):
            raise ConflictError(
                f"{path.name} has changed on disk since it was opened or saved here."
            )
        draft.replace(target)
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    with suppress(OSError):  # not every system can sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

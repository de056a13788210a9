"""Write a file so that it is either the old one or the whole new one, whatever happens."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import BasisFitError


class WriteError(BasisFitError):
    """A file cannot be written."""


@contextmanager
def replacing(path: Path, protected: Path | None = None) -> Iterator[BinaryIO]:
    """`protected` is a file of measurements, which must never be written."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".basisfit-{os.urandom(6).hex()}.part")
    try:
        if target.exists():
            if protected and protected.exists() and target.samefile(protected):
                raise WriteError(f"{path.name} holds the data themselves. Choose another name.")
            if not os.access(target, os.W_OK):
                raise WriteError(f"{path.name} is read-only. Choose another name.")
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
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

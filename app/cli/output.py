"""Standard output and standard error, either of which may fail."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def tell(subject: str, sentence: str) -> None:
    with suppress(OSError):  # there is nowhere left to say so
        print(f"basisfit: {subject}: {' '.join(sentence.split())}", file=sys.stderr)


@contextmanager
def printing() -> Iterator[None]:
    """Flush what the block prints. If it cannot be written, say why and exit with status 1."""
    try:
        try:
            yield
        finally:
            print(end="", flush=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # a reader such as head has seen enough
            tell("standard output", f"Cannot write: {error.strerror or error}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting fails too
        sys.exit(1)

"""The `basisfit` command."""

import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    # The matrices are small: threads in BLAS only slow them, most of all beside a busy window.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["fit"]:
        from app.cli.fit import run

        return run(arguments[1:])

    from app.cli.window import open_window

    return open_window(arguments)


if __name__ == "__main__":
    sys.exit(main())

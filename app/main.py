"""The `basisfit` command."""

import sys
from collections.abc import Sequence

from app.process_setup import set_up_process


def main(arguments: Sequence[str] | None = None) -> int:
    set_up_process()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["fit"]:
        from app.cli.fit import run

        return run(arguments[1:])

    from app.cli.window import open_window

    return open_window(arguments)


if __name__ == "__main__":
    sys.exit(main())

"""The `basisfit` command."""

import sys
from collections.abc import Sequence

from app.process_setup import set_up_process
lazy from app.cli.fit import run
lazy from app.cli.window import open_window
lazy from app.system_libraries import FOR_QT, FOR_WINDOW, with_advice


def main(arguments: Sequence[str] | None = None) -> int:
    set_up_process()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    has_window = arguments[:1] != ["fit"]
    try:
        if has_window:
            return open_window(arguments)
        return run(arguments[1:])
    except ImportError as error:  # Qt is imported only once it is needed
        cause = with_advice(f"Cannot start: {error}.", FOR_WINDOW if has_window else FOR_QT)
        print("basisfit:", cause, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())

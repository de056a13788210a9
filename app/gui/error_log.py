"""An unexpected error is logged and shown, and the work stays as it is."""

import sys
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from app import VERSION
from app.gui.state.preferences import home
from app.gui.state.store import Store

_LONGEST_LOG = 1_000_000


def report_faults_to(store: Store) -> None:
    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        log = home() / "errors.log"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            full = log.exists() and log.stat().st_size > _LONGEST_LOG
            with log.open("w" if full else "a", encoding="utf-8") as stream:
                stream.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} BasisFit {VERSION}\n")
                traceback.print_exception(kind, error, trace, file=stream)
        store.post(
            f"Something went wrong ({kind.__name__}: {str(error)[:200]}). Your work is safe. "
            f"The details are in {log}."
        )

    sys.excepthook = report

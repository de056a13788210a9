"""python -m benchmarks.best_fit [laws|shapes|real|time]…, or: sheet FOLDER [tuning|held-out]."""

import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.best_fit import laws, lines, real, shapes, timing
from benchmarks.best_fit.halves import HALVES

PARTS = {
    "laws": [laws.report, lines.report],
    "shapes": [shapes.report],
    "real": [real.report],
    "time": [timing.report],
}


def main(arguments: list[str]) -> None:
    match arguments:
        case ["sheet", folder, *halves] if set(halves) <= set(HALVES):
            from benchmarks.best_fit.sheets import draw_sheets  # the only part that needs Qt

            for half in halves or HALVES:
                print(*draw_sheets(Path(folder), half), sep="\n")
        case names if set(names) <= set(PARTS):
            for name in names or PARTS:
                for report in PARTS[name]:
                    print(report(), end="\n\n", flush=True)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])

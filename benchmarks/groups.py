"""Many curves at once: a plate of dose–response curves beside a loop over lmfit, and sharing."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import milliseconds, table
from benchmarks.processes import medians
from core import fit

EQUATION = "bottom + (top - bottom)/(1 + (x/EC50)^h)"
DOSES = np.repeat(np.geomspace(1e-3, 100, 8), 3)
WELLS = 384
PLATES = {"every well responds": (0.0, 0.0), "8% flat, 2% failed": (0.08, 0.02)}
# Its starts are read off each curve, as a careful script's would be.
LMFIT_LOOP = """
import lmfit, numpy as np

def curve(x, bottom, top, EC50, h):
    return bottom + (top - bottom) / (1 + (x / EC50) ** h)

def loop(x, y, well):
    model, results = lmfit.Model(curve), []
    for name in np.unique(well):
        own = (well == name) & np.isfinite(y)
        dose, response = x[own], y[own]
        if len(dose) > 4:
            top, bottom = response[:3].mean(), response[-3:].mean()
            middle = dose[np.abs(response - (top + bottom) / 2).argmin()]
            ec50 = {"value": middle, "min": 0}
            starts = model.make_params(bottom=bottom, top=top, EC50=ec50, h=1)
            with np.errstate(all="ignore"):
                results.append(model.fit(response, starts, x=dose))
    return results
"""
LMFIT_SCRIPT = f"""{LMFIT_LOOP}
import sys
well, x, y = np.genfromtxt(sys.argv[1], delimiter=",", skip_header=1, unpack=True)
for result in loop(x, y, well):
    print([(each.value, each.stderr) for each in result.params.values()])
"""


def plate(
    wells: int = WELLS, flat: float = 0.0, failed: float = 0.0, seed: int = 384
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """x, y and the well. A failed well has two readings left."""
    random = np.random.default_rng(seed)
    bottom, top = random.normal([[5], [100]], [[4], [8]], (2, wells))[:, :, None]
    ec50, h = 10 ** random.uniform(-2, 1, (wells, 1)), random.uniform(0.6, 2.0, (wells, 1))
    kind = random.random((wells, 1))
    y = np.where(kind < flat, top, bottom + (top - bottom) / (1 + (DOSES / ec50) ** h))
    y = y + random.normal(0, 4, y.shape)
    y[kind[:, 0] > 1 - failed, 2:] = np.nan
    return np.tile(DOSES, wells), y.ravel(), np.arange(wells).repeat(len(DOSES))


def in_process(repeats: int = 3):
    peer = {}
    exec(LMFIT_LOOP, peer)  # noqa: S102  # the same text is the script of a whole process
    for name, shares in PLATES.items():
        x, y, well = plate(WELLS, *shares)
        works = (
            lambda: fit(x, y, EQUATION, group=well).std_errors,  # noqa: B023
            lambda: peer["loop"](x, y, well),  # noqa: B023
        )
        ours, theirs = np.median([[milliseconds(w, 1) for w in works] for _ in range(repeats)], 0)
        result = fit(x, y, EQUATION, group=well)
        extras = (lambda: result.intervals, lambda: result.differences)  # noqa: B023
        yield [name, *_compared(ours, theirs), *(f"{milliseconds(w, 1):.0f}" for w in extras)]


def whole_processes(folder: Path):
    for name, shares in PLATES.items():
        x, y, well = plate(WELLS, *shares)
        path = folder / "plate.csv"
        np.savetxt(path, np.c_[well, x, y], "%.9g", ",", header="well,dose,y", comments="")
        command = ["-m", "app.main", "fit", path, "--x=dose", "--y=y", "--group=well"]
        outputs = {"text": [], "--json": ["--json"], "--export weights": ["--export=weights"]}
        *ours, theirs = medians(
            *([*command, f"--equation={EQUATION}", *each] for each in outputs.values()),
            ["-c", LMFIT_SCRIPT, path],
            repeats=3,
        )
        for output, time in zip(outputs, ours, strict=True):
            yield [name, output, *_compared(time, theirs)]


def sharing():
    for wells in (24, 96, 384):
        x, y, well = plate(wells)
        found = []
        works = (
            lambda: found.append(fit(x, y, EQUATION, group=well, share=["top", "bottom"])),  # noqa: B023
            lambda: found[0].intervals,  # noqa: B023
            lambda: fit(x, y, group=well),  # noqa: B023
        )
        yield [wells, *(f"{milliseconds(work, 1):.0f}" for work in works)]


def _compared(ours: float, theirs: float) -> list[str]:
    return [f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}×"]


def run() -> str:
    compared = ["BasisFit", "lmfit", "ratio"]
    with tempfile.TemporaryDirectory() as folder:
        return "\n\n".join(
            [
                f"{WELLS} curves to values and standard errors, through `core`, in ms.",
                table(["plate", *compared, "then intervals", "then differences"], in_process()),
                "Whole processes, in ms. lmfit's gives no profile intervals and no F tests.",
                table(["plate", "output", *compared], whole_processes(Path(folder))),
                "Top and bottom shared; and Find best fit with its fit; in ms.",
                table(["wells", "joint fit", "then intervals", "best fit"], sharing()),
            ]
        )


if __name__ == "__main__":
    print(run())

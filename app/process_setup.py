"""Settings for a quick start and many small matrices. They must come before numpy loads."""

import atexit
import gc
import os


def set_up_process() -> None:
    # Threads in BLAS only slow small solves, most of all beside a busy window.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Once glibc has freed a block this large, it reuses memory for every smaller array, where it
    # would have asked the system for fresh pages each time. The block is never touched.
    bytes(30 * 2**20)
    atexit.register(gc.freeze)  # or the exit would search every object for cycles

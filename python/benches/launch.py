"""Times a second launch of saxpy from Python, beside one `spirelet run` process on lavapipe.

usage: python launch.py PATH-TO-SPIRELET
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from spirelet import Buffer, Device, Kernel, Module

SAXPY = Path(__file__).resolve().parents[2] / "examples" / "saxpy.mlir"


def cpu_seconds() -> float:
    """Of all threads, and of the processes that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object], runs: int) -> tuple[float, float]:
    """The median time by the clock and the mean CPU time, after a first run."""
    work()
    start = cpu_seconds()
    times = timeit.repeat(work, number=1, repeat=runs)
    return statistics.median(times), (cpu_seconds() - start) / runs


def main() -> None:
    x, y = np.ones(1024, "f4"), np.ones(1024, "f4")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        flags = ["--grid=16", "--arg=2", "--arg=x.npy", "--arg=x.npy", "--save=2=y.npy", "--device=llvmpipe"]
        command = [Path(sys.argv[1]).resolve(), "run", SAXPY, *flags]
        process = seconds(partial(subprocess.run, command, cwd=folder, check=True), 11)
    print("| Launch | By the clock | CPU time |\n|---|---:|---:|")
    print("| `spirelet run` on lavapipe |", *(f"{it * 1e3:.1f} ms |" for it in process))
    kernel = Kernel(Module.from_text(SAXPY.read_text()))
    for name in ["cpu", "llvmpipe"]:
        device = Device(name)
        pairs: dict[str, Sequence[ArrayLike | Buffer]] = {
            "arrays": [x, y],
            "buffers": [device.buffer(x), device.buffer(y)],
        }
        for kind, pair in pairs.items():
            launch = seconds(partial(device.run, kernel, 16, [2.0, *pair]), 1001)
            cells = (
                f"{it * 1e6:.0f} µs (1/{whole / it:.0f}) |" for it, whole in zip(launch, process, strict=True)
            )
            print(f"| From Python on `{name}`, with {kind} |", *cells)


if __name__ == "__main__":
    main()

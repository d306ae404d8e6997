"""Time every feature through Python, the command and the page, and print the tables of benchmarks/README.md.

python -m benchmarks.run [WORD ...]

Words keep only the cases whose names hold one of them. It needs Linux, and R for the peers.
"""

import multiprocessing
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

_MODULES = ("classifying", "merging", "comparing", "discovering", "commands")
_R_START = """
for (file in list.files("peer")) {
  part <- strsplit(file, "-")[[1]]; path <- file.path("peer", file)
  assign(part[1], matrix(readBin(path, "double", file.size(path) / 8), nrow = as.integer(part[2])))
}
timed <- function(work) { seconds <- system.time(work)[["elapsed"]]; cat("\\n", seconds); invisible(seconds) }
"""


def _cases() -> list[Any]:
    return [case for name in _MODULES for case in import_module(f"benchmarks.cases.{name}").CASES]


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _measure(position: int, samples: int, folder: Path) -> tuple[float, float, str]:
    """Seconds, the peak memory added, and any remark. A small run first takes imports and compiling out of it."""
    case = _cases()[position]
    (folder / "small").mkdir()
    case.prepare(case.sizes[0], folder / "small")()
    work = case.prepare(samples, folder)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, started = _megabytes("VmRSS"), time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    memory = _megabytes("VmHWM") - before
    if isinstance(result, subprocess.CompletedProcess):
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return seconds, memory, result if isinstance(result, str) and len(result) < 30 else ""


def _in_new_process(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _unit() -> float:
    import numpy as np

    matrix, times = np.random.default_rng(0).random((2000, 2000)), []
    for _ in range(3):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    return min(times)


def _beside_peer(position: int, unit: float) -> str:
    case = _cases()[position]
    if not (case.peer_units or (case.peer_script and shutil.which("Rscript"))):
        return ""
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "peer").mkdir()
        ours, _, remark = _in_new_process(_measure, position, case.peer_size, Path(name))
        theirs, how = (case.peer_units or 0) * unit, "by units"
        if case.peer_script:
            (Path(name) / "peer.R").write_text(_R_START + case.peer_script)
            said = subprocess.run(["Rscript", "peer.R"], cwd=name, capture_output=True, text=True, check=True).stdout
            seconds, *rest = said.splitlines()[-1].split()
            theirs, how = float(seconds), "same run" + f"; {remark} against {' '.join(rest[1:])}" * bool(remark)
    goal = f", goal {case.target:g}x" + " MISSED" * (theirs / ours < case.target) if case.target else ""
    return f"{theirs / ours:.1f}x ({how}{goal})"


def main(words: list[str]) -> None:
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
    unit = _in_new_process(_unit)
    print(f"One unit, a 2000 x 2000 product on one thread, took {unit:.3f} s.\n")
    print("| Feature | Samples: seconds (MB added) | Against R at 1,000 samples |\n|---|---|---|")
    for position, case in enumerate(_cases()):
        if not words or any(word.lower() in case.name.lower() for word in words):
            cells = []
            for samples in case.sizes:
                with tempfile.TemporaryDirectory() as name:
                    seconds, memory, _ = _in_new_process(_measure, position, samples, Path(name))
                cells.append(f"{samples:,}: {seconds:.2f} ({memory:,.0f})")
            print(f"| {case.name} | {' · '.join(cells)} | {_beside_peer(position, unit)} |", flush=True)
    if not words or "page" in words:
        import_module("benchmarks.clicks").main()


if __name__ == "__main__":
    main(sys.argv[1:])

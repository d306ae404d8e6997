"""The commands, each from start to finish in a process of its own."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.case import Case, simulated_frames
from benchmarks.cases.classifying import write_matrix


def _command(*words: str) -> Callable[[int, Path], Callable[[], object]]:
    def prepare(samples: int, folder: Path) -> Callable[[], object]:
        counts, sheet = simulated_frames(samples)
        sheet.to_csv(folder / "sheet.csv")
        files = [write_matrix(counts.astype("int32"), folder / "counts.tsv"), "--clinical", folder / "sheet.csv"]
        command = [sys.executable, "-m", "engine", *words, *map(str, files), "--out", str(folder / "out")]
        return lambda: subprocess.run(command, check=True, capture_output=True)

    return prepare


CASES = [
    Case(name="Command: classify", prepare=_command("classify")),
    Case(name="Command: report", prepare=_command("report")),
    Case(name="Command: train", prepare=_command("train", "--by", "side", "--kind", "template"), sizes=(40, 500, 5000)),
]

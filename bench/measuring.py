"""Runs a command on a set count of cores, and lays out what was measured."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
PROGRAMS = {
    "qlearn": [str(ROOT / "build/release/bin/qlearn")],
    "qlearn_bench": [str(ROOT / "build/release/bin/qlearn_bench")],
    "python": [sys.executable],
}


class Done(NamedTuple):
    output: str
    seconds: float
    peak_megabytes: float

    def json(self) -> Any:
        return json.loads(self.output)


def run(command: str, folder: str | Path, cores: int = 1) -> Done:
    """The command starts with one of PROGRAMS, or with a peer's script."""
    first, *words = shlex.split(command)
    program = PROGRAMS.get(first, [sys.executable, str(ROOT / "bench/peers" / first)])
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))
    with tempfile.NamedTemporaryFile("r") as memory:
        start = time.perf_counter()
        done = subprocess.run(
            [
                "time",
                "--format=%M",
                "--output",
                memory.name,
                "taskset",
                "-c",
                chosen,
                *program,
                *words,
            ],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT / "build/release/python")},
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{command}\n{done.stderr}")
        return Done(done.stdout, seconds, int(memory.read()) / 1000)


def open_maze(rows: int, columns: int) -> str:
    return ("." * columns + "\n") * (rows - 1) + "." * (columns - 1) + "G\n"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def header(*names: str) -> Iterator[str]:
    yield row(*names)
    yield "|---" * len(names) + "|"


def spread(values: list[float], unit: str) -> str:
    """The median and the range."""
    size, prefix = next(
        pair
        for pair in ((1e6, " M"), (1e3, " k"), (1, ""))
        if min(values) >= pair[0] or not pair[1]
    )
    low, middle, high = (pick(values) / size for pick in (min, statistics.median, max))
    return f"{middle:.3g}{prefix}{unit} ({low:.3g} to {high:.3g})"

"""Times the qlearn program beside its peers, on one core, and prints a Markdown table.

Both sides do the same work, in turns. Compiling, start-up and evaluation are left out.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
TABLE = "--alpha 0.1 --epsilon 0.1 --steps 100000000"
DQN = "CartPole-v1 --envs 1 --train-every 1 --n-step 1 --no-normalize --no-dueling --eval-every 0"
PLAIN = "--no-double --no-layer-norm"


class Race(NamedTuple):
    work: str
    ours: str
    peer: str
    theirs: str


RACES = [
    Race("table, 8x8 lake", f"FrozenLake8x8-v1 {TABLE}", "Numba", "numba_tabular.py"),
    Race("table, Taxi", f"Taxi-v4 {TABLE}", "Numba", "numba_tabular.py --world taxi"),
    Race(
        "table, 1000x1000 grid",
        f"../open.txt --max-episode-steps 4000 {TABLE}",
        "Numba",
        "numba_tabular.py --world open1000",
    ),
    Race(
        "DQN 64x64, batch 32",
        f"{DQN} {PLAIN} --batch-size 32 --steps 100000",
        "JAX",
        "jax_dqn.py",
    ),
    Race(
        "DQN 64x64, batch 32, Double and LayerNorm",
        f"{DQN} --batch-size 32 --steps 100000",
        "JAX",
        "jax_dqn.py --double --layer-norm",
    ),
    Race(
        "DQN 256x256, batch 64",
        f"{DQN} {PLAIN} --hidden 256,256 --batch-size 64 --steps 10000 --warmup 64",
        "JAX",
        "jax_dqn.py --hidden 256,256 --batch 64 --steps 10000",
    ),
]


def speed(command: list[str | Path], scratch: str) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(json.loads(done.stdout.splitlines()[-1])["steps_per_second"])


def summary(speeds: list[float]) -> str:
    unit, name = (1e6, "M") if min(speeds) >= 1e6 else (1e3, "k")
    low, middle, high = (pick(speeds) / unit for pick in (min, statistics.median, max))
    return f"{middle:.3g} {name} ({low:.3g} to {high:.3g})"


def row(race: Race, repeats: int, scratch: str) -> str:
    script, *options = race.theirs.split()
    ours, theirs = [], []
    for _ in range(repeats):
        program = ROOT / "build/release/bin/qlearn"
        ours.append(speed([program, "train", *race.ours.split(), "--json"], scratch))
        theirs.append(speed([sys.executable, ROOT / "bench/peers" / script, *options], scratch))
    ratio = statistics.median(ours) / statistics.median(theirs)
    return f"| {race.work} | {summary(ours)} | {race.peer} | {summary(theirs)} | {ratio:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="?", default="", help="only the rows that hold this text")
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    print("| work | qlearn, steps/s | peer | its steps/s | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "open.txt").write_text(("." * 1000 + "\n") * 999 + "." * 999 + "G\n")
        for race in RACES:
            if given.work in race.work:
                print(row(race, given.repeats, scratch), flush=True)


if __name__ == "__main__":
    main()

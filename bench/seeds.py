"""Trains each world with no settings on many seeds, and prints a Markdown table.

    python bench/seeds.py FrozenLake-v1 CartPole-v1

The score is the policy's distance from the optimum where that is known, and else its mean return.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parents[1] / "build/release/bin/qlearn"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def train(world: str, seed: int) -> dict[str, Any]:
    start = children_seconds()
    with tempfile.TemporaryDirectory() as run:
        command = [str(PROGRAM), "train", world, "--seed", str(seed), "--out", run, "--json"]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {**result, "seconds": children_seconds() - start}


def scores(runs: list[dict[str, Any]]) -> str:
    if "optimal_value" not in runs[0]:
        return " ".join(f"{mean:.4g}" for mean in sorted(run["eval"]["mean"] for run in runs))
    gaps = (
        max(abs(run[key] / run["optimal_value"] - 1) for run in runs)
        for key in ("policy_value", "value")
    )
    return "at worst {:.2%}, and {:.2%} as learned".format(*gaps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    print("| world | scores | median steps | median CPU time | longest |\n|---|---|---|---|---|")
    for world in given.worlds:
        runs = [train(world, seed) for seed in range(given.seeds)]
        steps = statistics.median(run["steps"] for run in runs)
        seconds = [run["seconds"] for run in runs]
        times = f"{statistics.median(seconds):.2f} s | {max(seconds):.2f} s"
        print(f"| {world} | {scores(runs)} | {steps:,.0f} | {times} |", flush=True)


if __name__ == "__main__":
    main()

"""What each part of the DQN family gains and costs, as a Markdown table.

Each row changes one setting of the default. Its cells are mean scores over the seeds.
The overestimate is the learned value of max-bias's start, whose true one is 0, over 20 seeds
of random play.
"""

import argparse
import statistics
import time
import warnings
from typing import Any

from quality_worlds import SUITE

import qlearn

WORLDS = ["CartPole", "Acrobot", "MountainCar"]
CHANGES: list[dict[str, Any]] = [
    {},
    {"double": False},
    {"dueling": False},
    {"layer_norm": False},
    {"n_step": 1},
    {"prioritized": True},
    {"noisy": True},
    {"munchausen": True},
    {"tau": 0.004},
    {"clip_norm": 10},
    {"loss": "huber"},
    {"algo": "pqn"},
]


def results(world: str, change: dict[str, Any], seeds: int) -> list[Any]:
    task = SUITE[world]
    settings: Any = {"algo": "dqn", "steps": task.steps} | change
    return [qlearn.train(task.native, seed=seed, **settings).result for seed in range(seeds)]


def overestimate(change: dict[str, Any], seed: int) -> float:
    settings: Any = {"algo": "dqn", "steps": 3_000, "eval_every": 0, "explore": "random"} | change
    result: Any = qlearn.train("max-bias", seed=seed, **settings).result
    return float(result.value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    warnings.simplefilter("ignore", qlearn.TrustWarning)
    columns = ["change", *WORLDS, "overestimate", "time"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    usual_seconds = 0.0
    for change in CHANGES:
        start = time.process_time()
        runs = {world: results(world, change, seeds) for world in WORLDS}
        scores = [statistics.mean(run.eval.mean for run in runs[world]) for world in WORLDS]
        seconds = time.process_time() - start
        excess = statistics.mean(overestimate(change, seed) for seed in range(20))
        usual_seconds = usual_seconds or seconds
        name = " ".join(f"`{key} {str(value).lower()}`" for key, value in change.items())
        cells = [name or "none", *(f"{score:.3g}" for score in scores), f"{excess:+.3f}"]
        print(f"| {' | '.join(cells)} | {seconds / usual_seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()

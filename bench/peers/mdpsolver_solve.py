"""Time mdpsolver on one core, with each of its algorithms, and print the fastest as a JSON line.

    mdpsolver_solve.py FILE.csv --gamma 0.99    # state, action, next state, probability, reward
    mdpsolver_solve.py 100000 --gamma 0.99      # a random model of the shape in plan_bench.cpp

A setting counts only if its values are within the tolerance, relative to the largest value.
"""

import argparse
import csv
import json
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mdpsolver

Row = tuple[int, int, int, float, float]
Settings = dict[str, Any]


class Run(NamedTuple):
    solve_seconds: float
    load_seconds: float
    values: list[float]


def file_rows(path: Path) -> Iterator[Row]:
    with path.open(newline="") as file:
        for state, action, next_state, probability, reward in list(csv.reader(file))[1:]:
            yield int(state), int(action), int(next_state), float(probability), float(reward)


def random_rows(states: int, ends: int, actions: int = 4, outcomes: int = 5) -> Iterator[Row]:
    draw = random.Random(0)
    for state in range(states - ends):
        for action in range(actions):
            weights = [draw.uniform(0.1, 1) for _ in range(outcomes)]
            next_states = draw.sample(range(states), outcomes)
            for next_state, weight in zip(next_states, weights, strict=True):
                yield state, action, next_state, weight / sum(weights), draw.uniform(-1, 1)


def to_lists(rows: Iterable[Row]) -> dict[str, list[Any]]:
    """The model as mdpsolver takes it. It has no ends, so they become free loops."""
    table: dict[int, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    states = 0
    for row in rows:
        table[row[0]][row[1]].append(row)
        states = max(states, row[0] + 1, row[2] + 1)
    pairs = [list(table[s].values()) or [[(s, 0, s, 1.0, 0.0)]] for s in range(states)]
    return {
        "rewards": [[sum(row[3] * row[4] for row in pair) for pair in state] for state in pairs],
        "tranMatProbs": [[[row[3] for row in pair] for pair in state] for state in pairs],
        "tranMatColumns": [[[row[2] for row in pair] for pair in state] for state in pairs],
    }


def solve(lists: dict[str, list[Any]], gamma: float, tolerance: float, settings: Settings) -> Run:
    solver = mdpsolver.model()
    began = time.process_time()
    solver.mdp(discount=gamma, **lists)
    loaded = time.process_time()
    solver.solve(tolerance=tolerance, parallel=False, makeFinalCheck=False, **settings)
    # Its own clock leaves Python out, but runs on while other programs have the core.
    seconds = min(time.process_time() - loaded, solver.getRuntime() / 1000)
    return Run(seconds, loaded - began, solver.getValueVector())


def candidates(updates: list[str]) -> Iterator[Settings]:
    for update in updates:
        yield {"algorithm": "vi", "update": update}
        yield {"algorithm": "pi", "update": update}
        for limit in (3, 5, 10, 20, 100):
            modified = {"algorithm": "mpi", "update": update, "parIterLim": limit}
            yield modified
            if update == "sor":
                yield from ({**modified, "SORrelaxation": factor} for factor in (1.1, 1.2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a CSV file, or a count of states")
    parser.add_argument("--ends", type=int, default=0, help="how many random states are ends")
    parser.add_argument("--gamma", type=float, default=0.99)
    parser.add_argument("--tolerance", type=float, default=1e-9)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--updates", nargs="+", default=["standard", "gs", "sor"])
    args = parser.parse_args()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    if args.model.isdigit():
        lists = to_lists(random_rows(int(args.model), args.ends))
    else:
        lists = to_lists(file_rows(Path(args.model)))
    largest = max(map(abs, solve(lists, args.gamma, 1e-3, {}).values))
    tolerance = args.tolerance * largest
    exact = solve(lists, args.gamma, tolerance / 100, {}).values

    results: list[tuple[Run, float, Settings]] = []
    for settings in candidates(args.updates):
        # Some settings overshoot, so the loosest request that gives the accuracy counts.
        for asked in (100 * tolerance, 10 * tolerance, tolerance):
            run = min(solve(lists, args.gamma, asked, settings) for _ in range(args.repeats))
            error = max(abs(got - want) for got, want in zip(run.values, exact, strict=True))
            if error <= tolerance:
                results.append((run, error, {**settings, "tolerance": asked}))
                break
    run, error, settings = min(results, key=lambda result: result[0].solve_seconds)
    report = {
        "peer": "mdpsolver",
        "states": len(exact),
        "gamma": args.gamma,
        **settings,
        "solve_seconds": run.solve_seconds,
        "load_seconds": run.load_seconds,
        "relative_error": error / largest,
        "first_value": run.values[0],
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()

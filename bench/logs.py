"""Measures `qlearn fit`: the figures in docs/logs.md. It needs pandas and Gymnasium.

python bench/logs.py [--qlearn PROGRAM] intervals | cartpole | reading | updates
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Program:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.path, self.log, self.run = path, scratch / "log.csv", scratch / "run"

    def __call__(self, *words: object) -> Any:
        command = [str(self.path), *map(str, words), "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    def fit(self, *words: object) -> Any:
        shutil.rmtree(self.run, ignore_errors=True)
        return self("fit", self.log, "--out", self.run, *words)


class Mdp:
    """Starts in state 0. `ends` is each step's chance of ending, and rewards have normal noise."""

    def __init__(self, states: int, actions: int, ends: float, gaps: float, noise: float) -> None:
        random = np.random.default_rng(states)
        self.moves = random.dirichlet(np.full(states, 0.3), (states, actions))
        self.rewards = gaps * random.normal(size=(states, actions))
        self.ends, self.noise = ends, noise

    def draw(self, episodes: int, longest: int, random: np.random.Generator) -> pd.DataFrame:
        """Episodes of random play, side by side."""
        ids, state, steps = np.arange(episodes), np.zeros(episodes, int), []
        for step in range(longest):
            action = random.integers(self.moves.shape[1], size=len(ids))
            after = (self.moves[state, action].cumsum(1) < random.random((len(ids), 1))).sum(1)
            reward = self.rewards[state, action] + self.noise * random.normal(size=len(ids))
            ends = random.random(len(ids)) < self.ends
            columns = {"state": state, "action": action, "reward": reward, "next_state": after}
            flags = {"terminated": ends, "truncated": ~ends & (step + 1 == longest)}
            steps.append(pd.DataFrame({"episode": ids} | columns | flags))
            ids, state = ids[~ends], after[~ends]
        return pd.concat(steps)

    def value(self, policy: list[int], gamma: float) -> float:
        states = np.arange(len(policy))
        onward = gamma * (1 - self.ends) * self.moves[states, policy]
        return float(np.linalg.solve(np.eye(len(policy)) - onward, self.rewards[states, policy])[0])


def intervals(qlearn: Program) -> None:
    """How often the interval holds the saved policy's true value, and how wide it is."""
    for name, mdp, episodes, longest, gamma in [
        ("clear best actions", Mdp(8, 3, 0.1, 1, 1), 500, 60, 0.9),
        ("near ties", Mdp(8, 3, 0.1, 0.1, 1), 500, 60, 0.9),
        ("all actions tie", Mdp(10, 4, 0.1, 0, 1), 500, 60, 0.95),
        ("no ends, episodes cut", Mdp(5, 2, 0, 1, 0), 100, 20, 0.95),
        ("30 states", Mdp(30, 4, 0.05, 0.5, 0.5), 400, 60, 0.99),
        ("one-shot", Mdp(1, 5, 1, 0.1, 1), 1000, 1, 0.9),
        ("poor coverage", Mdp(30, 4, 0.1, 0.5, 0.5), 30, 60, 0.9),
    ]:
        means, widths, held, warned = [], [], 0, 0
        for trial in range(100):
            mdp.draw(episodes, longest, np.random.default_rng(trial)).to_csv(
                qlearn.log, index=False
            )
            fitted = qlearn.fit("--gamma", gamma)
            warned += any(doubt["code"] == "poor-coverage" for doubt in fitted["warnings"])
            mean, low, high = fitted["estimate"].values()
            if low is not None:
                policy = [int(view["action"]) for view in qlearn("show", qlearn.run)["states"]]
                held += low <= mdp.value(policy, gamma) <= high
                means.append(mean)
                widths.append(high - low)
        width = f"{np.mean(widths) / (3.92 * np.std(means, ddof=1)):.2f}" if means else "-"
        print(f"{name}: {held} of {len(means)} hold, width {width} of the spread, {warned} warn")


def play_cartpole(policy: Callable[[Floats], int], steps: int, seed: int) -> pd.DataFrame:
    env = gymnasium.make("CartPole-v1")
    rows, (state, _) = [], env.reset(seed=seed)
    for _ in range(steps):
        action = policy(state)
        after, reward, terminated, truncated, _ = env.step(action)
        rows.append((state.tolist(), action, reward, after.tolist(), terminated, truncated))
        state = env.reset()[0] if terminated or truncated else after
    names = ["state", "action", "reward", "next_state", "terminated", "truncated"]
    return pd.DataFrame(rows, columns=names)


def middling(seed: int) -> Callable[[Floats], int]:
    """Pushes the way that the pole turns, but at random three times in ten."""
    random = np.random.default_rng(seed)
    return lambda state: int(random.integers(2) if random.random() < 0.3 else state[3] > 0)


def cartpole(qlearn: Program) -> None:
    for seed in range(5):
        play_cartpole(middling(seed), 50_000, seed).to_csv(qlearn.log, index=False)
        start = time.perf_counter()
        fitted = qlearn.fit("--seed", seed)
        seconds = time.perf_counter() - start
        score = qlearn("eval", qlearn.run, "CartPole-v1")
        value = (1 - 0.99 ** score["length"]) / 0.01
        print(
            f"seed {seed}: logged {fitted['logged_return']:.0f}, fitted {score['mean']:.0f}, "
            f"value about {value:.1f}, estimate {fitted['estimate']}, {seconds:.1f} s"
        )


def reading(qlearn: Program) -> None:
    """The best of three, and the peak memory, on logs with few and with many transitions."""
    for states, outcomes, rows in [(500, 4, 1), (500, 4, 10), (500, 500, 10)]:
        random = np.random.default_rng(0)
        count = rows * 1_000_000
        state, action = random.integers(states, size=count), random.integers(4, size=count)
        after = (state * 7 + action * 13 + random.integers(outcomes, size=count)) % states
        reward, done = random.normal(size=count).round(2), random.random(count) < 0.02
        columns = {"state": state, "action": action, "reward": reward, "next_state": after}
        pd.DataFrame(columns | {"terminated": done}).to_csv(qlearn.log, index=False)
        fitting, parsing = best_time(qlearn.fit), best_time(lambda: pd.read_csv(qlearn.log))
        shutil.rmtree(qlearn.run)
        timed: list[Any] = [
            "/usr/bin/time",
            "-f",
            "%M",
            qlearn.path,
            "fit",
            qlearn.log,
            "--out",
            qlearn.run,
        ]
        peak = int(subprocess.run(timed, capture_output=True).stderr.split()[-1]) / 1024
        print(
            f"{rows} M rows, {states * 4 * outcomes:,} transitions: fit {fitting:.2f} s in "
            f"{peak:.0f} MB, pandas.read_csv {parsing:.2f} s"
        )


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def updates(qlearn: Program) -> None:
    """Beside bench/peers/d3rlpy_cql.py, which PEER_PYTHON runs if d3rlpy is installed elsewhere."""
    play_cartpole(middling(0), 50_000, 0).to_csv(qlearn.log, index=False)
    peer: list[Any] = [
        os.environ.get("PEER_PYTHON", sys.executable),
        Path(__file__).parent / "peers/d3rlpy_cql.py",
    ]
    for hidden, batch, steps in [("64,64", 32, 10_000), ("64,64", 64, 5000), ("256,256", 32, 1000)]:
        sizes = ["--hidden", hidden, "--batch-size", str(batch)]
        ours = qlearn.fit(*sizes, "--steps", steps, "--no-layer-norm")
        lines = subprocess.run([*peer, qlearn.log, *sizes], capture_output=True, check=True).stdout
        theirs = json.loads(lines.splitlines()[-1])["updates_per_second"]
        rate = ours["updates"] / ours["train_seconds"]
        print(
            f"{hidden}, batch {batch}: {rate:,.0f}/s, d3rlpy {theirs:,.0f}/s, {rate / theirs:.0f}x"
        )


if __name__ == "__main__":
    measures = {work.__name__: work for work in (intervals, cartpole, reading, updates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--qlearn", type=Path, default=Path("build/release/bin/qlearn"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measures[arguments.measure](Program(arguments.qlearn, Path(folder)))

"""What it costs to use qlearn from Python. Prints one JSON line; each figure is a best of several.

Times are this process's own, so that other work on the machine counts for less.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from typing import Any

import gymnasium as gym
import numpy as np

import qlearn

ROUNDS = 7
PLAIN_DQN: dict[str, Any] = {
    "batch_size": 32,
    "train_every": 1,
    "n_step": 1,
    "double": False,
    "dueling": False,
    "layer_norm": False,
    "normalize": False,
}


def training_speed(name: str, steps: int, **settings: Any) -> float:
    """Steps per second, after the first tenth of the run, which holds a network's warm-up."""
    marks: list[tuple[int, float]] = []

    def mark(progress: qlearn.Progress) -> None:
        if progress.steps >= steps / 10:
            marks.append((progress.steps, time.process_time()))

    env = gym.make(name)
    qlearn.train(env, steps=steps, eval_every=0, eval_episodes=1, callback=mark, **settings)
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


def bare_speed(name: str, steps: int) -> float:
    """Steps per second with actions drawn beforehand, and no learning."""
    env: Any = gym.make(name)
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()
    start = time.process_time()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return steps / (time.process_time() - start)


def table_share(name: str) -> float:
    """Random play on both sides, so that both reset equally often."""
    steps = 30_000
    pairs = [
        (training_speed(name, steps, explore="random"), bare_speed(name, steps))
        for _ in range(ROUNDS)
    ]
    learning, bare = np.max(pairs, axis=0)
    return float(learning / bare)


def act_microseconds(agent: qlearn.Agent, observation: Any) -> float:
    calls = 20_000
    timer = timeit.Timer("agent.act(observation)", timer=time.process_time, globals=locals())
    return min(timer.repeat(ROUNDS, calls)) / calls * 1e6


def import_milliseconds() -> float:
    code = (
        "import numpy, time; t = time.process_time(); import qlearn; print(time.process_time() - t)"
    )
    with tempfile.TemporaryDirectory() as cache:  # An installed package has its bytecode.
        env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        runs = [
            subprocess.check_output([sys.executable, "-c", code], env=env) for _ in range(ROUNDS)
        ]
    return min(map(float, runs)) * 1e3


warnings.simplefilter("ignore", qlearn.TrustWarning)
figures = {
    "dqn_steps_per_second": max(
        training_speed("CartPole-v1", 30_000, **PLAIN_DQN) for _ in range(ROUNDS)
    ),
    "table_share_of_bare": {
        name: table_share(name) for name in ("FrozenLake-v1", "Taxi-v4", "Blackjack-v1")
    },
    "act_microseconds": {
        "network": act_microseconds(qlearn.train("CartPole-v1"), np.zeros(4, np.float32)),
        "table": act_microseconds(qlearn.solve("Taxi-v4"), 123),
    },
    "import_milliseconds": import_milliseconds(),
}
print(json.dumps(figures))

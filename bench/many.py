"""What more cores and more workers give. Prints a JSON line for each figure.

python bench/many.py seeds
python bench/many.py workers [MILLISECONDS...]
"""

import contextlib
import functools
import json
import sys
import time
import warnings
from typing import Any

import gymnasium as gym

import qlearn

SECONDS = 3
SETUPS: dict[str, dict[str, Any]] = {
    "alone": {},
    "1 actor": {"workers": 1, "ray": "local"},
    "16 processes": {"workers": 16},
    "16 actors": {"workers": 16, "ray": "local"},
    "1 actor of 4": {"workers": 1, "envs": 4, "ray": "local"},
    "16 actors of 4": {"workers": 16, "envs": 64, "ray": "local"},
}


class Waiting(gym.Wrapper[Any, Any, Any, Any]):
    """CartPole, as a simulator that waits at each step."""

    def __init__(self, milliseconds: float) -> None:
        super().__init__(gym.make("CartPole-v1"))
        self.seconds = milliseconds / 1000

    def step(self, action: Any) -> Any:
        time.sleep(self.seconds)
        return super().step(action)


def steps_per_second(milliseconds: float, setup: dict[str, Any]) -> float:
    """Of the default DQN, once its workers have started."""
    latest: list[qlearn.Progress] = []

    def watch(progress: qlearn.Progress) -> None:
        latest[:] = [progress]
        if progress.train_seconds > SECONDS:
            raise TimeoutError  # The final evaluation would only take time.

    with contextlib.suppress(TimeoutError):
        world = functools.partial(Waiting, milliseconds)
        qlearn.train(world, steps=10**9, eval_every=0, callback=watch, **setup)
    return latest[0].steps / latest[0].train_seconds


def seconds_for_seeds(world: str, steps: int, threads: int) -> float:
    start = time.perf_counter()
    qlearn.train(world, seeds=4, steps=steps, threads=threads)
    return time.perf_counter() - start


def main() -> None:
    warnings.simplefilter("ignore", qlearn.TrustWarning)
    if sys.argv[1] == "seeds":
        worlds = {"CartPole-v1": 50_000, "FrozenLake8x8-v1": 10**8, "gym:CartPole-v1": 30_000}
        for world, steps in worlds.items():
            one, two = (seconds_for_seeds(world, steps, threads) for threads in (1, 2))
            print(json.dumps({"world": world, "one": one, "two": two, "ratio": one / two}))
        return
    for milliseconds in map(float, sys.argv[2:] or ["0.1", "0.5", "1", "5"]):
        speeds = {name: round(steps_per_second(milliseconds, it)) for name, it in SETUPS.items()}
        print(json.dumps({"milliseconds": milliseconds, **speeds}), flush=True)


if __name__ == "__main__":
    main()

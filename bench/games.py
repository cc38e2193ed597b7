"""Trains a game with no settings until an evaluation reaches its goal, or for 30 minutes.

Prints the evaluations, and then the score of fresh games. MinAtar must be installed for its game.
"""

import argparse
import resource
import tempfile
import time
from typing import Any

import qlearn

STEADY = {"world_arg": "repeat_action_probability=0"}
GAMES: dict[str, tuple[str, dict[str, Any], float]] = {
    "pong": ("ALE/Pong-v5", STEADY, 18),
    "sticky-pong": ("ALE/Pong-v5", {}, 0.1),
    "breakout": ("ALE/Breakout-v5", STEADY, 30),
    "minatar": ("MinAtar/Breakout-v1", {}, float("inf")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    world, settings, goal = GAMES[given.game]
    if given.game == "minatar":
        from minatar.gym import register_envs

        register_envs()
    start = time.perf_counter()
    scores: list[float | None] = [None]

    def watch(now: qlearn.Progress) -> bool:
        minutes = (time.perf_counter() - start) / 60
        if now.eval_mean != scores[-1]:
            scores.append(now.eval_mean)
            print(f"{minutes:5.1f} min {now.steps:9,} steps {now.eval_mean:6.1f}", flush=True)
        return minutes < 30 and (now.eval_mean is None or now.eval_mean < goal)

    with tempfile.TemporaryDirectory() as out:
        result = qlearn.train(world, seed=given.seed, out=out, callback=watch, **settings).result
    assert result is not None
    print(f"{result.eval} after {result.steps:,} steps, {result.steps_per_second:.0f} a second")
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    main()

"""The quality suite: what a network scores in each world after that world's budget of steps.

    python bench/quality.py                          # qlearn's defaults, in every world
    python bench/quality.py Taxi --set dueling=true  # with other settings
    python bench/quality.py --sb3                    # Stable-Baselines3's default DQN

Prints a JSON line for each world. The outside worlds need `minigrid`, `bsuite` and `highway-env`.
"""

import argparse
import json
import statistics
import time
import warnings
from typing import Any

from quality_worlds import SUITE, Task


def qlearn_score(task: Task, seed: int, settings: dict[str, Any]) -> float:
    import qlearn

    given: dict[str, Any] = {"algo": "dqn", "steps": task.steps, "eval_episodes": task.episodes}
    result = qlearn.train(task.native or task.make, seed=seed, **given | settings).result
    assert result is not None
    return float(result.eval.mean)


def sb3_score(task: Task, seed: int) -> float:
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    quicker = {"optimizer_kwargs": {"fused": True}}  # The same Adam, in one kernel.
    model = DQN("MlpPolicy", task.make(), policy_kwargs=quicker, device="cpu", seed=seed)
    model.learn(task.steps)
    fresh = make_vec_env(task.make, n_envs=10, seed=1000 * (seed + 1))
    return float(evaluate_policy(model, fresh, task.episodes)[0])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("worlds", nargs="*", help=f"any of {', '.join(SUITE)} (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=10, help="how many seeds")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--sb3", action="store_true")
    asked = parser.parse_args()
    settings = dict(pair.split("=") for pair in asked.set)

    warnings.simplefilter("ignore")
    for name in asked.worlds or SUITE:
        task, start = SUITE[name], time.process_time()
        scores = [
            sb3_score(task, seed) if asked.sb3 else qlearn_score(task, seed, settings)
            for seed in range(asked.seed, asked.seed + asked.seeds)
        ]
        line = {
            "world": name,
            "mean": round(statistics.mean(scores), 3),
            "seconds_a_run": round((time.process_time() - start) / asked.seeds, 2),
            "scores": [round(score, 2) for score in scores],
        }
        print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()

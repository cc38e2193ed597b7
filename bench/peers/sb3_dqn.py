"""Stable-Baselines3's DQN, with fused Adam. Prints one JSON line.

speed   steps a second on CartPole, at 64x64 with one update of 32 a step
solve   seconds of training until CartPole is solved, with RL Zoo's settings
atari   steps a second on Pong, on two cores, with one update of 32 for four steps
"""

import argparse
import json
import time
from typing import Any

from cores import limit_cores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("job", choices=["speed", "solve", "atari"], nargs="?", default="speed")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
limit_cores(2 if args.job == "atari" else 1)

import torch
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack

WARMUP = 1000
torch.set_flush_denormal(True)


def make(policy: str, env: Any, hidden: list[int], **settings: Any) -> DQN:
    network = {"net_arch": hidden, "optimizer_kwargs": {"fused": True}}
    usual = {"buffer_size": 100_000, "learning_starts": WARMUP, "device": "cpu", "seed": args.seed}
    return DQN(policy, env, policy_kwargs=network, **usual, **settings)


def steps_per_second(model: DQN, steps: int) -> dict[str, float]:
    model.learn(WARMUP + 104)
    start = time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    return {"steps_per_second": steps / (time.perf_counter() - start)}


def speed() -> dict[str, float]:
    model = make("MlpPolicy", "CartPole-v1", [64, 64], train_freq=1, target_update_interval=250)
    return steps_per_second(model, 2000)


def atari() -> dict[str, float]:
    raw = {"frameskip": 1, "repeat_action_probability": 0}
    games = VecFrameStack(make_atari_env("ale_py:ALE/Pong-v5", 8, env_kwargs=raw), 4)
    model = make("CnnPolicy", games, [], train_freq=1, gradient_steps=2)
    model.policy.to(memory_format=torch.channels_last)
    return steps_per_second(model, 800)


class Clock(BaseCallback):
    """Stops once 20 episodes have a mean of 475. Their time does not count."""

    def __init__(self) -> None:
        super().__init__()
        self.start, self.score = time.perf_counter(), 0.0

    def _on_step(self) -> bool:
        if self.num_timesteps % 2500 == 0:
            paused = time.perf_counter()
            worlds = make_vec_env("CartPole-v1", 20, seed=10_000 + self.num_timesteps)
            self.score = float(evaluate_policy(self.model, worlds, 20)[0])
            self.start += time.perf_counter() - paused
        return self.score < 475


def solve() -> dict[str, float]:
    zoo = {"learning_rate": 2.3e-3, "batch_size": 64, "target_update_interval": 10}
    zoo |= {"train_freq": 256, "gradient_steps": 128}
    zoo |= {"exploration_fraction": 0.16, "exploration_final_eps": 0.04}
    make("MlpPolicy", "CartPole-v1", [256, 256], **zoo).learn(1024)  # It pays for first calls.
    model, clock = make("MlpPolicy", "CartPole-v1", [256, 256], **zoo), Clock()
    model.learn(50_000, callback=clock)
    return {"seconds": time.perf_counter() - clock.start, "score": clock.score}


if __name__ == "__main__":
    print(json.dumps({"speed": speed, "solve": solve, "atari": atari}[args.job]()))

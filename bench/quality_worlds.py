"""The worlds of the quality suite, each with its budget of steps, as Gymnasium environments."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import FlattenObservation, TransformObservation, TransformReward

Env = gym.Env[Any, Any]


class Task(NamedTuple):
    make: Callable[[], Env]
    steps: int
    episodes: int = 100  # Fresh ones, behind the score.
    native: str | None = None  # The name under which qlearn has the world built in.


def built_in(name: str, steps: int) -> Task:
    return Task(partial(gym.make, name), steps, native=name)


def minigrid(name: str) -> Env:
    from minigrid.wrappers import ImgObsWrapper

    return FlattenObservation(ImgObsWrapper(gym.make(name)))


def highway() -> Env:
    return FlattenObservation(gym.make("highway_env:highway-fast-v0"))


class Catch(Env):
    """bsuite's catch, with its board flattened."""

    observation_space = gym.spaces.Box(0, 1, (50,))
    action_space = gym.spaces.Discrete(3)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        from bsuite.environments import catch

        if seed is not None or not hasattr(self, "game"):
            self.game = catch.Catch(seed=None if seed is None else seed % 2**32)
        return np.ravel(self.game.reset().observation), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        now = self.game.step(action)
        return np.ravel(now.observation), now.reward, now.last(), False, {}


def rescaled(name: str, reward: float = 1, length: float = 1, shift: float = 0) -> Env:
    """A world in other units."""
    env = gym.make(name)
    space = gym.spaces.Box(-np.inf, np.inf, env.observation_space.shape)
    seen: Env = TransformObservation(env, lambda numbers: numbers * length + shift, space)
    return TransformReward(seen, lambda paid: float(paid) * reward)


SUITE = {
    "CartPole": built_in("CartPole-v1", 50_000),
    "Acrobot": built_in("Acrobot-v1", 100_000),
    "MountainCar": built_in("MountainCar-v0", 120_000),
    "LunarLander": Task(partial(gym.make, "LunarLander-v3"), 100_000),
    "FrozenLake": built_in("FrozenLake-v1", 50_000),
    "FrozenLake8x8": built_in("FrozenLake8x8-v1", 100_000),
    "Taxi": built_in("Taxi-v4", 100_000),
    "Empty-8x8": Task(partial(minigrid, "MiniGrid-Empty-8x8-v0"), 30_000),
    "catch": Task(Catch, 10_000),
    "DoorKey-5x5": Task(partial(minigrid, "MiniGrid-DoorKey-5x5-v0"), 50_000),
    "highway-fast": Task(highway, 3_000, episodes=30),
}

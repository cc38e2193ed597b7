"""Small environments whose right answers are known."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

Info = dict[str, Any]


class Hall(gym.Env[Any, Any]):
    """Cells 0 to 3. Action 1 goes right, and entering cell 3 pays 100. `show` makes a cell seen."""

    def __init__(self, space: Any = None, show: Callable[[int], Any] = int) -> None:
        self.observation_space = spaces.Discrete(4) if space is None else space
        self.action_space = spaces.Discrete(2)
        self.show = show
        self.steps = 0
        self.cell = 3
        self.cut_short = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self.cut_short += 0 < self.cell < 3
        self.cell = 0
        return self.show(0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        self.steps += 1
        self.cell = max(self.cell + (1 if action == 1 else -1), 0)
        return self.show(self.cell), 100.0 * (self.cell == 3), self.cell == 3, False, {}


class Ladder(gym.Env[Any, Any]):
    """Three rungs and 500 actions, each of which pays its number. Few are allowed on each rung."""

    def __init__(self, convention: str) -> None:
        self.convention = convention
        self.action_space = spaces.Discrete(500)
        self.observation_space = spaces.Discrete(4)
        if convention == "obs":
            self.observation_space = spaces.Dict(
                rung=self.observation_space, action_mask=spaces.MultiBinary(500)
            )
        if convention == "method":
            self.action_masks = self.mask

    def mask(self) -> Any:
        allowed = [[1, 40, 300], [31, 32], [0, 64, 498], []][self.rung]
        return np.isin(np.arange(500), allowed).astype(np.int8)

    def look(self) -> tuple[Any, Info]:
        if self.convention == "obs":
            return {"rung": self.rung, "action_mask": self.mask()}, {}
        return self.rung, {"action_mask": self.mask()} if self.convention == "info" else {}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self.rung = 0
        return self.look()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        assert self.mask()[action]
        self.rung += 1
        observation, info = self.look()
        return observation, float(action), self.rung == 3, False, info


class Clock(gym.Env[Any, Any]):
    """Counts its steps whatever the action. Its episodes terminate and are truncated in turn."""

    observation_space = spaces.Box(0, np.inf, (2,))
    action_space = spaces.Discrete(2)

    def __init__(self, length: int) -> None:
        self.length = length

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Info]:
        self.episode: int = 0 if seed is not None else self.episode + 1
        self.age = 0
        return np.array([self.episode, 0], np.float32), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        self.age += 1
        is_over, is_odd = self.age == self.length, self.episode % 2 == 1
        seen = np.array([self.episode, self.age], np.float32)
        return seen, float(self.age), is_over and not is_odd, is_over and is_odd, {}


gym.register("Hall-v0", Hall, max_episode_steps=20)

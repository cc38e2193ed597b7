"""A world whose process can be killed midway, by a file that the test lays out."""

import os
import signal
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.classic_control import CartPoleEnv


class Fragile(CartPoleEnv):
    """On its 30th step, the first copy to find the file `fuse` takes it and is killed."""

    def __init__(self, fuse: str = "", fails: bool = False) -> None:
        super().__init__()
        self.fuse, self.fails, self.steps = fuse, fails, 0

    def step(self, action: Any) -> Any:
        assert not self.fails, "flat tyre"
        self.steps += 1
        if self.steps == 30 and self.fuse:
            try:
                Path(self.fuse).unlink()
            except FileNotFoundError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        return super().step(action)


gym.register("Fragile-v0", Fragile, max_episode_steps=50)

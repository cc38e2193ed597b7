"""A world of your own: a machine that earns less as it wears, and can be overhauled at a cost."""

from typing import Any

import gymnasium as gym

import qlearn

WORN_OUT = 4
OVERHAUL = 1


class Machine(gym.Env[Any, Any]):
    observation_space = gym.spaces.Discrete(WORN_OUT + 1)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.wear = 0
        return self.wear, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if action == OVERHAUL:
            self.wear = 0
            return self.wear, -8, False, False, {}
        earned = 10 - 3 * self.wear
        if self.wear < WORN_OUT and self.np_random.random() < 0.3:
            self.wear += 1
        return self.wear, earned, False, False, {}


agent = qlearn.train(Machine, gamma=0.9, max_episode_steps=50, steps=100_000)
for wear in range(WORN_OUT + 1):
    print(f"wear {wear}: {'overhaul' if agent.act(wear) == OVERHAUL else 'work'}")

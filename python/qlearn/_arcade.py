"""ale-py's vector environment, with what each new life needs."""

from typing import Any

import numpy as np
from ale_py import Action
from ale_py.vector_env import AtariVectorEnv

from ._vector import LIFE_LOST


class Arcade(AtariVectorEnv):  # type: ignore[misc]
    """Presses fire on each life's first step, since a policy may never do so.

    ale-py does that only at a game's start, and for one frame, which a sticky action can swallow.
    """

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        actions = self.ale.get_action_set()
        serves = Action.FIRE in actions and keywords.get("use_fire_reset", True)
        self._fire = actions.index(Action.FIRE) if serves else None
        self._lives = np.zeros(self.num_envs, int)
        self._ended = np.zeros(self.num_envs, bool)  # Restarted by the next step.
        self._is_new_life = np.ones(self.num_envs, bool)

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        observations, info = super().reset(seed=seed, options=options)
        begun = (options or {}).get("reset_mask", np.True_)
        self._lives, self._ended = info["lives"], self._ended & ~begun
        self._is_new_life = self._is_new_life | begun
        return observations, info

    def step(self, actions: Any) -> Any:
        if self._fire is not None:
            actions = np.where(self._is_new_life, self._fire, actions)
        observations, rewards, terminated, truncated, info = super().step(actions)
        lost = (info["lives"] < self._lives) & ~self._ended
        self._is_new_life = lost | self._ended
        self._lives, self._ended = info["lives"], terminated | truncated
        return observations, rewards, terminated, truncated, info | {LIFE_LOST: lost}

"""A vector environment as lanes of plain transitions, whichever way it resets."""

from typing import Any

import numpy as np
from gymnasium.spaces import flatten
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import iterate

from ._errors import InputError
from ._masks import MASK_BY_METHOD, MASK_IN_INFO
from ._spaces import MASK_IN_OBSERVATION, MASK_KEY, row_of

# The engine's End.
GOES_ON, TERMINATED, TRUNCATED, RESTARTED = range(4)

LOST = "qlearn_lost"
"""In an info: the lanes that lost their episode, and have begun another."""
LIFE_LOST = "qlearn_life_lost"
"""In an info: whether each lane's step cost one of a game's lives."""


class Lanes:
    """What the engine resets and steps. An observation travels in a pair with its mask."""

    def __init__(self, loan: Any, mask_source: str | None, seed: int) -> None:
        self._loan = loan  # The environment is ours as long as this lives.
        self._env = loan.envs[0]
        self._mask_source = mask_source
        self._mode = AutoresetMode(self._env.metadata.get("autoreset_mode", "NextStep"))
        self.restarts_by_stepping = self._mode is AutoresetMode.NEXT_STEP
        self._now = self._look(*self._env.reset(seed=seed))
        self._fresh = set(range(self._env.num_envs))  # At the start of an episode.
        self._ended: set[int] = set()  # Restarted by the next step.
        self._cut: set[int] = set()  # Ended by the engine, and due to be reset after the next step.

    def reset(self, lane: int) -> tuple[Any, Any]:
        if lane in self._ended:
            return self._now[lane][0], None
        if lane not in self._fresh:
            if self.restarts_by_stepping:
                self._cut.add(lane)
            else:
                self._reset_only({lane})
        return self._now[lane]

    def step(self, actions: list[Any]) -> list[tuple[Any, ...]]:
        """Each lane's next observation, its mask, its reward, its end, and if it lost a life."""
        batch = np.array(actions, self._env.single_action_space.dtype)
        observations, rewards, terminated, truncated, info = self._env.step(batch)
        self._now = self._look(observations, info)
        ends = np.where(terminated, TERMINATED, np.where(truncated, TRUNCATED, GOES_ON)).tolist()
        if self._cut:
            self._cut = self._reset_only(self._cut)
        for lane in self._ended | self._cut | info.get(LOST, set()):
            ends[lane] = RESTARTED

        ended = {lane for lane, end in enumerate(ends) if end in (TERMINATED, TRUNCATED)}
        self._ended = ended if self.restarts_by_stepping else set()
        self._fresh = ended if self._mode is AutoresetMode.SAME_STEP else set()
        self._cut = set()
        seen = list(self._now)
        for lane in self._fresh:
            seen[lane] = self._last_of(lane, info, ends[lane])
        lost_lives = info.get(LIFE_LOST, [False] * len(ends))
        return [(*pair, *rest) for pair, *rest in zip(seen, rewards, ends, lost_lives, strict=True)]

    def _reset_only(self, lanes: set[int]) -> set[int]:
        """Returns the lanes that have begun anew: these, and any that were lost meanwhile."""
        chosen = np.isin(np.arange(len(self._now)), list(lanes))
        before = [self._flat(observation) for observation, _ in self._now]
        observations, info = self._env.reset(options={"reset_mask": chosen})
        after, lanes = self._look(observations, info), lanes.union(info.get(LOST, ()))
        others = set(range(len(after))) - lanes
        if not all(np.array_equal(before[lane], self._flat(after[lane][0])) for lane in others):
            raise InputError(
                "this vector environment cannot reset one episode alone, so qlearn cannot cut one. "
                "Give it a time limit of its own, and leave max_episode_steps out"
            )
        for lane in lanes:
            self._now[lane] = after[lane]
        return lanes

    def _flat(self, observation: Any) -> Any:
        space = self._env.single_observation_space
        return np.array(flatten(space, observation)) if space.is_np_flattenable else 0

    def _look(self, batch: Any, info: dict[str, Any]) -> list[tuple[Any, Any]]:
        observations = list(iterate(self._env.observation_space, batch))
        if self._mask_source == MASK_BY_METHOD:
            inner = self._env.unwrapped
            has_own = hasattr(inner, "action_masks")
            masks = inner.action_masks() if has_own else inner.call("action_masks")
        else:
            masks = [self._mask(lane, seen, info) for lane, seen in enumerate(observations)]
        return list(zip(observations, masks, strict=True))

    def _mask(self, lane: int, observation: Any, info: dict[str, Any]) -> Any:
        if self._mask_source == MASK_IN_OBSERVATION:
            return observation[MASK_KEY]
        if self._mask_source != MASK_IN_INFO or MASK_KEY not in info:
            return None
        is_given = info.get(f"_{MASK_KEY}")
        return row_of(info[MASK_KEY], lane) if is_given is None or is_given[lane] else None

    def _last_of(self, lane: int, info: dict[str, Any], end: int) -> tuple[Any, Any]:
        if self._mask_source == MASK_BY_METHOD and end == TRUNCATED:
            raise InputError(
                "a same-step reset loses the last action_masks() of a truncated episode, which "
                "learning needs. Use another autoreset mode, or put the mask in info"
            )
        observation = row_of(info["final_obs"], lane)
        return observation, self._mask(lane, observation, info.get("final_info", {}))

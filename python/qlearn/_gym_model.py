"""An environment's table `P`, where it can be trusted to describe what the agent meets."""

from collections import Counter
from typing import Any

import gymnasium as gym
import numpy as np

from ._masks import MASK_READERS
from ._models import Table, from_p
from ._spaces import Codec

_ONLY_WATCH = (
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
    gym.wrappers.RecordEpisodeStatistics,
    gym.wrappers.TimeLimit,
)
_TRIAL_STEPS = 200
_TRIAL_RESETS = 1000


def why_no_table(env: Any, codec: Codec) -> str | None:
    if not hasattr(env.unwrapped, "P"):
        return "it has no table P of its probabilities"
    if codec.kind != "finite" or codec.encode or codec.actions.decode:
        return "its observations and actions are not Discrete from 0, as those of P are"
    if getattr(env.unwrapped, "fickle_passenger", False):
        return "its P leaves out the fickle passenger"
    while isinstance(env, gym.Wrapper):
        if type(env) not in _ONLY_WATCH:
            return f"its wrapper {type(env).__name__} may change what P describes"
        env = env.env
    return None


def table_of(env: Any) -> Table:
    inner = env.unwrapped
    table = from_p(inner.P, _starts(env))
    if hasattr(inner, "action_mask") and callable(inner.action_mask):
        masks = np.array([inner.action_mask(state) for state in range(table.states)])
        states, actions = table.outcomes[:, :2].T.astype(int)
        table = table._replace(outcomes=table.outcomes[masks[states, actions] != 0])
    return table


def is_exact(table: Table, env: Any, codec: Codec) -> bool:
    """Whether the starts are known, and a short random walk meets only what the table lists."""
    if len(table.starts) > 1 and not hasattr(env.unwrapped, "initial_state_distrib"):
        return False
    mask_of = MASK_READERS.get(codec.mask_source)
    random = np.random.default_rng(0)
    state, info = env.reset(seed=0)
    for _ in range(_TRIAL_STEPS):
        rows = table.outcomes[table.outcomes[:, 0] == state]
        mask = mask_of(env, state, info) if mask_of else None
        allowed = np.arange(codec.actions.count) if mask is None else np.flatnonzero(mask)
        if len(rows) == 0 or not np.array_equal(np.unique(rows[:, 1]), allowed):
            return False
        action = int(random.choice(allowed))
        state, reward, terminated, truncated, info = env.step(action)
        if not np.isclose(rows[:, [1, 3, 4, 5]], [action, state, reward, terminated]).all(1).any():
            return False
        if terminated or truncated:
            state, info = env.reset()
    return True


def _starts(env: Any) -> dict[int, float]:
    if hasattr(env.unwrapped, "initial_state_distrib"):
        return dict(enumerate(map(float, env.unwrapped.initial_state_distrib)))
    counts = Counter(int(env.reset(seed=seed)[0]) for seed in range(_TRIAL_RESETS))
    return {state: count / _TRIAL_RESETS for state, count in counts.items()}

"""The three places in which environments say which actions are allowed."""

from collections.abc import Callable
from typing import Any

from ._spaces import MASK_IN_OBSERVATION, MASK_KEY

MASK_IN_INFO = f'info["{MASK_KEY}"]'
MASK_BY_METHOD = "env.action_masks()"

# Each takes an environment, its observation and its info. None allows every action.
MASK_READERS: dict[str | None, Callable[[Any, Any, Any], Any]] = {
    MASK_IN_OBSERVATION: lambda env, observation, info: observation[MASK_KEY],
    MASK_IN_INFO: lambda env, observation, info: info.get(MASK_KEY),
    MASK_BY_METHOD: lambda env, observation, info: env.get_wrapper_attr("action_masks")(),
}


def find_mask_source(env: Any, is_vector: bool) -> str | None:
    """Looks in the first info and among the methods. The space tells of one in the observation."""
    first = env.reset(seed=0)
    if isinstance(first, tuple) and isinstance(first[-1], dict) and MASK_KEY in first[-1]:
        return MASK_IN_INFO
    if not is_vector:
        return MASK_BY_METHOD if env.has_wrapper_attr("action_masks") else None
    inner = env.unwrapped
    has_method = hasattr(inner, "action_masks") or (
        hasattr(inner, "call") and all(inner.call("has_wrapper_attr", "action_masks"))
    )
    return MASK_BY_METHOD if has_method else None

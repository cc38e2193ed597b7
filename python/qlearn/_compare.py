"""An agent against another policy, on paired seeds."""

import inspect
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._actions import Actions
from ._errors import InputError

if TYPE_CHECKING:
    from ._gym import Source


class Comparison(NamedTuple):
    """Undiscounted returns, episode by episode. `low` and `high` are the `lead`'s 95% interval."""

    returns: list[float]
    other_returns: list[float]
    mean: float
    other_mean: float
    low: float
    high: float

    @property
    def lead(self) -> float:
        """How much more the agent earns in an episode."""
        return self.mean - self.other_mean

    def __str__(self) -> str:
        verdict = "They cannot be told apart"
        if self.low > 0 or self.high < 0:
            verdict = f"The {'agent' if self.lead > 0 else 'other'} is better"
        return (
            f"The agent earns {self.mean:.6g} and the other {self.other_mean:.6g}, over "
            f"{len(self.returns):,} paired episodes.\n{verdict}: the agent's lead is "
            f"{self.lead:.4g} (95% interval {self.low:.4g} to {self.high:.4g})."
        )


class Rule:
    """A user's function, as the engine calls it. It sees what the world itself shows."""

    def __init__(self, choose: Callable[..., Any], action_labels: list[str]) -> None:
        if not callable(choose):
            raise InputError(f"compare takes an agent or a function, not {choose!r}")
        self._choose, self._labels = choose, action_labels
        self._takes_mask = _has_parameter(choose, "mask")
        self._actions: Actions | None = None  # Of a Python world.
        self._latest: Any = None

    def watch(self, source: "Source") -> None:
        """Keeps each observation of a Python world as it was before the engine read it."""
        encode = source.codec.encode

        def remember(observation: Any) -> Any:
            self._latest = observation
            return encode(observation) if encode else observation

        source.codec.encode, self._actions = remember, source.codec.actions

    def __call__(self, state: str | list[float], allowed: list[bool]) -> int:
        observation = self._latest if self._actions else _native_observation(state)
        keywords = {"mask": np.array(allowed, np.int8)} if self._takes_mask else {}
        action = self._choose(observation, **keywords)
        if isinstance(action, str) and action in self._labels:
            return self._labels.index(action)
        actions = self._actions or Actions.of(len(allowed))
        return actions.encode(int(action) if isinstance(action, np.bool_) else action)


def _native_observation(state: str | list[float]) -> Any:
    """An array; or the number, the tuple or the text that a state's label spells."""
    if not isinstance(state, str):
        return np.array(state, np.float32)
    if not re.fullmatch(r"\d+(,\d+)*", state):
        return state
    return tuple(map(int, state.split(","))) if "," in state else int(state)


def _has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # Some built-in functions have no signature.
        return False

"""Action spaces, whose actions the engine numbers from 0."""

import math
import operator
from typing import Any

import numpy as np

from ._errors import InputError

MOST_ACTIONS = 65_536


class Actions:
    """A `Discrete` space, or a `MultiDiscrete` one flattened with its last part fastest."""

    def __init__(self, shape: list[int], sizes: list[int], starts: list[int]) -> None:
        self.shape, self.sizes, self.starts = shape, sizes, starts
        self.count = math.prod(sizes)
        if not 1 <= self.count <= MOST_ACTIONS:
            raise InputError(
                f"the action space has {self.count:,} actions in all, and qlearn takes 1 to "
                f"{MOST_ACTIONS:,}"
            )
        # Each is None where it would have nothing to do, which saves a call on every step.
        self.decode = self._decode if shape or starts != [0] else None
        self.expand_mask = self._expand_mask if shape else None

    @classmethod
    def of(cls, space: Any) -> "Actions":
        if isinstance(space, int | np.integer):
            return cls([], [int(space)], [0])
        from gymnasium import spaces

        if isinstance(space, spaces.Discrete):
            return cls([], [int(space.n)], [int(space.start)])
        if isinstance(space, spaces.MultiDiscrete):
            return cls(list(space.shape), space.nvec.ravel().tolist(), space.start.ravel().tolist())
        if isinstance(space, spaces.Box):
            raise InputError(
                f"the action space {space} is continuous, and Q-learning picks among a finite set "
                "of actions. Wrap the environment in gymnasium.wrappers.DiscretizeAction"
            )
        raise InputError(f"the action space must be Discrete or MultiDiscrete, not {space}")

    def encode(self, action: Any) -> int:
        try:
            if self.shape:
                digits = np.ravel(action) - self.starts
                return int(np.ravel_multi_index(tuple(digits), self.sizes))
            number = operator.index(action) - self.starts[0]
            if 0 <= number < self.count:
                return number
        except (TypeError, ValueError):
            pass
        raise InputError(f"{action!r} is not an action of this agent's action space")

    def _decode(self, number: int) -> Any:
        if not self.shape:
            return number + self.starts[0]
        return np.add(np.unravel_index(number, self.sizes), self.starts).reshape(self.shape)

    def _expand_mask(self, mask: Any) -> Any:
        """Takes one mask for each part, in a tuple or end to end, or one for all combinations."""
        if np.ndim(mask[0]) > 0:
            mask = np.concatenate(mask, axis=None)
        elif len(mask) == self.count == sum(self.sizes) and len(self.sizes) > 1:
            raise InputError(
                f"a mask of {self.count} could be for the parts of an action or for their "
                "combinations. Give a tuple with one mask for each part"
            )
        if len(mask) != sum(self.sizes):
            return mask
        combined = np.ones(())
        for part in np.split(np.asarray(mask), np.cumsum(self.sizes)[:-1]):
            combined = np.multiply.outer(combined, part)
        return combined.ravel()

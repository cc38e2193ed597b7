"""Observations as the engine takes them: a state's number, a key, a vector or an image."""

import functools
import json
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._actions import Actions
from ._errors import InputError
from ._images import Image
from ._keys import key_of

MASK_KEY = "action_mask"
MASK_IN_OBSERVATION = f'obs["{MASK_KEY}"]'
MOST_STATES = 2**63


class Part(NamedTuple):
    """One `Box`, `Discrete`, `MultiDiscrete` or `MultiBinary` within an observation."""

    path: list[Any]  # The keys and indices that lead to it.
    space: str
    shape: list[int]
    sizes: list[int]
    starts: list[int]

    def take(self, observation: Any) -> Any:
        try:
            for key in self.path:
                observation = observation[key]
        except (LookupError, TypeError):
            raise InputError(f"{self._name()} is missing, though the space has it") from None
        return observation

    def array(self, observation: Any) -> Any:
        part = self.take(observation)
        try:
            array = np.asarray(part)
        except ValueError:
            raise InputError(f"{self._name()} must be one array of numbers") from None
        if list(array.shape) != self.shape:
            raise InputError(
                f"{self._name()} has the shape {array.shape}, but it must have the shape "
                f"{tuple(self.shape)}"
            )
        return array

    def digits(self, observation: Any) -> list[int]:
        """Its whole numbers, each counted from 0."""
        values = (
            self.array(observation).ravel().tolist() if self.shape else [self.take(observation)]
        )
        digits = []
        for value, size, start in zip(values, self.sizes, self.starts, strict=True):
            is_number = isinstance(value, int) or _is_whole_number(value)
            if not (is_number and start <= value < start + size):
                raise InputError(
                    f"{self._name()} holds {value!r}, not a whole number from {start} to "
                    f"{start + size - 1}"
                )
            digits.append(int(value) - start)
        return digits

    def flat(self, observation: Any) -> Any:
        """Its share of `gymnasium.spaces.flatten`."""
        if self.space == "Box":
            return self.array(observation).ravel()
        digits = self.digits(observation)
        if self.space == "MultiBinary":
            return digits
        one_hot = np.zeros(sum(self.sizes))
        one_hot[np.cumsum([0, *self.sizes[:-1]]) + digits] = 1
        return one_hot

    def width(self) -> int:
        is_one_hot = self.space in ("Discrete", "MultiDiscrete")
        return sum(self.sizes) if is_one_hot else math.prod(self.shape)

    def _name(self) -> str:
        return "the observation" + "".join(f"[{key!r}]" for key in self.path)


class Codec:
    """How one pair of spaces maps to the engine's. Its JSON is saved with the policy."""

    def __init__(
        self,
        kind: str,
        parts: list[Part],
        actions: Actions,
        mask_source: str | None = None,
        image: Image | None = None,
    ) -> None:
        self.image = image
        self.kind, self.parts, self.actions, self.mask_source = kind, parts, actions, mask_source
        self.factors = [size for part in parts for size in part.sizes]
        self.states = math.prod(self.factors)
        self.space: Any = None
        self._is_whole = len(parts) == 1 and not parts[0].path

        # The engine reads a lone Box, or a Discrete that starts at 0, as it comes.
        self.encode: Callable[[Any], Any] | None
        self.shape = [sum(part.width() for part in parts)]
        if kind == "keyed":
            self.encode = self._key if parts else key_of
        elif image:
            convert = image.converter()
            self.encode = lambda observation: convert(parts[0].array(observation))
        elif self._is_whole and parts[0].space == "Box":
            self.encode, self.shape = None, parts[0].shape
        elif kind == "vector":
            self.encode = self._vector
        elif all(part.space == "Discrete" and part.path == [i] for i, part in enumerate(parts)):
            self._recent_state = functools.lru_cache(2**16)(self._state)
            self.encode = self._state_of_tuple
        else:
            is_plain = self._is_whole and not parts[0].shape and parts[0].starts == [0]
            self.encode = None if is_plain else self._state

    @classmethod
    def of(cls, observations: Any, actions: Any, algo: str | None = None) -> "Codec":
        """For Gymnasium's spaces, or counts. Any other kind of observation is keyed."""
        if isinstance(observations, int | np.integer):
            if observations < 1:
                raise InputError(f"a world needs at least one state, not {observations}")
            return cls("finite", [_discrete([], observations)], Actions.of(actions))
        found = [None] if observations is None else list(_parts_of(observations, []))
        parts = [part for part in found if part]
        has_mask = any(part.path == [MASK_KEY] for part in parts)
        parts = [part for part in parts if part.path != [MASK_KEY]] or parts
        is_table = algo and _native.is_table(algo)
        image = None
        if None in found:
            kind, parts = "keyed", []
        elif any(part.space == "Box" for part in parts):
            if len(parts) == 1 and not is_table:
                image = Image.of(parts[0].take(observations))
            kind = "image" if image else "vector"
        elif math.prod(size for part in parts for size in part.sizes) < MOST_STATES:
            kind = "finite"
        else:
            kind = "keyed" if is_table else "vector"
        codec = cls(
            kind, parts, Actions.of(actions), MASK_IN_OBSERVATION if has_mask else None, image
        )
        codec.space = observations
        return codec

    @classmethod
    def of_policy(cls, spaces: _native.Spaces) -> "Codec":
        if spaces.encoding:
            saved = json.loads(spaces.encoding)
            parts = [Part(**part) for part in saved["parts"]]
            image = saved["image"] and Image(**saved["image"])
            return cls(
                saved["kind"], parts, Actions(**saved["actions"]), saved["mask_source"], image
            )
        actions = Actions.of(spaces.actions)
        if spaces.image:
            box = Part([], "Box", list(spaces.image[:3]), [], [])
            return cls("image", [box], actions, None, Image(*spaces.image, False, 0, 255, True))
        if spaces.size:
            return cls("vector", [Part([], "Box", [spaces.size], [], [])], actions)
        return _NativeCodec(spaces, actions)

    def to_json(self) -> str:
        actions = {name: getattr(self.actions, name) for name in ("shape", "sizes", "starts")}
        parts = [part._asdict() for part in self.parts]
        return json.dumps(
            {
                "kind": self.kind,
                "parts": parts,
                "actions": actions,
                "mask_source": self.mask_source,
                "image": self.image and self.image._asdict(),
            }
        )

    def bounds(self) -> tuple[list[float], list[float]]:
        """The lowest and the highest vector."""
        low: list[float] = []
        high: list[float] = []
        for part in self.parts:
            space = part.take(self.space)
            low += space.low.ravel().tolist() if part.space == "Box" else [0] * part.width()
            high += space.high.ravel().tolist() if part.space == "Box" else [1] * part.width()
        return list(map(float, low)), list(map(float, high))

    def split(self, given: Any) -> Sequence[Any] | None:
        """The observations in a batch, or None if `given` is no batch.

        A batch is a list or array of observations, or a vector environment's tuple or dict of
        arrays.
        """
        if not self.parts:
            return given if isinstance(given, list) else None
        first = self.parts[0]
        if self._is_whole:
            axes = 0 if type(given) is int else getattr(given, "ndim", None)
            axes = np.ndim(given) if axes is None else axes
            return given if axes == len(first.shape) + 1 else None
        try:
            is_one = np.ndim(first.take(given)) <= len(first.shape)
        except ValueError:
            is_one = not isinstance(given, list)
        if is_one:
            return None
        if isinstance(given, list | np.ndarray):
            return given  # type: ignore[return-value]
        return [row_of(given, row) for row in range(len(first.take(given)))]

    def _state(self, observation: Any) -> int:
        state = 0
        for part in self.parts:
            for digit, size in zip(part.digits(observation), part.sizes, strict=True):
                state = state * size + digit
        return state

    def _state_of_tuple(self, observation: Any) -> int:
        try:
            return self._recent_state(observation)
        except TypeError:  # It is not hashable.
            return self._state(observation)

    def _key(self, observation: Any) -> int:
        return key_of(self._state(observation))

    def _vector(self, observation: Any) -> Any:
        return np.concatenate([part.flat(observation) for part in self.parts])


class _NativeCodec(Codec):
    """A native world's state is its number, its label, or the tuple that its label spells."""

    def __init__(self, spaces: _native.Spaces, actions: Actions) -> None:
        super().__init__("finite", [_discrete([], spaces.states)], actions)
        self._spaces = spaces
        self.encode = self._find

    def split(self, given: Any) -> Sequence[Any] | None:
        if type(given) is int:
            return None
        if isinstance(given, tuple):
            return list(zip(*given, strict=True)) if np.ndim(given[0]) else None
        return given if isinstance(given, list) or _has_axes(given) else None

    def _find(self, state: Any) -> Any:
        if type(state) is int:
            return state
        if isinstance(state, tuple | list) or _has_axes(state):
            state = ",".join(str(operator.index(digit)) for digit in state)
        if not isinstance(state, str):
            return state
        number = self._spaces.find_state(state)
        if number is None:
            raise InputError(f"there is no state '{state}'")
        return number


def row_of(batch: Any, row: int) -> Any:
    """One row of a vector environment's tuple or dict of arrays."""
    if isinstance(batch, dict):
        return {key: row_of(value, row) for key, value in batch.items()}
    return tuple(row_of(part, row) for part in batch) if isinstance(batch, tuple) else batch[row]


def _has_axes(value: Any) -> bool:
    return getattr(value, "ndim", 0) > 0


def _is_whole_number(value: Any) -> bool:
    array = np.asarray(value)
    return array.ndim == 0 and array.dtype.kind in "biuf" and float(array).is_integer()


def _discrete(path: list[Any], size: Any, start: Any = 0) -> Part:
    return Part(path, "Discrete", [], [int(size)], [int(start)])


def _parts_of(space: Any, path: list[Any]) -> Iterator[Part | None]:
    """In the order of `gymnasium.spaces.flatten`. None stands for a part of no fixed size."""
    from gymnasium import spaces

    if isinstance(space, spaces.Dict):
        for key, inner in space.items():
            yield from _parts_of(inner, [*path, key])
    elif isinstance(space, spaces.Tuple):
        for index, inner in enumerate(space):
            yield from _parts_of(inner, [*path, index])
    elif isinstance(space, spaces.Discrete):
        yield _discrete(path, space.n, space.start)
    elif isinstance(space, spaces.MultiDiscrete):
        sizes, starts = space.nvec.ravel().tolist(), space.start.ravel().tolist()
        yield Part(path, "MultiDiscrete", list(space.shape), sizes, starts)
    elif isinstance(space, spaces.MultiBinary):
        bits = math.prod(space.shape)
        yield Part(path, "MultiBinary", list(map(int, space.shape)), [2] * bits, [0] * bits)
    elif isinstance(space, spaces.Box):
        yield Part(path, "Box", list(space.shape), [], [])
    elif isinstance(space, spaces.Space):
        yield None
    else:
        raise InputError(
            "the observation space must be one of Gymnasium's, a count of states, or None for "
            f"hashable states, not {space!r}"
        )

"""A hashable state's 64-bit key. Unlike `hash`, it is the same in every process."""

import dataclasses
import enum
import hashlib
import numbers
from typing import Any

import numpy as np

from ._errors import InputError


def key_of(state: object) -> int:
    digest = hashlib.blake2b(_spell(state).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def _spell(state: Any) -> str:
    """The same text for states that are equal, such as 1, 1.0 and NumPy's 1."""
    if type(state) in (int, str, bytes) or state is None:
        return ascii(state)
    if isinstance(state, tuple | list):
        return f"({','.join(map(_spell, state))})"
    if isinstance(state, np.ndarray | np.generic):
        return _spell(state.tolist())
    if isinstance(state, numbers.Real):
        whole = isinstance(state, numbers.Integral) or float(state).is_integer()
        return str(int(state) if whole else float(state))  # type: ignore[call-overload]
    if isinstance(state, str):
        return ascii(str.__str__(state))
    if isinstance(state, enum.Enum):
        return f"{type(state).__name__}.{_spell(state.value)}"
    if isinstance(state, frozenset | set):
        return f"{{{','.join(sorted(map(_spell, state)))}}}"
    if isinstance(state, dict):
        return f"dict{{{','.join(sorted(map(_spell, state.items())))}}}"
    if dataclasses.is_dataclass(state):
        parts = [getattr(state, part.name) for part in dataclasses.fields(state) if part.compare]
        return type(state).__name__ + _spell(parts)
    raise InputError(
        f"a {type(state).__name__} has no key that lasts beyond this process. Describe the state "
        "by numbers, texts, tuples, sets, enums or dataclasses"
    )

"""Known models: Gymnasium's `P`, and arrays of probabilities and rewards."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError


class Table(NamedTuple):
    states: int
    actions: int
    # Rows of state, action, probability, next state, reward and terminated.
    outcomes: NDArray[np.float64]
    starts: dict[int, float]


def from_p(p: Any, starts: dict[int, float]) -> Table:
    """`p[state][action]` lists (probability, next state, reward, terminated)."""
    try:
        rows = [
            (state, action, probability, following, reward, terminated)
            for state, actions in _items(p)
            for action, outcomes in _items(actions)
            for probability, following, reward, terminated in outcomes
        ]
        outcomes = np.array(rows, dtype=np.float64)
        states = max(len(p), int(outcomes[:, [0, 3]].max()) + 1)
        return Table(states, int(outcomes[:, 1].max()) + 1, outcomes, starts)
    except (TypeError, ValueError, IndexError):
        raise InputError(
            "P[state][action] must list (probability, next state, reward, terminated), with states "
            "and actions numbered from 0. For arrays of probabilities, give the rewards too"
        ) from None


def from_arrays(transitions: Any, rewards: Any) -> Table:
    """`transitions[action][state, next]`, with rewards by state, by pair or by outcome."""
    matrices = _matrices(transitions, "transitions")
    actions, states = len(matrices), matrices[0].shape[0]
    is_by_outcome = getattr(rewards, "ndim", None) == 3 or (
        isinstance(rewards, list | tuple) and np.ndim(rewards[0]) == 2
    )
    if is_by_outcome:
        rewards = _matrices(rewards, "rewards")
        shape = (len(rewards), *rewards[0].shape)
    else:
        rewards = np.asarray(rewards.toarray() if _is_sparse(rewards) else rewards)
        shape = rewards.shape
    if shape not in [(states,), (states, actions), (actions, states, states)]:
        raise InputError(
            f"the rewards have the shape {shape}. For {states} states and {actions} actions it "
            f"must be ({states},), ({states}, {actions}) or ({actions}, {states}, {states})"
        )

    blocks = []
    for action, matrix in enumerate(matrices):
        rows, columns = matrix.nonzero()
        if len(rows) == 0:
            continue
        if is_by_outcome:
            paid = rewards[action][rows, columns]
        else:
            paid = rewards[rows] if len(shape) == 1 else rewards[rows, action]
        block = np.zeros((len(rows), 6))
        for index, column in enumerate([rows, action, matrix[rows, columns], columns, paid]):
            block[:, index] = np.ravel(column)
        blocks.append(block)
    return Table(states, actions, np.concatenate([np.zeros((0, 6)), *blocks]), {0: 1.0})


def _items(entries: Any) -> Iterable[tuple[Any, Any]]:
    return entries.items() if isinstance(entries, Mapping) else enumerate(entries)


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _matrices(stack: Any, name: str) -> list[Any]:
    matrices = [item.tocsr() if _is_sparse(item) else np.asarray(item) for item in stack]
    shapes = {matrix.shape for matrix in matrices}
    if len(shapes) != 1 or any(len(shape) != 2 or shape[0] != shape[1] for shape in shapes):
        raise InputError(
            f"the {name} must be one square matrix for each action, indexed [action][state, next "
            f"state], not {len(matrices)} of the shape {' or '.join(map(str, shapes))}"
        )
    return matrices

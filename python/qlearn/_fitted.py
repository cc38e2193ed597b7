"""An agent that was learned from a log, and so knows states and actions by the log's names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._agent import Agent
from ._errors import InputError
from ._results import Assessment, warn_of
from ._tables import to_arrow
from ._worlds import World


class Fitted(Agent):
    """What `fit` returns.

    A case is a label, a dict by the log's column names, or the state's parts in order. A batch is
    a list or array of cases, or a frame.
    """

    assessment: Assessment | None = None
    """What the log says of this policy, if `fit` made this agent."""

    def _adopt(self, native: _native.Agent, world: "World | None") -> None:
        super()._adopt(native, world)
        self._cases = _native.Cases(native)
        self._columns = self._cases.columns()
        labels = self.action_labels
        are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]*", label) for label in labels)
        self._actions: list[Any] = [int(label) if are_numbers else label for label in labels]

    def act(
        self, observation: Any, *, explore: bool = False, mask: Any = None, stream: int = 0
    ) -> Any:
        """The log's own name for the best action, or a list of them for a batch.

        None means no data: a state or category that the log never held. A number outside the log's
        range brings a `TrustWarning`.
        """
        if explore:
            self.observe()
        cases, is_batch = self._split(observation)
        actions, outside = [], []
        for q, action, doubts in self._look_up(cases, mask):
            if action is not None and q[action] == -np.inf:
                action = int(q.argmax()) if q.max() > -np.inf else None
            actions.append(None if action is None else self._actions[action])
            outside += [doubts] if doubts and action is not None else []
        warn_of(("outside", f"{doubts}, so the action is a guess") for doubts in outside[:1])
        return actions if is_batch else actions[0]

    def q_values(self, observation: Any, *, mask: Any = None) -> NDArray[np.float32]:
        """In the order of `action_labels`, with minus infinity where there is no data."""
        cases, is_batch = self._split(observation)
        q = np.array([row for row, _, _ in self._look_up(cases, mask)], np.float32)
        return q.reshape(-1, len(self._actions)) if is_batch else q[0]

    def observe(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("a fitted agent does not go on learning. Add to its log, and fit again")

    def _split(self, given: Any) -> tuple[list[Any], bool]:
        if hasattr(given, "columns"):
            return to_arrow(given).to_pylist(), True
        if hasattr(given, "keys"):
            return [dict(given)], False
        if isinstance(given, tuple) or not _is_sequence(given):
            return [given], False
        is_batch = self._spaces.parts == 1 or all(
            _is_sequence(case) or isinstance(case, Mapping) for case in given
        )
        return list(given) if is_batch else [given], is_batch

    def _look_up(
        self, cases: list[Any], masks: Any
    ) -> Iterator[tuple[NDArray[np.float32], int | None, str]]:
        shape = len(cases), len(self._actions)
        allowed = np.broadcast_to(True if masks is None else masks, shape)
        for case, mask in zip(cases, allowed, strict=True):
            if isinstance(case, Mapping):
                if missing := [name for name in self._columns if name not in case]:
                    raise InputError(f"the case has no '{missing[0]}', which the state needs")
                case = [case[name] for name in self._columns]
            q, action, doubts = self._cases.look_up(list(_spell(case)))
            yield np.where(mask, q, -np.inf).astype(np.float32), action, doubts


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _spell(case: Any) -> Iterator[str]:
    if _is_sequence(case):
        for part in case:
            yield from _spell(part)
    else:
        yield "" if case is None else str(case).strip()

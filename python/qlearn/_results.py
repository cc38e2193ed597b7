"""What training and evaluating report."""

import json
import math
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from ._errors import TrustWarning


class Score(NamedTuple):
    """How a greedy policy did in fresh episodes.

    `mean` is the undiscounted return, `low` and `high` its 95% interval, and `length` the mean
    count of steps. `cut` episodes seemed endless, and `guessed` ones met a state that a table does
    not know.
    """

    episodes: int
    mean: float
    low: float
    high: float
    length: float
    cut: int
    guessed: int


class Doubt(NamedTuple):
    """A reason not to trust a result."""

    code: str
    message: str


class Result(NamedTuple):
    """What a training run did: the keys of `qlearn train --json`."""

    run: str | None
    world: str
    algo: str
    steps: int
    episodes: int
    updates: int
    train_seconds: float
    steps_per_second: float
    stopped: str
    train_mean: float | None
    value: float | None
    eval: Score
    optimal_value: float | None
    policy_value: float | None
    warnings: list[Doubt]


class Progress(NamedTuple):
    """Where a run stands. `share_done` is known if the run has a set length."""

    steps: int
    episodes: int
    share_done: float | None
    train_seconds: float
    epsilon: float
    train_mean: float | None
    eval_mean: float | None


def read_score(keys: dict[str, Any]) -> Score:
    if keys["low"] is None:  # JSON has no infinity.
        keys |= {"low": -math.inf, "high": math.inf}
    return Score._make(keys[name] for name in Score._fields)


def read_result(text: str) -> Result:
    keys = json.loads(text)
    keys["eval"] = read_score(keys["eval"])
    keys["warnings"] = [Doubt(**doubt) for doubt in keys["warnings"]]
    return Result._make(keys.get(name) for name in Result._fields)


def warn_of(doubts: Iterable[tuple[str, str]]) -> None:
    """Warns at the line that called the caller."""
    for code, message in doubts:
        warnings.warn(f"({code}) {message}", TrustWarning, stacklevel=3)

"""What training and evaluating report."""

import json
import math
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from ._errors import TrustWarning

# The engine's Order.
GO_ON, STOP, INTERRUPT = range(3)


class Score(NamedTuple):
    """How a greedy policy did in fresh episodes.

    `mean` is the undiscounted return, `low` and `high` its 95% interval, and `length` the mean
    count of steps. `cut` episodes seemed endless, and `guessed` ones met a state that a table does
    not know. `unseen` ones were cut at a state that a fitted policy has no data on.
    """

    episodes: int
    mean: float
    low: float
    high: float
    length: float
    cut: int
    guessed: int
    unseen: int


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
    threshold: float | None
    trace: list[str] | None
    warnings: list[Doubt]


class Estimate(NamedTuple):
    """A mean from a log, and its 95% interval. Each is None where the data cannot support it."""

    mean: float | None
    low: float | None
    high: float | None


class Coverage(NamedTuple):
    """How well a log backs a policy. Only a table has all of these."""

    states: int | None
    pairs: int | None
    thin_steps: float | None
    compared: float | None
    agreement: float


class Assessment(NamedTuple):
    """What a log says of a policy: the keys of `qlearn fit --json`. It prints as `fit` does."""

    rows: int
    episodes: int
    cut: int
    columns: dict[str, list[str]]
    unused: list[str]
    notes: list[str]
    gamma: float
    estimate: Estimate
    importance: Estimate | None
    effective_episodes: float | None
    logged: Estimate
    logged_return: float
    coverage: Coverage
    warnings: list[Doubt]
    text: str

    def __str__(self) -> str:
        return self.text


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
    return result_of(json.loads(text))


def result_of(keys: dict[str, Any]) -> Result:
    keys["eval"] = read_score(keys["eval"])
    keys["warnings"] = [Doubt(**doubt) for doubt in keys["warnings"]]
    return Result._make(keys.get(name) for name in Result._fields)


def read_assessment(report: str, text: str) -> Assessment:
    keys = json.loads(report) | {"text": text}
    for name in ("estimate", "importance", "logged"):
        keys[name] = keys[name] and Estimate(**keys[name])
    keys["coverage"] = Coverage(**keys["coverage"])
    keys["warnings"] = [Doubt(**doubt) for doubt in keys["warnings"]]
    return Assessment._make(keys[name] for name in Assessment._fields)


def warn_of(doubts: Iterable[tuple[str, str]]) -> None:
    """Warns at the line that called the caller."""
    for code, message in doubts:
        warnings.warn(f"({code}) {message}", TrustWarning, stacklevel=3)

"""What seeds and sweeps report."""

import functools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._agent import Agent
from ._results import Doubt, Result, result_of
from ._settings import from_texts
from ._worlds import World


@dataclass(frozen=True)
class Origin:
    """Where runs came from, and the temporary folder, if any, that lasts as long as they do."""

    world: "World | None"
    scratch: object


@dataclass(frozen=True)
class Seeds:
    """One combination of settings, over several seeds.

    `iqm` is the interquartile mean of the finished runs' scores, and `low` and `high` its 95%
    bootstrap interval. All are NaN if no run finished. `settings` are those that a sweep varied.
    """

    settings: dict[str, Any]
    iqm: float
    low: float
    high: float
    runs: list[Result] = field(repr=False)
    failed: dict[int, str]
    """Each failed seed's error."""
    is_leader: bool
    """It is a sweep's best, or cannot be told from the best."""
    warnings: list[Doubt] = field(repr=False)
    _origin: Origin = field(repr=False)
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text or repr(self)

    @functools.cached_property
    def agents(self) -> list[Agent]:
        """One for each of `runs`."""
        world = self._origin.world
        agents = [Agent._of(_native.Agent.load(str(run.run), {}), world) for run in self.runs]
        for agent, run in zip(agents, self.runs, strict=True):
            agent.result = run
        return agents


@dataclass(frozen=True)
class Sweep:
    """Combinations of settings, the best first. It prints as `qlearn sweep` does."""

    ranking: list[Seeds]
    winner: Seeds
    """The best again, on seeds that had no part in choosing it."""
    warnings: list[Doubt]
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def read_many(report: str, text: str, origin: Origin) -> Seeds | Sweep:
    keys = json.loads(report)
    if "ranking" not in keys:
        return _seeds_of(keys, origin, text)
    ranking = [_seeds_of(entry, origin) for entry in keys["ranking"]]
    return Sweep(ranking, _seeds_of(keys["winner"], origin), _doubts_in(keys), text)


def _seeds_of(keys: dict[str, Any], origin: Origin, text: str = "") -> Seeds:
    def number(name: str, unbounded: float) -> float:  # JSON has no infinity.
        if keys["iqm"] is None:
            return math.nan
        return unbounded if keys[name] is None else float(keys[name])

    return Seeds(
        settings=from_texts(keys.get("settings", {})),
        iqm=number("iqm", math.nan),
        low=number("low", -math.inf),
        high=number("high", math.inf),
        runs=[result_of(run) for run in keys["runs"]],
        failed={run["seed"]: run["error"] for run in keys["failed"]},
        is_leader=keys.get("leader", True),
        warnings=_doubts_in(keys),
        _origin=origin,
        _text=text,
    )


def _doubts_in(keys: Mapping[str, Any]) -> list[Doubt]:
    return [Doubt(**doubt) for doubt in keys.get("warnings", [])]

"""The agent: a thin layer that turns Python's values into the engine's."""

import html
import json
import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._compare import Comparison, Rule
from ._errors import InputError
from ._metrics import Metrics, read_metrics
from ._results import Assessment, Result, Score, read_assessment, read_score, warn_of
from ._settings import Setting, Texts, from_texts, of_world, to_texts
from ._spaces import MASK_IN_OBSERVATION, MASK_KEY, Codec
from ._tables import open_log
from ._worlds import World, open_task

_Self = TypeVar("_Self", bound="Agent")
_UPDATES_BETWEEN_SIGNALS = 16


class Agent:
    """A policy that can act, be scored and saved, and go on learning.

    `train`, `solve` and `load` return one. Make one yourself to own the loop:

        agent = qlearn.Agent(env.observation_space, env.action_space)
        action = agent.act(obs, explore=True)
        agent.observe(obs, action, reward, next_obs, terminated, truncated)

    Args:
        observation_space: Gymnasium's, a count of states, or None for any hashable states.
        action_space: `Discrete`, `MultiDiscrete`, or a count of actions.
        settings: those of `train` that steer learning. `envs` is the count of streams (64).
    """

    result: Result | None = None
    """What `train` did, if it made this agent."""

    def __init__(self, observation_space: Any, action_space: Any, **settings: Setting) -> None:
        texts = to_texts(settings)
        codec = Codec.of(observation_space, action_space, texts.get("algo"))
        self._adopt(_native.Agent.new(codec, texts), None)

    @classmethod
    def _of(cls: type[_Self], native: _native.Agent, world: "World | None" = None) -> _Self:
        agent = cls.__new__(cls)
        agent._adopt(native, world)
        return agent

    def _adopt(self, native: _native.Agent, world: "World | None") -> None:
        self._native, self._world = native, world
        self._spaces = native.spaces()
        self._codec = Codec.of_policy(self._spaces)
        self._actor = _native.Actor(native, self._codec)
        self._observes_mask = self._codec.mask_source == MASK_IN_OBSERVATION

    def __repr__(self) -> str:
        return f"<qlearn.{type(self).__name__} for {self._spaces.describe()}>"

    def _repr_html_(self) -> str:
        """The report, in a frame that keeps its script and styles away from the notebook's."""
        return (
            '<iframe title="qlearn report" sandbox="allow-scripts" '
            'style="width: 100%; height: 720px; border: 0" '
            f'srcdoc="{html.escape(self._native.page())}"></iframe>'
        )

    @property
    def metrics(self) -> Metrics:
        """The learning curve of `train`: the columns of metrics.csv, with NaN in their gaps."""
        return read_metrics(self._native.metrics())

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force, defaults included."""
        return from_texts(self._native.settings())

    @property
    def mask_source(self) -> str | None:
        """Where the environment said which actions are allowed, if it did."""
        return self._codec.mask_source

    @property
    def action_labels(self) -> list[str]:
        """The world's name for each action, in the order of `q_values`."""
        return [self._spaces.action_label(action) for action in range(self._spaces.actions)]

    def act(
        self, observation: Any, *, explore: bool = False, mask: Any = None, stream: int = 0
    ) -> Any:
        """The best action for an observation, or an array of them for a batch.

        Args:
            observation: one, or a batch as a list, an array or a vector environment gives it.
            explore: choose so as to learn, not greedily.
            mask: 1 for each allowed action and 0 for any other; one row each for a batch.
            stream: which actor explores. The rows of a batch take the streams from here up.
        """
        batch = self._codec.split(observation)
        if batch is not None:
            return np.array(
                [
                    self.act(row, explore=explore, mask=allowed, stream=stream + index)
                    for index, (row, allowed) in enumerate(_with_masks(batch, mask))
                ],
                dtype=np.int64,
            )
        if self._observes_mask and mask is None:
            mask = observation[MASK_KEY]
        action = self._actor.act(observation, mask, bool(explore), stream)
        decode = self._codec.actions.decode
        return decode(action) if decode else action

    def observe(
        self,
        observation: Any,
        action: Any,
        reward: Any,
        next_observation: Any,
        terminated: Any,
        truncated: Any = False,
        *,
        next_mask: Any = None,
        stream: int = 0,
    ) -> None:
        """Learns from one step. Where an episode ended, `next_observation` is its last one.

        Several actors can share an agent, each under its own `stream`.
        """
        if self._observes_mask and next_mask is None:
            next_mask = next_observation[MASK_KEY]
        number = self._codec.actions.encode(action)
        self._actor.observe(
            observation, number, reward, next_observation, terminated, truncated, next_mask, stream
        )

    def learn(self, updates: int = 1) -> None:
        """Makes further updates from remembered experience, as for `train_every=0`."""
        while updates > _UPDATES_BETWEEN_SIGNALS:
            self._native.learn(_UPDATES_BETWEEN_SIGNALS)
            updates -= _UPDATES_BETWEEN_SIGNALS
        self._native.learn(updates)

    def q_values(self, observation: Any, *, mask: Any = None) -> NDArray[np.float32]:
        """Each action's value, in one row for each observation of a batch.

        An action that is known not to be allowed has minus infinity.
        """
        batch = self._codec.split(observation)
        rows = [(observation, mask)] if batch is None else list(_with_masks(batch, mask))
        q = np.empty((len(rows), self._spaces.actions), np.float32)
        for values, (row, allowed) in zip(q, rows, strict=True):
            is_inside = self._observes_mask and allowed is None
            self._actor.q_values(row, row[MASK_KEY] if is_inside else allowed, values)
        return q[0] if batch is None else q

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
    ) -> tuple[NDArray[np.int64], Any]:
        """`act` in Stable-Baselines3's protocol, so that its `evaluate_policy` takes an agent."""
        return np.asarray(
            self.act(observation, explore=not deterministic, mask=action_masks)
        ), state

    def evaluate(
        self, world: "World | None" = None, episodes: int = 100, **settings: Setting
    ) -> Score:
        """Plays fresh greedy episodes, by default in the world that the agent learned in.

        The settings are `seed`, `max_episode_steps`, `record` and those that shape a world.
        """
        task, texts = self._open_to_play(world, episodes, settings, {"seed", "record"})
        score, doubts = _native.evaluate(self._native, task, texts)
        warn_of(doubts)
        return read_score(json.loads(score))

    def compare(
        self,
        other: "Agent | Callable[..., Any]",
        world: "World | None" = None,
        episodes: int = 100,
        **settings: Setting,
    ) -> Comparison:
        """Plays each seed with both this agent and another, or a rule of your own.

        A rule takes an observation and returns an action. If it has a parameter `mask`, that gets
        1 for each allowed action. The settings are those of `evaluate`, but for `record`.
        """
        if isinstance(other, Agent):
            task, texts = self._open_to_play(world, episodes, settings, {"seed"})
            *numbers, doubts = _native.compare(self._native, other._native, task, texts)
        else:
            rule = Rule(other, self.action_labels)
            task, texts = self._open_to_play(world, episodes, settings, {"seed"}, rule.watch)
            *numbers, doubts = _native.compare(self._native, rule, task, texts)
        warn_of(doubts)
        return Comparison._make(numbers)

    def _open_to_play(
        self,
        world: "World | None",
        episodes: int,
        settings: dict[str, Setting],
        also_used: set[str],
        prepare: Callable[[Any], object] = lambda source: None,
    ) -> tuple[_native.Task, Texts]:
        texts = to_texts(settings)
        if unused := texts.keys() - of_world(texts).keys() - also_used:
            raise InputError(
                f"an evaluation does not use {', '.join(sorted(unused))}. Leave it out"
            )
        own = self._native.settings()
        if world is None:
            world, texts = self._world or self._native.world(), of_world(own) | texts
            if world == "" or self._spaces.parts:
                raise InputError("this agent has no world of its own. Pass one to evaluate in")
        task = open_task(world, texts | {"algo": own.get("algo", "q")}, prepare)
        return task, texts | to_texts({"eval_episodes": episodes})

    def assess(self, log: Any, **settings: Setting) -> Assessment:
        """Estimates the policy's value from a log, in any form that `fit` takes.

        The settings are `columns`, `gamma`, `max_episode_steps`, `seed` and those of a network.
        """
        assessment = read_assessment(
            *_native.assess(self._native, *open_log(log), to_texts(settings))
        )
        warn_of(assessment.warnings)
        return assessment

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a run folder, which must be new or empty. `load` and the command line open it."""
        self._native.save(folder)

    def export(self, file: str | os.PathLike[str], format: str | None = None) -> None:
        """Writes the policy to a new file that needs no qlearn.

        The format is `csv`, `onnx` or `c`, by default as the file's ending says (`.h` for `c`).
        """
        ending = os.path.splitext(file)[1].lower()
        name = format or ("c" if ending == ".h" else ending[1:])
        if name not in _native.Format.__members__:
            raise InputError(f"the format must be csv, onnx or c, not '{name}'")
        self._native.export(_native.Format[name], file)


class Solution(Agent):
    """The exact optimum of a known model, as an agent and as arrays in double precision."""

    value: float
    """Of the start."""
    error_bound: float
    """On every value."""
    values: NDArray[np.float64]
    """One for each state."""
    q: NDArray[np.float64]
    """Indexed [state, action], with minus infinity where the action is not allowed."""
    policy: NDArray[np.int32]
    """Each state's action, or -1 at an end."""


def _with_masks(batch: Any, masks: Any) -> Iterable[tuple[Any, Any]]:
    if masks is None:
        return ((row, None) for row in batch)
    if len(masks) != len(batch):
        raise InputError(f"a batch of {len(batch)} needs as many masks, not {len(masks)}")
    return zip(batch, masks, strict=True)

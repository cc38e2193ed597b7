"""A slow environment as Ray actors, behind Gymnasium's vector interface."""

import logging
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import ray
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from ._errors import Error
from ._ray import join
from ._settings import Texts
from ._vector import LOST

_MOST_DEATHS = 10  # Of one worker, with no episode finished in between.


class _Answer(NamedTuple):
    observation: Any
    reward: Any
    terminated: Any
    truncated: Any
    info: dict[str, Any]
    mask: Any


class _Simulator:
    """Some lanes' environments. Calls and answers are bytes, which Ray passes on fastest."""

    def __init__(self) -> None:
        self._envs: dict[int, Any] = {}
        self._ended: set[int] = set()

    def reset(self, make: Callable[[], Any], seeds: dict[int, int | None]) -> bytes:
        self._envs |= {lane: make() for lane in seeds if lane not in self._envs}
        return pickle.dumps({lane: self._begin(lane, seed) for lane, seed in seeds.items()})

    def step(self, actions: bytes) -> bytes:
        pairs = zip(self._envs, pickle.loads(actions), strict=True)
        return pickle.dumps({lane: self._advance(lane, action) for lane, action in pairs})

    def close(self) -> None:
        for env in self._envs.values():
            env.close()

    def _begin(self, lane: int, seed: int | None) -> _Answer:
        self._ended.discard(lane)
        observation, info = self._envs[lane].reset(seed=seed)
        return self._answer(lane, observation, 0.0, False, False, info)

    def _advance(self, lane: int, action: Any) -> _Answer:
        if lane in self._ended:
            return self._begin(lane, None)
        answer = self._answer(lane, *self._envs[lane].step(action))
        if answer.terminated or answer.truncated:
            self._ended.add(lane)
        return answer

    def _answer(self, lane: int, *step: Any) -> _Answer:
        env = self._envs[lane]
        has_masks = env.has_wrapper_attr("action_masks")
        return _Answer._make([*step, env.get_wrapper_attr("action_masks")() if has_masks else None])


class Actors(VectorEnv):
    """Steps as `AsyncVectorEnv` does. A dead actor is replaced, and `info[LOST]` has its lanes."""

    def __init__(self, like: Any, make: Callable[[], Any], lanes: int, settings: Texts) -> None:
        join(settings)
        self.num_envs = lanes
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space = like.observation_space
        self.single_action_space = like.action_space
        self.observation_space = batch_space(like.observation_space, lanes)
        self.action_space = batch_space(like.action_space, lanes)

        # A simulator may well spend its time waiting, so it reserves no core.
        options = {"num_cpus": 0, "scheduling_strategy": "SPREAD", "enable_task_events": False}
        self._class = ray.remote(**options)(_Simulator)
        self._make = ray.put(make)
        shares = np.array_split(np.arange(lanes), int(settings["workers"]))
        self._shares: list[list[int]] = [share.tolist() for share in shares]
        self._actors = [self._class.remote() for _ in shares]
        self._deaths = [0] * len(shares)
        self._latest: dict[int, _Answer] = {}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        chosen = options["reset_mask"] if options else [True] * self.num_envs

        def seeds_of(share: list[int]) -> dict[int, int | None]:
            return {lane: None if seed is None else seed + lane for lane in share if chosen[lane]}

        pairs = zip(self._actors, self._shares, strict=True)
        calls = [actor.reset.remote(self._make, seeds_of(share)) for actor, share in pairs]
        lost = self._collect(calls)
        observations, *_, info = self._batch()
        return observations, info | {LOST: lost}

    def step(self, actions: Any) -> Any:
        plain = actions.tolist() if actions.ndim == 1 else actions
        lost = self._collect(
            [
                actor.step.remote(pickle.dumps([plain[lane] for lane in share]))
                for actor, share in zip(self._actors, self._shares, strict=True)
            ]
        )
        *batch, info = self._batch()
        return *batch, info | {LOST: lost}

    def action_masks(self) -> list[Any]:
        return [answer.mask for answer in self._latest.values()]

    def close_extras(self, **_: Any) -> None:
        if ray.is_initialized():
            calls = [actor.close.remote() for actor in self._actors]
            ray.wait(calls, num_returns=len(calls), timeout=10)
            for actor in self._actors:
                ray.kill(actor)

    def _collect(self, calls: list[Any]) -> set[int]:
        """Takes one answer from each worker, and returns the lanes of those that had died."""
        lost: set[int] = set()
        while True:
            try:
                replies = ray.get(calls)
                break
            except ray.exceptions.RayActorError:
                for worker in filter(lambda worker: _has_died(calls[worker]), range(len(calls))):
                    calls[worker] = self._replace(worker)
                    lost.update(self._shares[worker])
        for worker, reply in enumerate(replies):
            answers = pickle.loads(reply)
            self._latest |= answers
            if any(answer.terminated or answer.truncated for answer in answers.values()):
                self._deaths[worker] = 0
        return lost

    def _replace(self, worker: int) -> Any:
        self._deaths[worker] += 1
        if self._deaths[worker] >= _MOST_DEATHS:
            raise Error(f"worker {worker} died {_MOST_DEATHS} times without finishing an episode")
        logging.getLogger("qlearn").warning(
            "Worker %d died. Its episode is cut, and a new worker takes over.", worker
        )
        ray.kill(self._actors[worker])
        self._actors[worker] = self._class.remote()
        seeds = {lane: int(self.np_random.integers(2**30)) for lane in self._shares[worker]}
        return self._actors[worker].reset.remote(self._make, seeds)

    def _batch(self) -> tuple[Any, ...]:
        observations, rewards, *ends, infos, _ = zip(*self._latest.values(), strict=True)
        info: dict[str, Any] = {}
        for lane, own in enumerate(infos):
            info = self._add_info(info, own, lane)
        space = self.single_observation_space
        empty: Any = create_empty_array(space, self.num_envs)
        batch = concatenate(space, observations, empty)
        return batch, np.array(rewards, float), *np.array(ends, bool), info


def _has_died(call: Any) -> bool:
    try:
        ray.get(call)
    except ray.exceptions.RayActorError:
        return True
    return False

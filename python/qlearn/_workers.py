"""A slow environment, stepped in several processes at once."""

import functools
import os
import signal
from collections.abc import Callable
from typing import Any

from gymnasium.vector import AsyncVectorEnv

from ._errors import Error, InputError
from ._gym import Source, portable
from ._settings import Texts
from ._worlds import require_ray


def spread(source: Source, settings: Texts) -> None:
    """Shares the source's lanes out among workers. None starts until a world opens."""
    if source.is_vector:
        raise InputError("a vector environment steps its own copies. Leave workers out")
    if source.make is None:
        raise InputError(
            "workers need a way to make copies of the environment. Pass a function that makes one"
        )
    if not source.env.observation_space.is_np_flattenable:
        raise InputError("workers need observations of a fixed size. Leave workers out")
    count, make = int(settings["workers"]), portable(source.make, source)
    lanes = int(settings.get("envs", count))
    if lanes < count or (lanes > count and "ray" not in settings):
        raise InputError(
            f"envs cannot be {lanes} with {count} workers: each steps one environment, or on Ray "
            "one or more"
        )
    if "ray" in settings:
        require_ray()
        from ._ray_env import Actors

        source.vectorize(lanes, functools.partial(Actors, source.env, make, lanes, settings))
    else:
        source.vectorize(count, functools.partial(Processes, make, count))


class Processes(AsyncVectorEnv):
    """Gymnasium's own, but Ctrl-C is left to the learner, and a dead process is named."""

    def __init__(self, make: Callable[[], Any], count: int) -> None:
        super().__init__([functools.partial(_make_in_worker, make, os.getpid())] * count)

    def step(self, actions: Any) -> Any:
        try:
            return super().step(actions)
        except (EOFError, ConnectionError) as error:
            for process in self.processes:
                process.kill()
            self.closed = True
            raise Error(
                "a worker's process died. Resume the run, or use ray local, which replaces one"
            ) from error


def _make_in_worker(make: Callable[[], Any], learner: int) -> Any:
    if os.getpid() != learner:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return make()

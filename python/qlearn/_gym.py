"""Gymnasium environments as the engine's worlds."""

import functools
import logging
import pickle
import weakref
from collections.abc import Callable
from typing import Any

import cloudpickle
import gymnasium as gym
import numpy as np
from gymnasium.vector import AsyncVectorEnv, VectorEnv

from . import _gym_model
from ._errors import InputError
from ._masks import MASK_READERS, find_mask_source
from ._models import Table
from ._settings import Texts, read_world_arg
from ._spaces import Codec
from ._vector import Lanes


class Loan:
    """Environments that go back among the idle ones when their world closes."""

    def __init__(self, envs: list[Any], idle: list[Any]) -> None:
        self.envs = envs
        weakref.finalize(self, idle.extend, envs[::-1])


class Source:
    """An environment, a way to make more if there is one, and all that the engine asks of them.

    The first world to open is the one that learns, and it gets the first environment.
    """

    is_arcade = False

    def __init__(
        self, name: str, envs: list[Any], make: Callable[[], Any] | None, settings: Texts
    ) -> None:
        self.name, self.env = name, envs[0]
        self._idle, self.make = envs[::-1], make
        self.own: list[Any] = []  # Those to close.
        weakref.finalize(self, _close, self.own)

        env = self.env
        self.is_vector = isinstance(env, VectorEnv)
        self.one_copy = make is None
        self.fixed_lanes = env.num_envs if self.is_vector else int(self.one_copy)
        prefix = "single_" if self.is_vector else ""
        spaces = [getattr(env, f"{prefix}{kind}_space") for kind in ("observation", "action")]
        self.codec = Codec.of(spaces[0], spaces[1], settings.get("algo"))
        self.codec.mask_source = self.codec.mask_source or find_mask_source(env, self.is_vector)
        self.mask_of = MASK_READERS.get(self.codec.mask_source)
        if self.mask_of:
            logging.getLogger("qlearn").info("Allowed actions come from %s", self.codec.mask_source)

        spec = env.spec
        if spec is None and self.is_vector and hasattr(env.unwrapped, "call"):
            spec = env.unwrapped.call("spec")[0]
        self.time_limit = max(getattr(spec, "max_episode_steps", None) or 0, 0)
        self.reward_threshold = getattr(spec, "reward_threshold", None)
        asked = int(settings.get("max_episode_steps", self.time_limit))
        if self.time_limit and not 0 < asked <= self.time_limit:
            raise InputError(
                f"this environment cuts its own episodes at {self.time_limit} steps, so "
                f"max_episode_steps cannot be {asked}. Give that to gymnasium.make instead"
            )
        self.table = self._exact_table(envs)

    def lend(self, count: int) -> Loan:
        if self.make is None:
            return Loan([self.env], [])
        while len(self._idle) < count:
            self.own.append(self.make())
            self._idle.insert(0, self.own[-1])
        return Loan([self._idle.pop() for _ in range(count)], self._idle)

    def vectorize(self, lanes: int, make: Callable[[], Any]) -> None:
        """From now on, its worlds are the vector environments that `make` returns."""
        self._idle, self.make, self.is_vector, self.fixed_lanes = [], make, True, lanes

    def open_lanes(self, _count: int, seed: int) -> Lanes:
        return Lanes(self.lend(1), self.codec.mask_source, seed)

    def _exact_table(self, envs: list[Any]) -> Table | None:
        if _gym_model.why_no_table(self.env, self.codec):
            return None
        if not all(_is_alike(env.unwrapped.P, self.env.unwrapped.P) for env in envs[1:]):
            return None
        try:
            table = _gym_model.table_of(self.env)
        except InputError:  # This P means something else.
            return None
        return table if _gym_model.is_exact(table, self.env, self.codec) else None


def source_of_id(name: str, settings: Texts) -> Source:
    keywords = read_world_arg(settings.get("world_arg", ""))
    if "max_episode_steps" in settings:
        keywords["max_episode_steps"] = int(settings["max_episode_steps"]) or -1
    make = functools.partial(
        gym.make, name.removeprefix("gym:"), **{"disable_env_checker": True} | keywords
    )
    try:
        env = make()
    except (gym.error.Error, ModuleNotFoundError) as error:
        raise InputError(f"Gymnasium cannot make {name}: {error}") from error
    except (TypeError, KeyError) as error:
        if "world_arg" not in settings:
            raise
        raise InputError(f"{name} does not take this world_arg: {error}") from error
    source = Source(name, [env], make, settings)
    source.own.append(env)
    return source


def is_id(name: str) -> bool:
    """Whether it names a module, or is a registered id with its own version, another or none."""
    stem = name.rsplit("-v", 1)[0]
    return ":" in name or any(known.rsplit("-v", 1)[0] == stem for known in gym.registry)


def source_of(world: Any, settings: Texts) -> Source:
    """For an environment or a factory."""
    if "world_arg" in settings:
        raise InputError("world_arg is for an id. This environment is made already")
    is_given = isinstance(world, gym.Env | VectorEnv)
    env = world if is_given or not callable(world) else world()
    if not isinstance(env, gym.Env | VectorEnv):
        raise InputError(
            "a world is a name, a file, a gymnasium.Env, a VectorEnv, or a function that makes "
            f"one, not an object of type {type(env).__name__}"
        )
    make = _remaker(env) if is_given else world
    spare = make() if make else env
    # Reading a spec caches it in each wrapper, so both are read before they are compared.
    is_twin = spare is not env and _is_alike(env.spec, spare.spec) and _is_alike(env, spare)
    is_shared = spare.unwrapped is env.unwrapped
    has_copies = not is_shared if not is_given else is_twin
    name = f"<{type(env.unwrapped).__name__}>"
    if is_twin and _is_as_registered(env):
        name = f"gym:{env.spec.id}"  # type: ignore[union-attr]
    source = Source(
        name, [env, spare] if has_copies else [env], make if has_copies else None, settings
    )
    if not is_shared:
        source.own += [spare] if is_given else [env, spare]
    return source


def pickled(world: Any) -> bytes:
    """An environment or a factory, for another process."""
    remedy = "Pass a function that makes the environment from plain values"
    try:
        content: bytes = cloudpickle.dumps(world)
    except (TypeError, ValueError, RuntimeError, pickle.PicklingError) as error:
        raise InputError(f"this world cannot go to another process: {error}. {remedy}") from error
    # Some environments pickle only the arguments that they were made with.
    if isinstance(world, gym.Env | VectorEnv) and not _is_alike(world, pickle.loads(content)):
        raise InputError(f"a copy of this environment would differ from it. {remedy}")
    return content


def portable(make: Callable[[], Any], source: Source) -> Callable[[], Any]:
    """`make`, for a new process, which knows nothing of the ids that a script has registered."""
    spec = source.env.spec
    names_module = ":" in source.name.removeprefix("gym:")
    if names_module or spec is None or spec.id not in gym.registry:
        return make
    return functools.partial(_register_and_make, gym.registry[spec.id], make)


def _register_and_make(spec: Any, make: Callable[[], Any]) -> Any:
    gym.registry[spec.id] = spec
    return make()


def _remaker(env: Any) -> Callable[[], Any] | None:
    """Makes more from the spec, unless a wrapper, a window or another process is part of it."""
    spec = env.spec
    if spec is None or spec.additional_wrappers or env.render_mode or spec.entry_point is None:
        return None
    if not isinstance(env, VectorEnv):
        return functools.partial(gym.make, spec)
    is_plain = env is env.unwrapped and not isinstance(env, AsyncVectorEnv)
    return functools.partial(gym.make_vec, spec) if is_plain else None


def _is_as_registered(env: Any) -> bool:
    known = gym.registry.get(env.spec.id) if env.spec else None
    return (
        known is not None
        and not env.spec.additional_wrappers
        and _is_alike(known.kwargs, env.spec.kwargs)
        and known.max_episode_steps == env.spec.max_episode_steps
    )


def _is_alike(a: Any, b: Any) -> bool:
    """Whether their plain data is equal: a spec knows nothing of changes made after `make`."""
    if type(a) is not type(b):
        return False
    if isinstance(a, gym.Env | VectorEnv):
        return _is_alike(vars(a), vars(b))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(_is_alike(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_is_alike, a, b))
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b)
    return bool(a == b) if isinstance(a, int | float | str | np.generic | gym.Space) else True


def _close(envs: list[Any]) -> None:
    for env in envs:
        env.close()

"""Whatever a caller names as a world, as the engine's task. Gymnasium is imported late."""

import importlib.util
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _models, _native
from ._errors import InputError
from ._settings import Texts
from ._spaces import Codec

if TYPE_CHECKING:
    import gymnasium

    from ._gym import Source

Env: TypeAlias = "gymnasium.Env[Any, Any] | gymnasium.vector.VectorEnv[Any, Any, Any]"
World: TypeAlias = "str | os.PathLike[str] | Env | Callable[[], Env]"


def find_source(name: str, settings: Texts) -> "Source | None":
    """The engine asks this for a name that is neither built in nor a file."""
    if name.startswith("<"):
        raise InputError(
            f"the run's world {name} was a Python object, which its name cannot make again. Pass "
            "the environment, or name a world"
        )
    if importlib.util.find_spec("gymnasium") is None:
        raise InputError(
            f"'{name}' is not a built-in world or a world file, and Gymnasium's worlds need "
            "Gymnasium: pip install gymnasium. 'qlearn list' names the built-in ones"
        )
    from . import _atari, _gym

    if game := _atari.find_game(name, settings):
        return game
    if not _gym.is_id(name):
        return None
    return _with_workers(_gym.source_of_id(name, settings), settings)


def object_source(world: Any, settings: Texts) -> "Source":
    from . import _gym

    return _with_workers(_gym.source_of(world, settings), settings)


def open_task(
    world: World, settings: Texts, prepare: "Callable[[Source], object]" = lambda source: None
) -> _native.Task:
    """`prepare` sees the source of a Python world before the engine does."""

    def find(name: str, shaping: Texts) -> "Source | None":
        if source := find_source(name, shaping):
            prepare(source)
        return source

    if isinstance(world, str | os.PathLike):
        return _native.Task.open(os.fspath(world), settings, find)
    source = object_source(world, settings)
    prepare(source)
    return _native.Task.of_source(source, settings)


def open_model(model: Any, rewards: Any, settings: Texts) -> _native.Task:
    if rewards is not None:
        name, table = "<arrays>", _models.from_arrays(model, rewards)
    elif isinstance(model, str | os.PathLike):
        return open_task(model, settings)
    elif isinstance(model, Mapping | list | tuple | np.ndarray):
        name, table = "<P>", _models.from_p(model, {0: 1.0})
    else:
        from . import _gym, _gym_model

        source = _gym.source_of(model, settings)
        if reason := _gym_model.why_no_table(source.env, source.codec):
            raise InputError(f"{source.name} cannot be solved: {reason}. Use train")
        table = _gym_model.table_of(source.env)
        return _native.Task.of_table(source.name, source.codec, table, settings)
    return _native.Task.of_table(name, Codec.of(table.states, table.actions), table, settings)


def require_ray() -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError("Ray is not installed: pip install ray")


def _with_workers(source: "Source", settings: Texts) -> "Source":
    if "workers" in settings:
        from . import _workers

        _workers.spread(source, settings)
    return source

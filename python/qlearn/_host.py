"""What Python lends the engine for many runs: its worlds, and processes to train them in."""

import functools
import os
import pickle
import shutil
import tempfile
import weakref
from typing import TYPE_CHECKING, Any

from ._jobs import Pool, Unpack, train_in_child
from ._settings import Texts
from ._worlds import World, find_source, object_source, require_ray

if TYPE_CHECKING:
    from ._gym import Source


class Host:
    """Opens worlds by name, or else the one Python object that it was given."""

    def __init__(self, world: "World | None" = None) -> None:
        self._object: Any = None
        self._runs_python = False
        self._pools: list[Pool] = []
        if world is None or isinstance(world, str | os.PathLike):
            self.world_name, content = os.fspath(world or ""), pickle.dumps(None)
        else:
            from . import _gym

            self.world_name, self._object, content = "<object>", world, _gym.pickled(world)
        self._unpack: Unpack = functools.partial(pickle.loads, content)

    def __call__(self, name: str, settings: Texts) -> "Source | None":
        is_named = self._object is None
        source = find_source(name, settings) if is_named else object_source(self._object, settings)
        if source and not self._runs_python:
            from . import _gym

            self._runs_python, self._unpack = True, _gym.portable(self._unpack, source)
        return source

    def open_pool(self, plan: Texts, side_by_side: int) -> Pool | None:
        """None where the engine's own threads will do."""
        if "ray" in plan:
            require_ray()
            from . import _ray_runs

            cluster = _ray_runs.Cluster(plan)
            train, width = cluster.train, side_by_side if "threads" in plan else cluster.most_tasks
        elif self._runs_python:
            train, width = train_in_child, side_by_side
        else:
            return None
        self._pools.append(Pool(train, width, self._unpack))
        return self._pools[-1]

    def close(self) -> None:
        """Tells any run that is still under way to save itself and end."""
        for pool in self._pools:
            pool.interrupt()


class Scratch:
    """A temporary folder that goes quietly when nothing refers to it."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="qlearn-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

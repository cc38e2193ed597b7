"""Atari games, through ale-py's own vector environment and preprocessing."""

import importlib.util
import os
from typing import Any

import gymnasium as gym

from ._errors import InputError
from ._gym import Loan, Source
from ._settings import Texts, read_world_arg
from ._vector import Lanes

FRAMESKIP = 4


class Game(Source):
    """It plays any count of games side by side, and reports true scores."""

    is_arcade = True

    def __init__(self, name: str, spec: Any, settings: Texts) -> None:
        if "workers" in settings:
            raise InputError("Atari games have threads of their own. Leave workers out")
        # An id's own frameskip is for its raw screen. Preprocessing skips frames in its place.
        self.keywords = spec.kwargs | {"frameskip": FRAMESKIP, "reward_clipping": False}
        self.keywords |= read_world_arg(settings.get("world_arg", ""))
        self._threads = int(settings.get("threads", len(os.sched_getaffinity(0))))
        self._idle_by_count: dict[int, list[Any]] = {}
        try:
            first = self.make_games(1)
        except (TypeError, gym.error.Error) as error:
            raise InputError(f"{name} does not take this world_arg: {error}") from error
        super().__init__(name, [first], lambda: self.make_games(1), settings)
        self.fixed_lanes = 0
        self.time_limit = self.keywords["max_num_frames_per_episode"] // self.keywords["frameskip"]

    def make_games(self, count: int, **changes: Any) -> Any:
        from ._arcade import Arcade

        keywords = {"num_threads": min(count, self._threads)} | self.keywords | changes
        return Arcade(num_envs=count, **keywords)

    def open_lanes(self, count: int, seed: int) -> Lanes:
        idle = self._idle_by_count.setdefault(count, [])
        return Lanes(Loan([idle.pop() if idle else self.make_games(count)], idle), None, seed)


def find_game(name: str, settings: Texts) -> Game | None:
    """None for an id that is no Atari game seen on its screen."""
    gym_id = name.removeprefix("gym:").removeprefix("ale_py:")
    if gym_id not in gym.registry:
        if importlib.util.find_spec("ale_py") is not None:
            gym.register_envs(importlib.import_module("ale_py"))
        elif gym_id.startswith("ALE/"):
            raise InputError(f"{name} needs ale-py: pip install ale-py, or qlearn's atari extra")
    spec = gym.registry.get(gym_id)
    if spec is None or spec.entry_point != "ale_py.env:AtariEnv":
        return None
    sees_memory = read_world_arg(settings.get("world_arg", "")).get("obs_type") == "ram"
    return None if sees_memory else Game(name, spec, settings)

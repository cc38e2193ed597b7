"""One greedy episode of a Gymnasium environment, as a video."""

import importlib.util
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from ._agent import Agent
from ._atari import Game, find_game
from ._errors import InputError
from ._gym import Source, is_id, source_of_id
from ._settings import Texts, of_world
from ._verbs import load

MOST_STEPS = 10_000  # Where the world has no limit of its own.
ATARI_FRAMES_A_SECOND = 60


def film(run: str, world: str, settings: Texts, file: str) -> None:
    path = Path(file)
    if path.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f"a video is an .mp4 or a .gif file, not {file}")
    if importlib.util.find_spec("imageio_ffmpeg") is None:
        raise InputError("a video needs imageio-ffmpeg: pip install it, or qlearn's video extra")
    agent, seed = load(run), int(settings.get("seed", 0))
    source: Source | None = find_game(world, settings)
    if isinstance(source, Game):
        rate = ATARI_FRAMES_A_SECOND / source.keywords["frameskip"]
        frames = _game_frames(agent, source, seed)
    else:
        _check_is_gymnasiums(world, settings)
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # Drawing needs no screen.
        drawn = ",".join(filter(None, [settings.get("world_arg"), "render_mode=rgb_array"]))
        source = source_of_id(world, settings | {"world_arg": drawn})
        rate = source.env.metadata.get("render_fps", 30)
        frames = _frames(agent, source, seed)
    steps = int(settings.get("max_episode_steps", 0)) or source.time_limit or MOST_STEPS
    try:
        _write(itertools.islice(frames, steps + 1), rate, path)
    except gym.error.DependencyNotInstalled as error:
        raise InputError(f"{world} cannot be drawn: {error}") from error


def _check_is_gymnasiums(world: str, settings: Texts) -> None:
    if not is_id(world):
        raise InputError(f"only Gymnasium's worlds can be filmed, not {world}. Use qlearn report")
    if changes := sorted(of_world(settings).keys() - {"world_arg", "max_episode_steps", "pixels"}):
        raise InputError(
            f"Gymnasium's {world} has no {', '.join(changes)}, so a video would show another "
            "world. Use qlearn report"
        )


def _frames(agent: Agent, source: Source, seed: int) -> Iterator[Any]:
    env = source.env
    observation, info = env.reset(seed=seed)
    terminated = truncated = False
    while not (terminated or truncated):
        yield env.render()
        mask = source.mask_of(env, observation, info) if source.mask_of else None
        observation, _, terminated, truncated, info = env.step(agent.act(observation, mask=mask))
    yield env.render()


def _game_frames(agent: Agent, game: Game, seed: int) -> Iterator[Any]:
    """The agent sees a small grey screen, so a twin with the same seed shows the whole one."""
    twin = game.make_games(1, img_height=210, img_width=160, grayscale=False, stack_num=1)
    observations, screens = game.env.reset(seed=seed)[0], twin.reset(seed=seed)[0]
    terminated = truncated = False
    while not (terminated or truncated):
        yield screens[0, 0]
        actions = np.array([agent.act(observations[0])])
        observations, _, (terminated,), (truncated,), _ = game.env.step(actions)
        screens = twin.step(actions)[0]
    yield screens[0, 0]


def _write(frames: Iterator[Any], rate: float, path: Path) -> None:
    import imageio_ffmpeg

    first = next(frames)
    if np.ndim(first) != 3:
        raise InputError("this environment does not render rgb_array, so it cannot be filmed")
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another name") from error
    gif = {"codec": "gif", "pix_fmt_out": "rgb8"} if path.suffix.lower() == ".gif" else {}
    writer = imageio_ffmpeg.write_frames(
        str(path.resolve()),
        first.shape[1::-1],
        fps=rate,
        macro_block_size=2,
        ffmpeg_log_level="error",
        **gif,
    )
    writer.send(None)
    try:
        for frame in itertools.chain([first], frames):
            writer.send(np.ascontiguousarray(frame))
    finally:
        writer.close()

"""Runs as Ray tasks. Their files travel with the task and its result, so no disk is shared."""

import asyncio
import concurrent.futures
import contextlib
import re
import tempfile
import threading
from pathlib import Path
from typing import Any

import ray

from . import _native
from ._jobs import MOMENT, Ending, Job
from ._ray import join
from ._settings import Texts

Files = dict[str, bytes]  # By their absolute paths on the driver.

_INPUTS = ("world", "start", "init_from")  # Each may name a file or a folder.
_SECONDS_BETWEEN_LOOKS = 0.5


class Cluster:
    most_tasks = 512
    """Handed to Ray at a time. Each takes a thread here, and holds its files in memory."""

    def __init__(self, plan: Texts) -> None:
        join(plan)
        largest = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
        cores = max(min(int(plan.get("workers", 1)), int(largest)), 1)
        self._task: Any = ray.remote(num_cpus=cores)(_train_on_node)
        switch: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Switch)
        self._switch = switch.remote()
        self._stopped = self._switch.wait.remote()

    def train(self, job: Job, stop: threading.Event) -> Ending:
        """Ray starts the task again if its worker or node dies, and the seed does the rest."""
        folder = Path(job.settings["out"]).absolute()
        job = job._replace(settings=job.settings | {"out": str(folder)})
        texts = _texts_of(job)
        paths = ["out", *(name for name in _INPUTS if _is_path(texts.get(name, "")))]
        sent = dict(file for name in paths for file in _read(Path(texts[name])))
        # Inside a list, Ray hands a result over without waiting for it.
        result = self._task.remote(job, paths, sent, [self._stopped])
        while not ray.wait([result], timeout=_SECONDS_BETWEEN_LOOKS)[0]:
            if stop.is_set():
                self._switch.stop.remote()
        ending: Ending
        try:
            ending, files = ray.get(result)
        except ray.exceptions.WorkerCrashedError:
            return Ending("its Ray worker died on every try")
        # The result comes last, since it marks the run as finished.
        for name in sorted(files, key=lambda name: name == "result.json"):
            folder.mkdir(exist_ok=True)
            _native.write_file(str(folder / name), files[name])
        return ending


class _Switch:
    """Cancelling a task would throw its work away. This asks it to save and return."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    async def stop(self) -> None:
        self._event.set()

    async def wait(self) -> None:
        await self._event.wait()


def _train_on_node(
    job: Job, path_settings: list[str], files: Files, signal: list[Any]
) -> tuple[Ending, dict[str, bytes]]:
    """Mirrors the driver's paths below a temporary root, which no returned file mentions."""
    # Unlike ray.get and ray.wait, a future does not lend this task's core to another.
    stopped = signal[0].future()
    with contextlib.suppress(concurrent.futures.TimeoutError):
        stopped.result(MOMENT)
        return Ending(), {}
    with tempfile.TemporaryDirectory(prefix="qlearn-") as root:
        stored_paths = re.compile(f'^(?:{"|".join(path_settings)}) = "'.encode(), re.MULTILINE)
        for name, content in files.items():
            if name.endswith("/settings.toml"):
                content = stored_paths.sub(lambda start: start[0] + root.encode(), content)
            Path(root + name).parent.mkdir(parents=True, exist_ok=True)
            Path(root + name).write_bytes(content)
        texts = _texts_of(job)
        texts |= {name: root + texts[name] for name in path_settings}
        ending = job._replace(world=texts.pop("world"), settings=texts).train(stopped.done)
        made = {Path(name).name: content for name, content in _read(Path(texts["out"]))}
    for name in made.keys() & {"settings.toml", "result.json"}:
        made[name] = made[name].replace(root.encode(), b"")
    return ending._replace(error=ending.error.replace(root, "")), made


def _texts_of(job: Job) -> Texts:
    return job.settings | {"world": job.world}


def _is_path(text: str) -> bool:
    """The engine makes every path absolute."""
    return Path(text).is_absolute() and Path(text).exists()


def _read(path: Path) -> list[tuple[str, bytes]]:
    """A file, or those in a folder."""
    files = path.iterdir() if path.is_dir() else [path]
    return [(str(file), file.read_bytes()) for file in files if file.is_file()]

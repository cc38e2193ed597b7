"""One run among many, trained in another process."""

import contextlib
import json
import os
import pickle
import queue
import select
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._errors import Error, InputError
from ._results import GO_ON, INTERRUPT
from ._settings import Texts
from ._worlds import open_task

MOMENT = 0.05  # Seconds between looks at whether to stop.

Unpack: TypeAlias = Callable[[], Any]
"""Readies a new process for a world. Returns the world, or None if its name opens it."""


class Ending(NamedTuple):
    error: str = ""  # Empty if the run finished or was interrupted.
    is_bad_input: bool = False


class Job(NamedTuple):
    """All that comes of it goes into the folder that its settings name."""

    world: str
    settings: Texts
    unpack: Unpack

    def train(self, must_stop: Callable[[], bool]) -> Ending:
        try:
            given = self.unpack()
            task = open_task(self.world if given is None else given, self.settings)
            _native.train(task, self.settings, lambda *_: INTERRUPT if must_stop() else GO_ON)
        except Exception as error:
            return ending_of(error)
        return Ending()


def ending_of(error: Exception) -> Ending:
    if isinstance(error, Error):
        return Ending(str(error), isinstance(error, InputError))
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Ending(
        f"{type(error).__name__}: {error} ({place.filename}:{place.lineno}, in {place.name})"
    )


class Pool:
    """The engine's `run::Pool`. Each thread only waits for a run that goes on elsewhere."""

    def __init__(
        self,
        train: Callable[[Job, threading.Event], Ending],
        width: int,
        unpack: Unpack,
    ) -> None:
        self._train, self._width, self._unpack = train, width, unpack
        self._waiting: queue.SimpleQueue[tuple[int, Job]] = queue.SimpleQueue()
        self._ended: queue.SimpleQueue[tuple[int, str, bool]] = queue.SimpleQueue()
        self._stop = threading.Event()

    def start(self, jobs: list[tuple[str, Texts]]) -> None:
        for number, (world, settings) in enumerate(jobs):
            self._waiting.put((number, Job(world, settings, self._unpack)))
        for _ in range(min(self._width, len(jobs))):
            threading.Thread(target=self._work, daemon=True).start()

    def wait(self) -> tuple[int, str, bool] | None:
        with contextlib.suppress(queue.Empty):
            return self._ended.get(timeout=MOMENT)
        return None

    def interrupt(self) -> None:
        self._stop.set()

    def _work(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                number, job = self._waiting.get_nowait()
                try:
                    ending = Ending() if self._stop.is_set() else self._train(job, self._stop)
                except Exception as error:
                    ending = ending_of(error)
                self._ended.put((number, *ending))


def train_in_child(job: Job, stop: threading.Event) -> Ending:
    """A process for each run, so that a simulator that crashes takes no other run with it.

    Unlike multiprocessing, this neither forks the engine's threads nor runs the user's script anew.
    """
    import cloudpickle

    order = cloudpickle.dumps(job)
    with subprocess.Popen(
        [sys.executable, "-c", f"import {__name__} as jobs; jobs.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": search_path()},
        start_new_session=True,  # Ctrl-C is for the parent, which passes it on.
    ) as child:
        assert child.stdin
        assert child.stdout
        child.stdin.write(order)
        child.stdin.flush()
        while not _is_readable(child.stdout, MOMENT) and child.poll() is None:
            if stop.is_set():
                child.stdin.close()
        answer = child.stdout.readline()
    if not answer:
        return Ending(f"its process died with status {child.returncode}")
    return Ending(*json.loads(answer))


def serve() -> None:
    """The child's side. It saves its run and ends when its input does, as when the parent dies."""
    answer = os.dup(1)
    os.dup2(2, 1)  # What an environment prints is no answer.
    job: Job = pickle.load(sys.stdin.buffer)
    ending = job.train(lambda: _is_readable(sys.stdin, 0))
    with contextlib.suppress(BrokenPipeError):
        os.write(answer, json.dumps(ending).encode() + b"\n")


def search_path() -> str:
    """With this as PYTHONPATH, a new process finds the modules that this one does."""
    return os.pathsep.join(str(Path(folder).absolute()) for folder in sys.path)


def _is_readable(pipe: Any, seconds: float) -> bool:
    watch = select.poll()
    watch.register(pipe, select.POLLIN)
    return bool(watch.poll(1000 * seconds))

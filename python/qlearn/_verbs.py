"""Training, planning, fitting and loading."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, cast, overload

from . import _native, _settings
from ._agent import Agent, Solution
from ._errors import InputError
from ._fitted import Fitted
from ._many import Origin, Seeds, Sweep, read_many
from ._metrics import to_tensorboard
from ._results import GO_ON, INTERRUPT, STOP, Progress, read_assessment, read_result, warn_of
from ._settings import Setting, Texts
from ._tables import open_log
from ._worlds import World, open_model, open_task

_Callback: TypeAlias = Callable[[Progress], object]


@overload
def train(
    world: "World | None" = None,
    *,
    callback: _Callback | None = None,
    tensorboard: str | os.PathLike[str] | None = None,
    seeds: None = None,
    **settings: Setting,
) -> Agent: ...
@overload
def train(
    world: "World | None" = None,
    *,
    callback: None = None,
    tensorboard: None = None,
    seeds: int,
    **settings: Setting,
) -> Seeds: ...
def train(
    world: "World | None" = None,
    *,
    callback: _Callback | None = None,
    tensorboard: str | os.PathLike[str] | None = None,
    seeds: int | None = None,
    **settings: Setting,
) -> Agent | Seeds:
    """Learns by acting, and returns the agent. Its `result` says how the run went.

    Files are written only if `out` names a folder. Ctrl-C then saves the run for `resume=True`.
    With `seeds`, that many runs go side by side, and the result is their `Seeds`.

    Args:
        world: a built-in name, a world file, a Gymnasium id (`gym:ID` for Gymnasium's own version
            of a built-in one), a `gymnasium.Env`, a `VectorEnv`, or a function that makes one.
            A resumed run knows its own, if that has a name.
        callback: called with the `Progress` about twenty times a second. If it returns False, the
            run stops there.
        tensorboard: a folder in which TensorBoard can follow the run's metrics.
    """
    texts = _settings.to_texts(settings | {"seeds": seeds})
    if seeds is not None:
        if callback or tensorboard:
            raise InputError("callback and tensorboard watch one run. Leave them or seeds out")
        many = cast(Seeds, _train_many(world, texts, varies=False))
        warn_of(many.warnings)
        return many
    if _native.asks_for_many(texts):
        raise InputError("this asks for many runs. Pass seeds, or call sweep")
    resumes = texts.get("resume") == "true"
    stored = _native.stored_run(texts["out"]) if resumes and "out" in texts else None
    if world is None:
        if stored is None:
            raise InputError(
                "out must name a run to resume"
                if resumes
                else 'name a world, as in qlearn.train("CartPole-v1")'
            )
        world = stored[0]
    place = {name: texts[name] for name in ("ray", "threads") if name in texts}
    task = open_task(world, stored[1] | place if stored else texts)

    def watch(*fields: Any) -> int:
        write_metrics(fields[-1])
        if interrupted.is_set():
            return INTERRUPT
        answer = callback(Progress(*fields[:-1])) if callback else None
        return GO_ON if answer is None or answer else STOP

    interrupted = threading.Event()
    with (
        to_tensorboard(tensorboard) as write_metrics,
        _deferring_ctrl_c(interrupted) if "out" in texts else contextlib.nullcontext(),
    ):
        native, result = _native.train(task, texts, watch)
        write_metrics(native.metrics())
    agent = Agent._of(native, world)
    agent.result = read_result(result)
    warn_of(agent.result.warnings)
    return agent


if train.__doc__:
    train.__doc__ = f"{train.__doc__.rstrip()}\n{_settings.describe()}"


def sweep(
    world: "World | None" = None,
    vary: Mapping[str, Iterable[Setting]] | None = None,
    **settings: Setting,
) -> Sweep:
    """Trains every combination of settings over several seeds, and ranks them.

    Args:
        world: as for `train`.
        vary: the values to try, as in `{"gamma": [0.9, 0.99], "hidden": [[64, 64], [256]]}`.
        settings: those of `train`. `seeds` is 5 unless it is set.
    """
    spelled = _settings.spell_vary(vary) if isinstance(vary, Mapping) else vary
    texts = _settings.to_texts(settings | {"vary": spelled or None})
    ranked = cast(Sweep, _train_many(world, texts, varies=True))
    warn_of(ranked.warnings)
    return ranked


def solve(model: Any, rewards: Any = None, **settings: Setting) -> Solution:
    """Plans exactly from a known model.

    Args:
        model: a built-in name, a world file, an environment that has a table `P`, such a `P`
            itself, or NumPy or SciPy sparse probabilities indexed [action][state, next state].
            In those, an empty row is an action that is not allowed.
        rewards: for probabilities only; indexed [state], [state, action] or as they are.
        settings: `gamma`, `out`, and those that shape a world. A `P` or arrays start in state 0,
            unless `start` names another.
    """
    texts = _settings.to_texts(settings)
    task = open_model(model, rewards, texts)
    native, value, error_bound, values, q, policy = _native.solve(task, texts)
    is_world = callable(model) or hasattr(model, "step")
    solution = Solution._of(native, model if is_world else None)
    solution.value, solution.error_bound = value, error_bound
    solution.values, solution.q, solution.policy = values, q.reshape(len(values), -1), policy
    return solution


def fit(log: Any, **settings: Setting) -> Fitted:
    """Learns from logged transitions. The agent's `assessment` says how far to trust it.

    Args:
        log: a CSV, TSV or Parquet file; a pandas, Polars or Arrow frame; a dict of columns; or a
            Minari data set, its folder, or `minari:ID`.
        settings: those of `qlearn fit --help`. `columns` may be a dict, as in
            `{"state": ["region", "age"], "action": "offer"}`, and `categorical` a list.
    """
    texts = _settings.to_texts(settings)
    native, report = _native.fit(*open_log(log), texts)
    agent = Fitted._of(native)
    agent.assessment = read_assessment(*report)
    warn_of(agent.assessment.warnings)
    return agent


def load(folder: str | os.PathLike[str], **settings: Setting) -> Agent:
    """Opens a run folder. No code in it is ever run.

    The settings replace the run's own, should the agent go on to `observe`.
    """
    native = _native.Agent.load(folder, _settings.to_texts(settings))
    return (Fitted if native.spaces().parts else Agent)._of(native)


def _train_many(world: "World | None", texts: Texts, *, varies: bool) -> Seeds | Sweep:
    from ._host import Host, Scratch  # They would add a third to the time of every import.

    scratch = None
    if "out" not in texts:
        if texts.get("resume") == "true":
            raise InputError("out must name the runs to resume")
        scratch = Scratch()
        texts = texts | {"out": scratch.path}
    interrupted = threading.Event()
    with (
        contextlib.closing(Host(world)) as host,
        _deferring_ctrl_c(interrupted),
    ):
        result, text = _native.train_many(
            varies, host.world_name, texts, host, lambda: not interrupted.is_set()
        )
    text = text.removesuffix(f"Saved in {scratch.path}\n" if scratch else "").rstrip()
    return read_many(result, text, Origin(world, scratch))


def report(
    *runs: Agent | Seeds | Sweep | str | os.PathLike[str], out: str | os.PathLike[str]
) -> None:
    """Writes one HTML page to the new file `out`.

    Each of `runs` is an agent, the result of many runs, a run folder, or a folder of those.
    """
    found: list[Any] = []
    for run in runs:
        if isinstance(run, Seeds | Sweep):
            groups = run.ranking if isinstance(run, Sweep) else [run]
            found += [str(result.run) for group in groups for result in group.runs]
        else:
            found.append(run._native if isinstance(run, Agent) else os.fspath(run))
    _native.report(found, out)


@contextlib.contextmanager
def _deferring_ctrl_c(interrupted: threading.Event) -> Iterator[None]:
    """Holds the first Ctrl-C back until the block ends, so that a run can save itself."""
    is_ours_to_take = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if not is_ours_to_take:
        yield
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupted.is_set():
        raise KeyboardInterrupt

"""Each command and algorithm at a usual size and at ten times that, from start to exit."""

import random
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import Done, header, open_maze, row, run


class Job(NamedTuple):
    work: str
    size: int
    command: str  # Each of these has the size as {n}.
    python: str = ""
    needs: str = ""  # A command that saves the run `made`.


def training(algo: str, world: str, steps: int) -> Job:
    command = f"train {world} --algo {algo} --steps {{n}} --eval-every 0"
    python = f"train('{world}', algo='{algo}', steps={{n}}, eval_every=0)"
    return Job(f"`train`, {algo}: steps", steps, command, python)


SOLVED, CARTPOLE = "solve maze.txt", "train CartPole-v1"
JOBS = [
    *(
        training(algo, "FrozenLake8x8-v1", 5_000_000)
        for algo in ("q", "double-q", "sarsa", "expected-sarsa")
    ),
    *(
        training(algo, "FrozenLake8x8-v1", 200_000)
        for algo in ("q-lambda", "dyna-q", "prioritized-sweeping")
    ),
    training("dqn", "CartPole-v1", 10_000),
    training("pqn", "CartPole-v1", 100_000),
    Job("`sweep`: steps", 500_000, "sweep Taxi-v4 --vary alpha=0.1,0.5 --steps {n}"),
    Job("`solve`: states", 100_000, SOLVED, "solve('maze.txt')"),
    Job("`fit`: rows", 500_000, "fit log.csv", "fit('log.csv')"),
    Job(
        "`eval`: episodes",
        1000,
        "eval made --episodes {n}",
        "load('made').evaluate(episodes={n})",
        CARTPOLE,
    ),
    Job("`predict`: rows", 100_000, "predict made cases.csv", needs=CARTPOLE),
    Job("`show`: states", 100_000, "show made --json", needs=SOLVED),
    Job(
        "`export`: states",
        100_000,
        "export made --out out.csv",
        "load('made').export('out.csv')",
        SOLVED,
    ),
    Job(
        "`report`: states",
        100_000,
        "report made --out out.html",
        "report('made', out='out.html')",
        SOLVED,
    ),
]


def log_of(rows: int) -> str:
    draw = random.Random(0).randrange
    lines = (
        f"s{draw(50)},a{draw(4)},{draw(3)},s{draw(50)},{int(draw(20) == 0)}\n" for _ in range(rows)
    )
    return "state,action,reward,next_state,terminated\n" + "".join(lines)


def cases_of(rows: int) -> str:
    draw = random.Random(0).random
    return "".join(f"{draw():.4f},{draw():.4f},{draw():.4f},{draw():.4f}\n" for _ in range(rows))


INPUTS: dict[str, Callable[[int], str]] = {
    "maze.txt": lambda states: open_maze(states // 1000, 1000),
    "log.csv": log_of,
    "cases.csv": cases_of,
}


def measure(job: Job, size: int, commands: list[str], repeats: int) -> list[Done]:
    """The median run of each command."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, make in INPUTS.items():
            if file in job.command + job.needs:
                (folder / file).write_text(make(size))
        if job.needs:
            run(f"qlearn {job.needs} --out made", folder)

        def once(command: str) -> Done:
            shutil.rmtree(folder / "runs", ignore_errors=True)
            for old in folder.glob("out.*"):
                old.unlink()
            return run(command.format(n=size), folder)._replace(output="")

        return [
            statistics.median_low(once(command) for _ in range(repeats)) for command in commands
        ]


def table(wanted: str, repeats: int) -> Iterator[str]:
    yield from header("work", "size", "command", "Python", "time at 10x", "memory", "at 10x")
    for job in JOBS:
        if wanted not in job.work:
            continue
        command = f"qlearn {job.command}"
        python = [f'python -c "import qlearn; qlearn.{job.python}"'] if job.python else []
        usual, *by_python = measure(job, job.size, [command, *python], repeats)
        [large] = measure(job, 10 * job.size, [command], repeats)
        yield row(
            job.work,
            f"{job.size:,}",
            f"{usual.seconds:.2f} s",
            "".join(f"{done.seconds:.2f} s" for done in by_python),
            f"{large.seconds / usual.seconds:.1f}x",
            f"{usual.peak_megabytes:.0f} MB",
            f"{large.peak_megabytes / usual.peak_megabytes:.1f}x",
        )

"""qlearn and a peer do the same work in turns, on the same cores."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import header, open_maze, row, run, spread

TABLE = "--alpha 0.1 --epsilon 0.1 --steps 100000000"
BARE = "--n-step 1 --no-dueling --eval-every 0"
DQN = f"qlearn train CartPole-v1 {BARE} --envs 1 --train-every 1 --no-normalize"
PLAIN = "--no-double --no-layer-norm"
SMALL = f"{DQN} --batch-size 32 --steps 100000 --warmup 32"
LARGE = f"{DQN} {PLAIN} --hidden 256,256 --batch-size 64 --steps 10000 --warmup 64"
JAX_LARGE = "jax_dqn.py --hidden 256,256 --batch 64 --steps 10000"
PQN = "qlearn train CartPole-v1 --algo pqn --hidden 64,64 --no-normalize --eval-every 0"
PONG = "python -m qlearn train ALE/Pong-v5 --world-arg repeat_action_probability=0"
PEERS = {"numba": "Numba", "jax": "JAX", "sb3": "Stable-Baselines3"}


class Race(NamedTuple):
    work: str
    goal: float
    ours: str
    theirs: str
    cores: int = 1
    seeds: int = 0  # If any, it is a race to a solved world, and we are timed from start to exit.
    needs: str = ""  # A flag of the processor.


RACES = [
    Race("table, 8x8 lake", 2, f"qlearn train FrozenLake8x8-v1 {TABLE}", "numba_tabular.py"),
    Race("table, Taxi", 2, f"qlearn train Taxi-v4 {TABLE}", "numba_tabular.py --world taxi"),
    Race(
        "table, 1000x1000 grid",
        2,
        f"qlearn train open.txt --max-episode-steps 4000 {TABLE}",
        "numba_tabular.py --world open1000",
    ),
    Race("DQN 64x64, batch 32", 2, f"{SMALL} {PLAIN}", "jax_dqn.py"),
    Race("DQN 64x64, batch 32", 70, f"{SMALL} {PLAIN}", "sb3_dqn.py speed"),
    Race("DQN 64x64, Double and LayerNorm", 2, SMALL, "jax_dqn.py --double --layer-norm"),
    Race("DQN 256x256, batch 64", 1.2, LARGE, JAX_LARGE),
    Race("DQN 256x256 in bf16", 2, f"{LARGE} --precision bf16", JAX_LARGE, needs="avx512_bf16"),
    Race("PQN on CartPole", 2, f"{PQN} --steps 500000", "jax_pqn.py"),
    Race(
        "CartPole solved, 10 seeds", 100, "qlearn train CartPole-v1", "sb3_dqn.py solve", seeds=10
    ),
    Race(
        "Pong on two cores",
        3,
        f"{PONG} {BARE} {PLAIN} --warmup 32 --steps 10000 --eval-episodes 1",
        "sb3_dqn.py atari",
        cores=2,
    ),
]


def speeds(race: Race, repeats: int, folder: str) -> Iterator[tuple[float, float]]:
    for _ in range(repeats):
        ours, theirs = (
            run(side, folder, race.cores) for side in (f"{race.ours} --json", race.theirs)
        )
        yield ours.json()["steps_per_second"], theirs.json()["steps_per_second"]


def times(race: Race, folder: str) -> Iterator[tuple[float, float]]:
    for seed in range(race.seeds):
        ours = run(f"{race.ours} --seed {seed} --json", folder)
        if ours.json()["stopped"] != "threshold":
            raise RuntimeError(f"{race.ours} did not solve seed {seed}")
        yield ours.seconds, run(f"{race.theirs} --seed {seed}", folder).json()["seconds"]


def cells(race: Race, repeats: int, folder: str) -> list[str]:
    peer = PEERS[race.theirs.split("_")[0]]
    if race.needs not in Path("/proc/cpuinfo").read_text():
        return [f"not run: it needs {race.needs}", peer, "", ""]
    pairs = times(race, folder) if race.seeds else speeds(race, repeats, folder)
    ours, theirs = map(list, zip(*pairs, strict=True))
    ratio = statistics.median(ours) / statistics.median(theirs)
    unit = " s" if race.seeds else ""
    return [
        spread(ours, unit),
        peer,
        spread(theirs, unit),
        f"{1 / ratio if race.seeds else ratio:.3g}",
    ]


def table(wanted: str, repeats: int) -> Iterator[str]:
    yield from header("work", "qlearn", "peer", "its figure", "ratio", "goal")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "open.txt").write_text(open_maze(1000, 1000))
        for race in RACES:
            if wanted in race.work:
                yield row(race.work, *cells(race, repeats, folder), f"{race.goal:g}")

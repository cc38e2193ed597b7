"""Every kind of observation, action and mask."""

import dataclasses
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TransformAction, TransformReward

import qlearn
from envs import Hall, Ladder
from qlearn._spaces import Codec

EXACT: dict[str, Any] = {"gamma": 0.9, "alpha": 1, "explore": "random", "steps": 500}
SHARED = np.zeros(2, np.int64)


def in_place(cell: int) -> Any:
    SHARED[:] = divmod(cell, 2)
    return SHARED


TABLES = {
    "shifted": (spaces.Discrete(4, start=-7), lambda c: np.int32(c - 7)),
    "tuple": (spaces.Tuple([spaces.Discrete(2)] * 2), lambda c: (c // 2, bool(c % 2))),
    "multi": (spaces.MultiDiscrete([[2, 2]], start=[[5, 1]]), lambda c: [[c // 2 + 5, c % 2 + 1]]),
    "binary": (spaces.MultiBinary(2), lambda c: np.array(divmod(c, 2), np.int8)),
    "shared": (spaces.MultiDiscrete([2, 2]), in_place),
    "huge": (spaces.MultiBinary(80), lambda c: np.eye(80, dtype=np.int8)[c]),
    "text": (spaces.Text(4), lambda c: "x" * (c + 1)),
    "nested": (
        spaces.Dict(b=spaces.Tuple([spaces.Discrete(2)]), a=spaces.Discrete(2)),
        lambda c: {"a": c % 2, "b": (c // 2,)},
    ),
}
NETWORKS = {
    "image": (spaces.Box(0, 9, (2, 2), np.uint8), lambda c: np.full((2, 2), c, np.uint8)),
    "strided": (spaces.Box(0, 9, (2,), np.float16), lambda c: np.full(4, c, np.float16)[::2]),
    "mixed": (
        spaces.Dict(x=spaces.Box(0, 9, ()), k=spaces.Discrete(2)),
        lambda c: {"x": c // 2, "k": c % 2},
    ),
}


@pytest.mark.parametrize(("space", "show"), TABLES.values(), ids=TABLES)
def test_a_table_learns_and_reloads(space: Any, show: Callable[[int], Any], tmp_path: Path) -> None:
    qlearn.train(Hall(space, show), algo="q", **EXACT).save(tmp_path)
    agent = qlearn.load(tmp_path)
    assert [agent.q_values(show(cell))[1] for cell in range(3)] == pytest.approx([81, 90, 100])
    assert agent.act([show(0), show(0), show(0)]).tolist() == [1, 1, 1]
    assert agent.evaluate(Hall(space, show), 3).length == 3


@pytest.mark.parametrize(("space", "show"), NETWORKS.values(), ids=NETWORKS)
def test_a_network_learns_and_reloads(
    space: Any, show: Callable[[int], Any], tmp_path: Path
) -> None:
    settings: dict[str, Any] = {"hidden": [32], "warmup": 100, "target_every": 50, "eval_every": 0}
    env = TransformReward(Hall(space, show), lambda reward: float(reward) / 100)
    qlearn.train(env, gamma=0.9, explore="random", steps=3000, **settings).save(tmp_path)
    q = qlearn.load(tmp_path).q_values([show(cell) for cell in range(3)])
    assert q[:, 1] == pytest.approx([0.81, 0.9, 1], abs=0.02)


def test_vectors_are_laid_out_as_gymnasium_flattens_them() -> None:
    inner = [spaces.MultiDiscrete([3, 4], start=[1, -2]), spaces.MultiBinary([2, 3])]
    space = spaces.Dict(z=spaces.Box(-1, 1, (2, 3)), a=spaces.Tuple(inner), m=spaces.Discrete(5))
    space.seed(0)
    codec = Codec.of(space, 2)
    assert codec.encode
    for observation in (space.sample() for _ in range(20)):
        assert np.array_equal(
            codec.encode(observation), np.array(spaces.flatten(space, observation))
        )


def test_a_vector_environments_batch_is_a_batch() -> None:
    agent = qlearn.train("Blackjack-v1", steps=200_000)
    real = qlearn.train("gym:Blackjack-v1", steps=20_000)
    hands = (np.array([20, 5, 19]), np.array([10, 10, 6]), np.array([0, 0, 0]))
    assert agent.act(hands).tolist() == [0, 1, 0]
    assert agent.act((20, 10, False)) == agent.act("20,10,0") == 0
    assert np.array_equal(real.q_values(hands)[0], real.q_values((20, 10, 0)))


@pytest.mark.parametrize(
    ("space", "right"),
    [(spaces.Discrete(3, start=-1), -1), (spaces.MultiDiscrete([3, 4], start=[1, 0]), [2, 3])],
)
def test_actions_are_the_spaces_own(space: Any, right: Any) -> None:
    def move(action: Any) -> int:
        assert action in space
        return int(np.array_equal(action, right))

    agent = qlearn.train(TransformAction(Hall(), move, space), **EXACT | {"steps": 20_000})
    assert np.array_equal(agent.act(0), right)
    agent.observe(0, right, -1, 3, True)
    assert not np.array_equal(agent.act(0), right)


def test_each_part_of_an_action_has_its_mask() -> None:
    agent = qlearn.Agent(1, spaces.MultiDiscrete([2, 3]))
    for mask in ([0, 1, 0, 0, 1], ([0, 1], [0, 0, 1]), [0, 0, 0, 0, 0, 1]):
        assert agent.act(0, mask=mask, explore=True).tolist() == [1, 2]


@pytest.mark.parametrize("mode", [None, *gym.vector.AutoresetMode])
@pytest.mark.parametrize(
    ("convention", "source"),
    [
        ("info", 'info["action_mask"]'),
        ("obs", 'obs["action_mask"]'),
        ("method", "env.action_masks()"),
    ],
)
def test_masks_over_500_actions(convention: str, source: str, mode: Any) -> None:
    env: Any = Ladder(convention)
    if mode:
        env = gym.vector.SyncVectorEnv([lambda: Ladder(convention)] * 2, autoreset_mode=mode)
    agent = qlearn.train(env, eval_episodes=2, **EXACT | {"steps": 200, "gamma": 1})
    assert agent.mask_source == source
    assert agent.result
    assert agent.result.eval.mean == agent.result.value == 300 + 32 + 498
    assert agent.act(Ladder(convention).reset()[0]) == 300


@dataclasses.dataclass(frozen=True)
class Board:
    pieces: frozenset[str]


def test_hashable_states_keep_their_keys_in_another_process(tmp_path: Path) -> None:
    agent = qlearn.Agent(None, 2, alpha=1)
    states = [("a", 1), ("a", "1"), frozenset("xyz"), Board(frozenset("xyz")), None, 2**70]
    for reward, state in enumerate(states, 1):
        agent.observe(state, 1, reward, "end", True)
    assert agent.q_values(states)[:, 1].tolist() == [1, 2, 3, 4, 5, 6]
    assert agent.q_values((np.str_("a"), 1.0))[1] == 1
    agent.save(tmp_path)
    code = "import qlearn, sys; print(qlearn.load(sys.argv[1]).q_values(frozenset('zyx'))[1])"
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]) == b"3.0\n"
    with pytest.raises(qlearn.InputError, match="object has no key"):
        agent.act(object())


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ("Pendulum-v1", "continuous"),
        (TransformAction(Hall(), int, spaces.MultiDiscrete([300, 300])), "90,000 actions"),
        (TransformReward(Hall(), lambda _: np.nan), "reward .* is NaN"),
        (TransformReward(Hall(), lambda _: None), "reward must be one number, not None"),  # type: ignore[arg-type, return-value]
        (Hall(spaces.Box(0, 9, (2, 3)), lambda _: np.zeros((3, 2))), r"\(3, 2\).*\(2, 3\)"),
        (Hall(spaces.Box(0, 9, (2,)), lambda _: [0, np.inf]), "number 1 .* is inf"),
        (Hall(spaces.Box(0, 9, (2,)), lambda _: "ab"), "array of numbers, not 'ab'"),
        (Hall(show=lambda cell: cell - 1), "state -1 is not among"),
        (Hall(show=lambda _: 0.5), "one whole number, not 0.5"),
        (Hall(spaces.Tuple([spaces.Discrete(2)]), lambda c: (c,)), r"\[0\] holds 2"),
        (Hall(spaces.Dict(a=spaces.Discrete(2)), lambda _: {}), r"\['a'\] is missing"),
        (42, "of type int"),
    ],
)
def test_faults_are_named(world: Any, cause: str) -> None:
    with pytest.raises(qlearn.InputError, match=cause):
        qlearn.train(world, steps=1000)

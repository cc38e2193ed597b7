"""Planning from names, environments and arrays."""

from typing import Any

import gymnasium as gym
import numpy as np
import pytest
from scipy import sparse

import qlearn

# State 0 stays for 1, or moves for 0 to state 1, which stays for 3. At gamma 0.5 that is worth 3.
MOVES = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 0]]])
PAY = np.array([[1, 0], [3, 0]])
PAY_BY_OUTCOME = MOVES * PAY.T[:, :, None]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FrozenLake-v1", 0.542026),
        ("FrozenLake8x8-v1", 0.414640),
        ("CliffWalking-v1", -12.247898),
        ("CliffWalkingSlippery-v1", -46.352672),
        ("Taxi-v4", 6.327464),
    ],
)
def test_known_optima(name: str, value: float) -> None:
    for world in (f"gym:{name}", gym.make(name)):
        assert qlearn.solve(world).value == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("transitions", [MOVES, MOVES.tolist(), [*map(sparse.csr_matrix, MOVES)]])
@pytest.mark.parametrize(
    "rewards",
    [PAY, sparse.csr_array(PAY), PAY_BY_OUTCOME, [*map(sparse.coo_array, PAY_BY_OUTCOME)]],
)
def test_arrays(transitions: Any, rewards: Any) -> None:
    solution = qlearn.solve(transitions, rewards, gamma=0.5)
    assert solution.q == pytest.approx(np.array([[2.5, 3], [6, -np.inf]]))
    assert solution.policy.tolist() == solution.act([0, 1]).tolist() == [1, 0]
    assert solution.value == pytest.approx(3)
    assert qlearn.solve(transitions, rewards, gamma=0.5, start=1).value == pytest.approx(6)


def test_values_meet_the_bellman_equation_in_double_precision() -> None:
    random = np.random.default_rng(0)
    transitions, rewards = random.dirichlet(np.ones(30), (4, 30)), random.normal(size=30)
    solution = qlearn.solve(transitions, rewards, gamma=0.95)
    backed_up = rewards + 0.95 * (transitions @ solution.values).max(0)
    assert backed_up == pytest.approx(solution.values, rel=0, abs=2e-8)


def test_a_bare_p() -> None:
    p = {0: {0: [(0.5, 0, 0, False), (0.5, 1, 4, True)]}, 1: {}}
    solution = qlearn.solve(p, gamma=1)
    assert solution.values == pytest.approx([4, 0])
    assert solution.policy.tolist() == [0, -1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((MOVES * 0.5, PAY), "add up to 0.5"),
        ((np.ones((3, 2, 3)) / 3, np.ones(3)), r"\[action\]\[state, next state\]"),
        ((MOVES, np.ones(3)), r"rewards have the shape \(3,\)"),
        ((MOVES, PAY * np.nan), "reward nan"),
        ((MOVES,), "give the rewards"),
        ((gym.make("CartPole-v1"),), "no table P"),
        ((gym.make("Taxi-v4", fickle_passenger=True),), "fickle"),
        ((gym.wrappers.ClipReward(gym.make("Taxi-v4"), -1, 1),), "ClipReward"),
    ],
)
def test_faults_are_named(arguments: Any, cause: str) -> None:
    with pytest.raises(qlearn.InputError, match=cause):
        qlearn.solve(*arguments)


def test_a_run_is_scored_exactly_only_by_a_true_p() -> None:
    def optimum(env: Any) -> float | None:
        result = qlearn.train(env, steps=100, eval_episodes=1).result
        assert result
        return result.optimal_value

    env: Any = gym.make("CliffWalking-v1")
    assert optimum(env) == pytest.approx(-12.247898)
    assert optimum(gym.wrappers.ClipReward(env, -1, 1)) is None
    step = env.unwrapped.step
    env.unwrapped.step = lambda action: (step(action)[0], -2, False, False, {})
    assert optimum(env) is None

"""Each built-in world that has a Gymnasium id, against the real one."""

import math
from collections import Counter, defaultdict
from typing import Any

import gymnasium as gym
import numpy as np
import pytest

import qlearn
from qlearn._worlds import open_task

CONTROL = ["CartPole-v1", "MountainCar-v0", "Acrobot-v1"]
MODELS = [
    "FrozenLake-v1",
    "FrozenLake8x8-v1",
    "CliffWalking-v1",
    "CliffWalkingSlippery-v1",
    "Taxi-v4",
]
ALL = [*CONTROL, *MODELS, "Blackjack-v1"]


@pytest.mark.parametrize("name", ALL)
def test_limits_and_thresholds(name: str) -> None:
    spec = gym.spec(name)
    assert open_task(name, {}).limits() == (spec.max_episode_steps or 0, spec.reward_threshold)


@pytest.mark.parametrize("name", CONTROL)
def test_each_step_from_the_same_state(name: str) -> None:
    real: Any = gym.make(name).unwrapped
    for _, seen, action, reward, following, end in open_task(name, {}).sample(2000, 0):
        real.reset()
        real.state = np.array(seen)
        if name == "Acrobot-v1":
            real.state = np.array([*np.arctan2(seen[1:4:2], seen[0:4:2]), *seen[4:]])
        expected, paid, terminated, _, _ = real.step(action)
        assert np.allclose(following, expected, rtol=1e-5, atol=1e-5)
        assert (reward, end == 1) == (paid, terminated)


@pytest.mark.parametrize("name", MODELS)
def test_each_probability_that_can_be_reached(name: str) -> None:
    real: Any = gym.make(name).unwrapped
    task = open_task(name, {})
    reached = np.flatnonzero(real.initial_state_distrib).tolist()
    for state in reached:
        for action, outcomes in real.P[state].items():
            expected: defaultdict[Any, float] = defaultdict(float)
            if name != "Taxi-v4" or real.action_mask(state)[action]:
                for probability, following, reward, terminated in outcomes:
                    expected[following, reward, terminated] += probability
                    if not terminated and following not in reached:
                        reached.append(following)
            assert {row[1:]: row[0] for row in task.outcomes(state, action)} == pytest.approx(
                expected
            )
    assert qlearn.solve(name).value == pytest.approx(qlearn.solve(real).value)


def test_blackjack_deals_and_pays_alike() -> None:
    def tally(name: str) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for _, seen, action, reward, following, end in open_task(name, {}).sample(40_000, 0):
            counts["total", seen // 22, seen % 2, action, reward, following // 22, end] += 1
            counts["dealer", seen // 2 % 11, action, reward] += 1
        return counts

    native, real = tally("Blackjack-v1"), tally("gym:Blackjack-v1")
    for event in native + real:
        assert abs(native[event] - real[event]) < 4.5 * math.sqrt(native[event] + real[event]), (
            event
        )


@pytest.mark.parametrize("name", ALL)
def test_a_native_policy_scores_the_same_on_the_real_world(name: str) -> None:
    agent = qlearn.train(name) if name in CONTROL else qlearn.train(name, steps=2_000_000)
    native = agent.evaluate(episodes=1000)
    real = agent.evaluate(f"gym:{name}", episodes=40 if name in CONTROL else 300)
    assert abs(native.mean - real.mean) <= (
        native.high - native.low + real.high - real.low + 0.01 * abs(native.mean)
    )

"""Vector environments, in all three ways of resetting."""

import functools
from typing import Any

import gymnasium as gym
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import qlearn
from envs import Clock, Hall
from qlearn._worlds import open_task

each_mode = pytest.mark.parametrize("mode", AutoresetMode)


@each_mode
@pytest.mark.parametrize("copy", [True, False])
def test_every_mode_gives_the_true_transitions(mode: AutoresetMode, copy: bool) -> None:
    lengths = [1, 2, 3, 3]
    makers: Any = [functools.partial(Clock, length) for length in lengths]
    rows = open_task(SyncVectorEnv(makers, copy, autoreset_mode=mode), {}).sample(30, 0)
    for lane, length in enumerate(lengths):
        met = [(seen, paid, then, end) for at, seen, _, paid, then, end in rows if at == lane]
        true = [
            ([episode, age - 1], age, [episode, age], 1 + episode % 2 if age == length else 0)
            for episode in range(4)
            for age in range(1, length + 1)
        ]
        assert met[: len(true)] == true


@each_mode
def test_qlearn_can_cut_one_lanes_episode(mode: AutoresetMode) -> None:
    env = SyncVectorEnv([Hall] * 3, autoreset_mode=mode)
    agent = qlearn.train(env, gamma=0.9, alpha=1, explore="random", steps=1000, max_episode_steps=4)
    assert agent.q_values([0, 1, 2]).ravel() == pytest.approx([72.9, 81, 72.9, 90, 81, 100])
    assert agent.result
    assert agent.result.steps == 1000
    assert agent.result.episodes >= 1000 // 4 - 3


def test_an_environment_that_ignores_the_reset_mask_is_refused() -> None:
    with pytest.raises(qlearn.InputError, match="cannot reset one episode alone"):
        qlearn.train(gym.make_vec("CartPole-v1", 4), steps=1000, max_episode_steps=15)


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_a_made_vector_environment_trains(kind: str) -> None:
    env = gym.make_vec("Hall-v0", 2, vectorization_mode=kind)
    assert qlearn.train(env, steps=500, gamma=0.9, alpha=1).evaluate(episodes=5).length == 3
    env.close()

"""Training from Python: settings, callbacks, interruptions and the agent that comes back."""

import os
import signal
import threading
import traceback
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import pytest

import qlearn
from envs import Hall


def result_of(world: Any, **settings: Any) -> qlearn.Result:
    result = qlearn.train(world, **settings).result
    assert result
    return result


def test_gymnasiums_cartpole_is_solved_with_no_settings() -> None:
    result = result_of(gym.make("CartPole-v1"))
    assert (result.world, result.stopped) == ("gym:CartPole-v1", "threshold")
    assert result.eval.mean >= 475


def test_gymnasiums_lake_is_learned() -> None:
    result = result_of(gym.make("FrozenLake-v1"), steps=200_000)
    assert result.optimal_value == pytest.approx(0.542026, abs=1e-6)
    assert result.policy_value == pytest.approx(result.optimal_value, rel=0.01)


def test_settings_take_pythons_forms() -> None:
    given: dict[str, Any] = {"hidden": np.array([8, 4]), "epsilon": (1, 0.1, 50), "double": False}
    settings = qlearn.train("CartPole-v1", steps=1e2, seed=None, **given).settings
    assert [settings[name] for name in given] == [(8, 4), "1:0.1:50", False]
    assert (settings["steps"], settings["seed"]) == (100, 0)
    with pytest.raises(qlearn.InputError, match="Did you mean 'batch_size'"):
        qlearn.train("CartPole-v1", batchsize=3)
    assert "batch_size: Transitions in one update" in str(qlearn.train.__doc__)


def test_world_arg_reaches_gymnasium_and_stays_with_the_run(tmp_path: Path) -> None:
    arguments = {"is_slippery": False, "desc": ["SF", "HG"]}
    qlearn.train("FrozenLake-v1", world_arg=arguments, steps=500, out=tmp_path)
    assert qlearn.load(tmp_path).evaluate().length == 2


def test_the_same_seed_gives_the_same_values() -> None:
    q = [qlearn.train("gym:Taxi-v4", steps=2000, eval_episodes=1, seed=s) for s in (1, 1, 2)]
    first, again, other = (agent.q_values(np.arange(500)) for agent in q)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_evaluation_never_cuts_into_the_one_environment() -> None:
    env = Hall()
    seen: list[qlearn.Progress] = []
    qlearn.train(env, episodes=100, eval_every=7, max_episode_steps=999, callback=seen.append)
    assert sum(progress.eval_mean is not None for progress in seen) > 10
    assert env.cut_short == 0


def test_evaluation_uses_copies_only_of_what_a_spec_describes() -> None:
    env: Any = gym.make("Hall-v0")
    qlearn.train(env, steps=300, eval_every=100)
    assert env.unwrapped.steps == 300
    changed: Any = gym.make("CartPole-v1")
    changed.unwrapped.x_threshold = 0
    assert result_of(changed, steps=10).eval.length == 1


def test_a_factory_fills_many_lanes() -> None:
    made: list[Hall] = []

    def make() -> Hall:
        made.append(Hall())
        return made[-1]

    qlearn.train(make, envs=3, steps=300, eval_episodes=1)
    assert [env.steps for env in made[1:3]] == [100, 100]


def test_a_callback_stops_a_run() -> None:
    result = result_of("FrozenLake-v1", steps=10**12, callback=lambda now: now.steps < 1000)
    assert result.stopped == "callback"


def test_an_environments_exception_keeps_its_traceback() -> None:
    def broken_sensor(cell: int) -> int:
        return cell // (2 - cell)

    with pytest.raises(ZeroDivisionError) as caught:
        qlearn.train(Hall(show=broken_sensor))
    assert [frame.name for frame in traceback.extract_tb(caught.tb)][-2:] == [
        "step",
        "broken_sensor",
    ]


@pytest.mark.parametrize("world", ["FrozenLake-v1", "Hall-v0"])
@pytest.mark.parametrize("saves", [False, True])
def test_ctrl_c_from_another_thread(world: str, saves: bool, tmp_path: Path) -> None:
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    steps = []

    def watch(progress: qlearn.Progress) -> None:
        steps.append(progress.steps)
        if len(steps) == 1:
            timer.start()

    with pytest.raises(KeyboardInterrupt):
        qlearn.train(world, steps=10**12, out=tmp_path if saves else None, callback=watch)
    if saves:
        resumed = result_of(None, out=tmp_path, resume=True, callback=lambda _: False)
        assert resumed.steps > steps[-1]
        codes = [doubt.code for doubt in resumed.warnings]
        assert ("episodes-restarted" in codes) == (world == "Hall-v0")


def test_native_work_lets_other_threads_run() -> None:
    agent = qlearn.solve("FrozenLake-v1")
    # No Python code runs inside this call, so the timer's can only if the lock is released.
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        agent.evaluate(episodes=10**9)


def test_a_doubt_is_a_warning() -> None:
    with pytest.warns(qlearn.TrustWarning):
        qlearn.train("CartPole-v1", steps=10)


def test_init_from_takes_over_a_policy(tmp_path: Path) -> None:
    qlearn.solve("CliffWalking-v1", out=tmp_path)
    assert result_of("gym:CliffWalking-v1", init_from=tmp_path, steps=1).eval.mean == -13


def test_an_own_loop_survives_an_array_that_is_written_in_place() -> None:
    seen = np.zeros(2, np.int64)
    agent = qlearn.Agent(gym.spaces.MultiDiscrete([2, 2]), 1, alpha=1)
    action = agent.act(seen, explore=True)
    seen[0] = 1
    agent.observe(seen, action, 5, seen, True)
    assert agent.q_values(np.array([[0, 0], [1, 0]])).tolist() == [[5], [0]]


def test_acting_is_greedy_and_obeys_masks() -> None:
    agent = qlearn.train("grid")
    assert agent.action_labels[agent.act("1,2")] == agent.action_labels[agent.act((1, 2))] == "up"
    assert agent.q_values("1,2", mask=[0, 1, 1, 1]).tolist() == [-np.inf, -np.inf, 81, -np.inf]
    actions, state = agent.predict(np.array([5, 5]), action_masks=[[1, 0, 1, 0], [0, 0, 1, 0]])
    assert (actions.tolist(), state) == ([0, 2], None)
    for mask, cause in [
        ([0] * 4, "no action .* state 1,2"),
        ([1], "shape"),
        ([0, 2, 0, 0], "not 2"),
    ]:
        with pytest.raises(qlearn.InputError, match=cause):
            agent.act("1,2", mask=mask)


def test_export_goes_by_the_files_ending(tmp_path: Path) -> None:
    agent = qlearn.solve("corridor")
    for name, word in [("q.CSV", b"right"), ("q.h", b"#include"), ("q.onnx", b"action")]:
        agent.export(tmp_path / name)
        assert word in (tmp_path / name).read_bytes()
    with pytest.raises(qlearn.InputError, match="csv, onnx or c"):
        agent.export(tmp_path / "q.txt")

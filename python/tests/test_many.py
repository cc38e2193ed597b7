"""Seeds, sweeps, workers and comparisons."""

import functools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from scipy import stats

import qlearn
from envs import Hall, Ladder
from fragile import Fragile


def bits(folder: Any) -> bytes:
    return Path(folder, "policy.safetensors").read_bytes()


@pytest.mark.parametrize("count", [5, 30])
def test_the_interquartile_mean_and_its_interval_agree_with_scipy(count: int) -> None:
    seeds = qlearn.train("FrozenLake-v1", seeds=count, steps=20_000, eval_episodes=300)
    scores = np.array([run.eval.mean for run in seeds.runs])
    iqm = functools.partial(stats.trim_mean, proportiontocut=0.25)
    low, high = stats.bootstrap(
        [scores], iqm, n_resamples=50_000, method="percentile", rng=0
    ).confidence_interval
    assert high > low
    assert seeds.iqm == pytest.approx(iqm(scores))
    assert (seeds.low, seeds.high) == pytest.approx((low, high), abs=0.02 * (high - low))


def test_a_python_world_gives_the_same_bits_alone_and_among_seeds(tmp_path: Path) -> None:
    seeds = qlearn.train(lambda: gym.make("Fragile-v0"), seeds=2, seed=3, steps=1200)
    alone = qlearn.train("Fragile-v0", seed=4, steps=1200, out=tmp_path)
    assert bits(seeds.runs[1].run) == bits(tmp_path)
    assert seeds.agents[1].evaluate(episodes=3) == alone.evaluate(episodes=3)


def test_a_run_that_crashes_leaves_the_others_and_is_resumed(tmp_path: Path) -> None:
    fuse = tmp_path / "fuse"
    fuse.touch()
    settings: dict[str, Any] = {"steps": 100, "eval_episodes": 1, "out": tmp_path / "many"}
    with pytest.warns(qlearn.TrustWarning, match="1 run failed"):
        first = qlearn.train(Fragile(str(fuse)), seeds=2, **settings)
    assert list(first.failed.values()) == ["its process died with status -9"]
    second = qlearn.train(Fragile(str(fuse)), seeds=2, resume=True, **settings)
    assert len(second.runs) == 2
    assert first.runs[0] in second.runs


def test_an_environments_error_is_named_with_its_place() -> None:
    with pytest.raises(qlearn.Error, match=r"flat tyre \(.*fragile.py:\d+, in step"):
        qlearn.train(Fragile(fails=True), seeds=1)


def test_a_sweep_spells_layers_and_hands_back_the_winners_settings() -> None:
    ranked = qlearn.sweep("CartPole-v1", {"hidden": [[8, 8], [4]]}, seeds=2, steps=10)
    assert {entry.settings["hidden"] for entry in ranked.ranking} == {"8x8", 4}
    again = qlearn.train("CartPole-v1", seed=2, steps=10, **ranked.winner.settings)
    assert ranked.winner.agents[0].settings["hidden"] == again.settings["hidden"]
    assert again.result
    assert ranked.winner.runs[0].eval == again.result.eval


@pytest.mark.parametrize("flag", ["--seeds", "--workers"])
def test_ctrl_c_saves_what_other_processes_work_on(flag: str, tmp_path: Path) -> None:
    line = f"train gym:CartPole-v1 {flag} 2 --steps 100000000 --json --out {tmp_path}"
    command = [sys.executable, "-m", "qlearn", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        while process.poll() is None and not any(tmp_path.rglob("settings.toml")):
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        assert json.loads(process.communicate()[0])["run"] == str(tmp_path)
    assert process.returncode == 130
    assert any(tmp_path.rglob("checkpoint.safetensors"))


@pytest.mark.parametrize("convention", ["info", "method", "obs"])
def test_workers_learn_with_masks(convention: str) -> None:
    agent = qlearn.train(lambda: Ladder(convention), workers=2, steps=500, eval_episodes=2)
    assert agent.result
    assert (agent.result.steps, agent.result.eval.mean) == (500, 300 + 32 + 498)


def test_workers_give_the_bits_of_a_plain_vector_environment(tmp_path: Path) -> None:
    settings: dict[str, Any] = {"steps": 1200, "eval_episodes": 3}
    qlearn.train("Fragile-v0", workers=3, out=tmp_path / "a", **settings)
    qlearn.train(lambda: gym.make_vec("Fragile-v0", 3), out=tmp_path / "b", **settings)
    assert bits(tmp_path / "a") == bits(tmp_path / "b")


def test_idle_workers_do_not_hold_the_run_folder(tmp_path: Path) -> None:
    settings: dict[str, Any] = {"workers": 2, "eval_episodes": 1, "out": tmp_path}
    with pytest.raises(ZeroDivisionError) as kept_as_in_a_notebook:
        qlearn.train("Fragile-v0", steps=10**6, callback=lambda _: 1 / 0, **settings)
    assert qlearn.train(steps=10, resume=True, **settings).result
    del kept_as_in_a_notebook


def test_a_dead_worker_is_reported(tmp_path: Path) -> None:
    (tmp_path / "fuse").touch()
    with pytest.raises(qlearn.Error, match="worker's process died"):
        qlearn.train(lambda: Fragile(str(tmp_path / "fuse")), workers=2, steps=1000)


def test_a_comparison_pairs_its_seeds_and_agrees_with_scipy() -> None:
    agent = qlearn.solve("Taxi-v4")
    itself = agent.compare(agent.act, episodes=20)
    assert len(set(itself.returns)) > 1
    assert (itself.low, itself.high) == (0, 0)

    result = qlearn.solve("FrozenLake-v1").compare(lambda state: 1)
    paired = stats.ttest_rel(result.returns, result.other_returns).confidence_interval()
    assert (result.low, result.high) == pytest.approx(tuple(paired), rel=1e-4)
    assert "The agent is better" in str(result)


def test_a_rule_sees_what_the_environment_shows() -> None:
    space = spaces.Dict(cell=spaces.Discrete(4, start=10))
    agent = qlearn.train(Hall(space, lambda cell: {"cell": 10 + cell}), steps=200)
    seen = []
    agent.compare(lambda observation: seen.append(observation) or 1, episodes=1)
    assert seen == [{"cell": 10}, {"cell": 11}, {"cell": 12}]


def test_a_rule_must_keep_to_the_mask() -> None:
    agent = qlearn.train(lambda: Ladder("info"), steps=500)
    assert agent.compare(lambda rung, mask: mask.argmax(), episodes=2).other_mean == 1 + 31 + 0
    with pytest.raises(qlearn.InputError, match="not allowed"):
        agent.compare(lambda rung: 2)


def test_seeds_go_into_a_report_and_none_is_dropped_on_resuming(tmp_path: Path) -> None:
    seeds = qlearn.train("grid", seeds=3, out=tmp_path / "runs")
    qlearn.report(seeds, out=tmp_path / "report.html")
    assert "seed-2" in (tmp_path / "report.html").read_text()
    with pytest.raises(qlearn.InputError, match="3 seeds already"):
        qlearn.train(seeds=2, out=tmp_path / "runs", resume=True)

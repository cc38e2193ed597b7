"""The package's command, and what the package imports."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

LOUD_WORLD = """
import gymnasium as gym
from gymnasium.envs.toy_text import TaxiEnv

class Loud(TaxiEnv):
    def __init__(self, fails=False):
        super().__init__()
        self.fails = fails
        print("hello")

    def step(self, action):
        assert not self.fails, "flat tyre"
        return super().step(action)

gym.register("Loud-v0", Loud, max_episode_steps=5)
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("loud.py").write_text(LOUD_WORLD)


def run(line: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "qlearn", *line.split()]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_modules_id() -> None:
    done = run("train loud:Loud-v0 --steps 50 --json")
    assert json.loads(done.stdout)["steps"] == 50
    assert 'info["action_mask"]' in done.stderr


def test_world_args_add_up_and_stay_with_the_run() -> None:
    run("solve FrozenLake-v1 --world-arg is_slippery=false --world-arg map_name=8x8 --out lake")
    assert json.loads(run("eval lake --json").stdout)["length"] == 14


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train CartPol-v1", 2, "Did you mean 'CartPole-v1'"),
        ("train gym:Nothing-v0", 2, "Gymnasium cannot make"),
        ("train Pendulum-v1", 2, "continuous"),
        ("train Taxi-v4 --world-arg colour=red", 2, "colour"),
        ("train loud:Loud-v0 --world-arg fails=true", 1, "in step"),
    ],
)
def test_failures(line: str, status: int, message: str) -> None:
    done = run(line)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_native_worlds_need_no_gymnasium() -> None:
    code = "import qlearn, sys; qlearn.train('grid').act(0); assert 'gymnasium' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)

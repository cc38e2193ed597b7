"""Logs as frames, Parquet files and Minari data sets, and the agent that `fit` returns."""

import json
import subprocess
import sys
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pandas as pd
import polars as pl
import pytest

import qlearn

# From "low", going earns 1 and then 8, and stopping earns 2. The rows are out of order.
COLUMNS = {
    "episode": ["x", "y", "x"],
    "time": [np.datetime64(f"2024-01-0{day}T09:00:00").item() for day in (3, 2, 1)],
    "state": ["high", "low", "low"],
    "action": ["go", "stop", "go"],
    "reward": [8.0, 2.0, 1.0],
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(write, name):
    write(name)
    return name


@pytest.mark.parametrize(
    "make",
    [
        lambda: COLUMNS,
        lambda: pd.DataFrame(COLUMNS, index=[7, 8, 3]),
        lambda: pd.DataFrame(COLUMNS).astype({"state": "category"}).set_index("episode"),
        lambda: pd.DataFrame(COLUMNS).to_dict("records"),
        lambda: pl.DataFrame(COLUMNS).cast({"action": pl.Categorical}),
        lambda: saved(pd.DataFrame(COLUMNS).to_csv, "log.csv"),
        lambda: saved(pd.DataFrame(COLUMNS).to_parquet, "log.PARQUET"),
        lambda: saved(pl.DataFrame(COLUMNS).write_parquet, "log.parquet"),
    ],
)
def test_every_form_of_a_log_gives_the_same_values(make):
    agent = qlearn.fit(make(), gamma=0.5)
    assert agent.q_values("low").tolist() == [5, 2]
    assert agent.assessment.episodes == 2


def test_a_fitted_agent_speaks_the_logs_names_and_makes_nothing_up():
    with pytest.warns(qlearn.TrustWarning) as caught:
        qlearn.fit(COLUMNS, gamma=0.5).save("run")
    assert any("few-episodes" in str(doubt.message) for doubt in caught)
    agent = qlearn.load("run")
    assert agent.act("low") == "go"
    assert agent.act(["high", "middle"]) == ["go", None]
    assert agent.act({"state": "low"}, mask=[0, 1]) == "stop"
    assert agent.act("high", mask=[0, 1]) is None
    with pytest.raises(qlearn.InputError, match="no world of its own"):
        agent.evaluate()


def test_mixed_columns_make_cases_of_any_form():
    random = np.random.default_rng(0)
    log = pd.DataFrame(
        {
            "region": random.choice(["north", "south"], 400),
            "age": np.where(random.random(400) < 0.1, np.nan, random.uniform(20, 70, 400)),
            "offer": random.choice([10, 30], 400),
        }
    )
    log["reward"] = 1.0 * ((log["region"] == "north") == (log["offer"] == 30))
    columns = {"state": ["region", "age"], "action": "offer"}
    agent = qlearn.fit(log, columns=columns, max_episode_steps=1, steps=300)
    assert agent.assessment.estimate.mean == pytest.approx(1, abs=0.05)
    assert "age (" in str(agent.assessment)
    assert agent.act({"age": 40, "region": "north"}) == 30
    assert agent.act([("south", None), ("west", 40)]) == [10, None]
    assert agent.act(log) == np.where(log["region"] == "north", 30, 10).tolist()
    with pytest.warns(qlearn.TrustWarning, match="age is outside"):
        agent.act(("north", 120))


@pytest.mark.parametrize(
    "frame",
    [
        dict,
        pl.DataFrame,
        lambda columns: pd.DataFrame({name: list(values) for name, values in columns.items()}),
    ],
)
def test_a_column_may_hold_vectors(frame):
    states = np.array([[0.5, -2], [1, 3.5]], np.float32)
    columns = {"observations": states, "actions": [0, 1], "rewards": [1, 1]}
    agent = qlearn.fit(frame(columns), steps=200)
    assert agent.act(states) == [0, 1]
    assert agent.act(states[1]) == 1


def test_a_bad_cell_of_a_frame_is_named_by_row_and_column():
    with pytest.raises(qlearn.InputError, match=r"row 1.*column 'reward'"):
        qlearn.fit(pd.DataFrame(COLUMNS | {"reward": [1, np.nan, 2]}))
    with pytest.raises(qlearn.InputError, match="cannot make a table"):
        qlearn.fit(3)


def test_episodes_in_minaris_layout_keep_their_last_observation():
    def episode(observations, reward, terminated):
        return SimpleNamespace(
            observations={"cell": np.array(observations), "key": np.array([0, 0])},
            actions=np.array([0]),
            rewards=np.array([reward]),
            terminations=np.array([terminated]),
            truncations=np.array([not terminated]),
        )

    episodes = [episode([1, 2], 1.0, False), episode([2, 3], 8.0, True)]
    agent = qlearn.fit(SimpleNamespace(iterate_episodes=lambda: episodes), gamma=0.5)
    assert agent.q_values((1, 0)).tolist() == [5]


def test_a_recorded_gymnasium_world_is_fitted_played_and_assessed():
    env = gym.make("FrozenLake-v1", is_slippery=False)
    qlearn.train(env, steps=20_000, explore="random", record="lake.csv")
    agent = qlearn.fit("lake.csv", gamma=0.9)
    assert agent.act(0) in (1, 2)
    assert agent.evaluate(env, episodes=5).mean == 1
    planned = qlearn.solve(env, gamma=0.9)
    assert planned.assess("lake.csv").estimate.mean == pytest.approx(0.9**5)


def test_the_command_reads_parquet():
    pd.DataFrame(COLUMNS).to_parquet("log.parquet")
    command = [sys.executable, "-m", "qlearn", "fit", "log.parquet", "--json"]
    fitted = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (fitted["rows"], fitted["columns"]["time"]) == (3, ["time"])
    missing = subprocess.run([*command[:4], "none.parquet"], capture_output=True, text=True)
    assert (missing.returncode, "none.parquet" in missing.stderr) == (2, True)

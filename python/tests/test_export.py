"""What qlearn writes, opened by the software that it is written for."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import safetensors.numpy

NETWORK = "--algo dqn --steps 1200"
RUNS = {
    "dense table": "grid --steps 2000",
    "table with gaps": "Blackjack-v1 --steps 500",
    "binned table": "CartPole-v1 --algo q --bins 5 --steps 2000",
    "hashed bins": "CartPole-v1 --algo q --bins 4000,40,40,40 --steps 5000",
    "network": f"CartPole-v1 {NETWORK}",
    "bare network": f"CartPole-v1 {NETWORK} --no-layer-norm --no-normalize",
    "one-hot network": f"Blackjack-v1 {NETWORK}",
}


def qlearn(*words):
    command = [sys.executable, "-m", "qlearn", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def open_onnx(run):
    path = run / "policy.onnx"
    qlearn("export", run, "--out", path)
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path)


def labels(session, kind):
    return json.loads(session.get_modelmeta().custom_metadata_map[f"{kind}_labels"])


def engine_answers(run, session):
    """Inputs for the ONNX model, and the engine's rows for them."""
    if session.get_inputs()[0].name == "state":
        qlearn("export", run, "--out", run / "q.csv")
        rows = rows_of((run / "q.csv").read_text())
        return {"state": np.arange(len(rows))}, rows
    spread = np.repeat([0.02, 0.1, 3], 200)[:, None]
    points = (np.random.default_rng(0).normal(size=(600, 4)) * spread).astype(np.float32)
    np.savetxt(run / "points.csv", points, delimiter=",")
    return {"observation": points}, rows_of(qlearn("predict", run, run / "points.csv"))


@pytest.mark.parametrize("kind", RUNS)
def test_onnxruntime_matches_the_engine(kind, tmp_path):
    qlearn("train", *RUNS[kind].split(), "--eval-episodes", 1, "--out", tmp_path)
    session = open_onnx(tmp_path)
    actions = labels(session, "action")
    inputs, rows = engine_answers(tmp_path, session)
    known = np.array([row["action"] in actions for row in rows])
    assert known.any()
    assert known.all() == ("network" in kind)
    rows = [row for row in rows if row["action"] in actions]
    expected = np.array([[float(row[f"q_{a}"] or "-inf") for a in actions] for row in rows])

    q, action, flags = session.run(["q", "action", "known"], inputs)
    np.testing.assert_array_equal(flags, known)
    assert [actions[a] for a in action[known]] == [row["action"] for row in rows]
    size = np.abs(expected[np.isfinite(expected)]).max()
    np.testing.assert_allclose(q[known], expected, rtol=0, atol=1e-5 * size)

    all_but_best = np.arange(len(actions)) != action[:, None]
    masked_q, second, _ = session.run(None, {**inputs, "mask": all_but_best})
    np.testing.assert_array_equal(masked_q, np.where(all_but_best, q, -np.inf))
    np.testing.assert_array_equal(second[known], masked_q.argmax(axis=1)[known])

    nothing = np.zeros((1, len(actions)), dtype=bool)
    assert not session.run(["known"], {**inputs, "mask": nothing})[0].any()
    impossible = {"state": np.array([-1, 10**6]), "observation": np.float32([[0, np.nan, 0, 0]])}
    assert not session.run(["known"], {name: impossible[name] for name in inputs})[0].any()


def test_onnx_keeps_labels_and_the_action_that_earns_a_tied_value(tmp_path):
    world = tmp_path / "world.csv"
    world.write_text(
        "state,action,next_state,probability,reward\n"
        '"Größe ""1""",circle,"Größe ""1""",1,0\n'
        '"Größe ""1""",=leave,out,1,5\n',
        encoding="utf-8",
    )
    qlearn("solve", world, "--gamma", 1, "--out", tmp_path / "run")
    session = open_onnx(tmp_path / "run")
    q, action, _ = session.run(None, {"state": np.array([0])})
    assert labels(session, "state") == ['Größe "1"', "out"]
    assert q.tolist() == [[5, 5]]
    assert labels(session, "action")[action[0]] == "=leave"


def test_safetensors_opens_a_table(tmp_path):
    qlearn("solve", "corridor", "--out", tmp_path)
    tensors = safetensors.numpy.load_file(tmp_path / "policy.safetensors")
    assert tensors["q"][:2].tolist() == [[-np.inf, 90], [81, 100]]
    assert tensors["action"].tolist() == [1, 1, -1]


def test_safetensors_opens_a_network(tmp_path):
    qlearn("train", *RUNS["network"].split(), "--hidden", "none", "--out", tmp_path)
    tensors = safetensors.numpy.load_file(tmp_path / "policy.safetensors")
    x = (np.array([0.1, 0.2, 0, -0.1]) - tensors["input.mean"]) * tensors["input.scale"]
    shown = json.loads(qlearn("show", tmp_path, "--state", "0.1,0.2,0,-0.1", "--json"))
    expected = list(shown["states"][0]["q"].values())
    q = tensors["layers.0.weight"] @ x + tensors["layers.0.bias"]
    np.testing.assert_allclose(q, expected, rtol=1e-5)

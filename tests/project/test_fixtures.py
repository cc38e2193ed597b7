"""Runs that an earlier version saved still open, give the same answers, and go on.

scripts/make-fixtures saves the kinds that are missing.
"""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

RUNS = sorted((Path(__file__).parents[1] / "fixtures").iterdir())
TRAINED = [run for run in RUNS if (run / "checkpoint.safetensors").exists()]


def qlearn(*words):
    done = subprocess.run(["qlearn", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def result_of(run):
    return json.loads((run / "result.json").read_text())


def are_alike(now, then):
    """Another processor rounds differently."""
    return now == then or float(now) == pytest.approx(float(then), rel=1e-4, abs=1e-5)


def test_every_algorithm_has_a_run():
    algorithms = set(json.loads(qlearn("list", "--json"))["algorithms"])
    assert {result_of(run)["algo"] for run in TRAINED} == algorithms


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_a_policy_answers_as_it_did(run):
    answers = list(csv.DictReader((run / "answers.csv").read_text().splitlines()))
    rows = csv.DictReader(qlearn("predict", run, run / "cases.csv").splitlines())
    assert answers
    for now, then in zip(rows, answers, strict=True):
        assert [name for name in then if not are_alike(now[name], then[name])] == []


@pytest.mark.parametrize("run", TRAINED, ids=lambda run: run.name)
def test_a_run_goes_on(run):
    shutil.copytree(run, "run")
    then = result_of(run)
    qlearn("train", "--out", "run", "--resume", "--steps", 2 * then["steps"])
    now = result_of(Path("run"))
    assert now["steps"] == 2 * then["steps"]
    assert now["updates"] > then["updates"]
    assert now["train_seconds"] > then["train_seconds"]

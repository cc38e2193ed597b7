"""A run that is killed, interrupted or out of room loses nothing that it had saved."""

import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

KILLS = int(os.environ.get("QLEARN_KILLS", "8"))
OFTEN = "--checkpoint-every 0.001"
RUNS = {
    "table": "FrozenLake8x8-v1 --steps 10000000",
    "network": "CartPole-v1 --steps 20000 --buffer-size 5000",
}


def start(line, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(["qlearn", *line.split(), "--json"], **pipes, **options)


def finish(line):
    process = start(line)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return json.loads(out)


def saved(run):
    return [Path(run, name).read_bytes() for name in ("policy.safetensors", "metrics.csv")]


def wait_for(file):
    for _ in range(60_000):
        if Path(file).exists():
            return
        time.sleep(0.001)
    pytest.fail(f"{file} never appeared")


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_killed_at_random_moments_ends_as_the_unbroken_one(kind):
    seconds = finish(f"train {RUNS[kind]} --out whole")["train_seconds"]
    moments = random.Random(0)
    kills = runs = 0
    while kills < KILLS / len(RUNS):
        runs += 1
        line = f"train {RUNS[kind]} {OFTEN} --out run{runs} --resume"
        for _ in range(4):
            process = start(line)
            time.sleep(moments.uniform(0, seconds / 2))
            process.kill()
            _, err = process.communicate()
            assert process.returncode in (0, -signal.SIGKILL), err
            kills += process.returncode != 0
        finish(line)
        assert saved(f"run{runs}") == saved("whole")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run(sent):
    process = start("train FrozenLake8x8-v1 --steps 1000000000000 --out run")
    wait_for("run/settings.toml")
    process.send_signal(sent)
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["stopped"]) == (130, "interrupted")
    assert "--resume" in err

    steps = json.loads(out)["steps"] + 1000
    finish(f"train --out run --resume --steps {steps}")
    finish(f"train FrozenLake8x8-v1 --out whole --steps {steps}")
    assert saved("run") == saved("whole")


def test_a_second_process_is_turned_away():
    first = start("train FrozenLake8x8-v1 --steps 1000000000000 --out run")
    wait_for("run/settings.toml")
    second = start("train --out run --resume")
    _, err = second.communicate()
    first.kill()
    first.communicate()
    assert second.returncode == 2
    assert "another process" in err


def test_running_out_of_room_leaves_the_last_checkpoint_good():
    def allow_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    finish("train CartPole-v1 --steps 1500 --out run")
    process = start("train --out run --resume --steps 3000", preexec_fn=allow_small_files)
    _, err = process.communicate()
    assert process.returncode == 1
    assert "cannot write run/checkpoint.safetensors" in err
    assert list(Path("run").glob("*.partial")) == []

    finish("train --out run --resume --steps 3000")
    finish("train CartPole-v1 --steps 3000 --out whole")
    assert saved("run") == saved("whole")

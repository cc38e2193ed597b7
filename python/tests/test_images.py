import json
import subprocess
import sys

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Box, Discrete

import qlearn
from qlearn._atari import find_game
from qlearn._images import Image


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        (Box(0, 255, (210, 160, 3), np.uint8), (3, 210, 160, 1, True)),
        (Box(0, 255, (3, 64, 64), np.uint8), (3, 64, 64, 1, False)),
        (Box(0, 255, (4, 84, 84), np.uint8), (4, 84, 84, 4, False)),
        (Box(0, 255, (4, 96, 96, 3), np.uint8), (12, 96, 96, 4, True)),
        (Box(0, 1, (10, 10, 10), bool), (10, 10, 10, 1, True)),
        (Box(0, 1, (8, 5, 5)), (8, 5, 5, 1, False)),
        (Box(-1, 1, (32, 32)), (1, 32, 32, 1, False)),
        (Box(0, 1, (5, 5)), None),
        (Box(-9, 9, (40, 40, 3)), None),
    ],
)
def test_which_boxes_are_images(box, expected):
    image = Image.of(box)
    assert (image and image[:5]) == expected


class Spot(gym.Env):
    """One lit pixel. It pays to say which half it is in."""

    action_space = Discrete(2)

    def __init__(self, box, lit, channels_last):
        self.observation_space, self.lit, self.channels_last = box, lit, channels_last

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        image = np.zeros((2, 6, 8), self.observation_space.dtype)
        self.column = self.np_random.integers(8)
        image[1, self.np_random.integers(6), self.column] = self.lit
        self.seen = np.moveaxis(image, 0, -1) if self.channels_last else image
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action == self.column // 4), True, False, {}


@pytest.mark.parametrize(
    "world",
    [
        (Box(0, 255, (2, 6, 8), np.uint8), 200, False),
        (Box(0, 1, (6, 8, 2), bool), True, True),
        (Box(0, 1, (6, 8, 2)), 0.5, True),
    ],
)
def test_any_kind_of_image_is_learned_and_saved(world, tmp_path):
    agent = qlearn.train(lambda: Spot(*world), steps=2500, warmup=200, out=tmp_path / "run")
    assert agent.settings["cnn"] == "small"
    assert qlearn.load(tmp_path / "run").evaluate(Spot(*world)).mean == 1


def test_a_float_outside_its_image_is_refused():
    with pytest.raises(qlearn.InputError, match=r"from 0\.0 to 255\.0.*from 0 to 1"):
        qlearn.train(lambda: Spot(Box(0, 1, (6, 8, 2)), 255, True), steps=10)


def test_a_scaled_image_is_not_taken_for_a_dark_one():
    agent = qlearn.Agent(Box(0, 255, (7, 7, 3), np.uint8), Discrete(2))
    assert agent.act(np.full((7, 7, 3), 200.0)) == 0
    with pytest.raises(qlearn.InputError, match="without scaling"):
        agent.act(np.full((7, 7, 3), 200 / 255))


@pytest.mark.parametrize("shape", [(64, 64, 3), (43, 50, 1), (30, 200, 3), (44, 84, 1)])
def test_the_last_pixel_counts_whatever_the_size(shape, tmp_path):
    spaces = gym.spaces.Box(0, 255, shape, np.uint8), gym.spaces.Discrete(2)
    qlearn.Agent(*spaces, normalize=False, hidden=[16]).save(tmp_path / "run")
    agent = qlearn.load(tmp_path / "run")
    images = np.zeros((2, *shape), np.uint8)
    images[1, -1, -1] = 255
    q = agent.q_values(images)
    assert np.abs(q[0] - q[1]).max() > 1e-4
    agent.export(tmp_path / "cnn.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "cnn.onnx")
    exported = session.run(None, {"observation": images.transpose(0, 3, 1, 2)})[0]
    np.testing.assert_allclose(exported, q, atol=1e-5)


def test_an_image_scaled_without_its_space_is_refused_until_a_bright_one_is_seen():
    agent = qlearn.Agent(gym.spaces.Box(0, 255, (8, 8, 3), np.float32), gym.spaces.Discrete(2))
    dim = np.full((8, 8, 3), 0.45, np.float32)
    with pytest.raises(qlearn.InputError, match="Box"):
        agent.act(dim)
    assert {agent.act(dim * 255), agent.act(dim)} <= {0, 1}


def test_a_changed_world_is_not_filmed_as_the_usual_one(tmp_path):
    qlearn.train("FrozenLake-v1", slip=0, out=tmp_path / "run")
    with pytest.raises(AssertionError, match="has no slip"):
        command("eval", tmp_path / "run", "--video", tmp_path / "lake.gif")


def test_a_world_that_does_not_fit_leaves_no_video(tmp_path):
    qlearn.train("Taxi-v4", out=tmp_path / "run")
    with pytest.raises(AssertionError):
        command("eval", tmp_path / "run", "FrozenLake-v1", "--video", tmp_path / "lake.gif")
    assert not (tmp_path / "lake.gif").exists()


def test_clipped_values_are_not_called_too_high():
    result = qlearn.train(
        "grid", algo="dqn", clip_rewards=True, goal_reward=0.01, steps=6000
    ).result
    assert result.warnings == []


def command(*words):
    done = subprocess.run(
        [sys.executable, "-m", "qlearn", *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def pong(tmp_path_factory):
    run = tmp_path_factory.mktemp("pong") / "run"
    brief = ["--steps", 3000, "--warmup", 2800, "--eval-episodes", 1, "--threads", 1]
    return run, json.loads(command("train", "ALE/Pong-v5", *brief, "--out", run, "--json"))


def test_pong_trains_and_reports_true_scores(pong):
    run, result = pong
    assert (result["steps"], result["updates"]) == (3000, 50)
    assert -21 <= result["eval"]["mean"] <= -15
    assert qlearn.load(run).settings["clip_rewards"]


def test_atari_keeps_its_ids_stickiness_and_its_points():
    game = find_game("ALE/SpaceInvaders-v5", {})
    assert game.keywords["repeat_action_probability"] == 0.25
    lanes = game.open_lanes(1, 0)
    assert max(lanes.step([1])[0][2] for _ in range(200)) >= 5


@pytest.mark.parametrize(("world_arg", "lives"), [("", 5), ("use_fire_reset=False", 0)])
@pytest.mark.parametrize("seed", [0, 5])  # With 5, a sticky action swallows ale-py's own press.
def test_each_life_begins_with_a_serve(world_arg, lives, seed):
    lanes = find_game("ALE/Breakout-v5", {"world_arg": world_arg}).open_lanes(1, seed)
    lost = 0
    for _ in range(1000):
        *_, end, lost_life = lanes.step([0])[0]
        lost += lost_life
        if end:
            break
    assert lost == lives


def test_onnx_gives_the_cnns_values(pong, tmp_path):
    agent = qlearn.load(pong[0])
    agent.export(tmp_path / "pong.onnx")
    images = np.random.default_rng(0).integers(256, size=(3, 4, 84, 84), dtype=np.uint8)
    session = onnxruntime.InferenceSession(tmp_path / "pong.onnx")
    q, action, _ = session.run(None, {"observation": images})
    assert np.ptp(q) > 1e-3
    np.testing.assert_allclose(q, agent.q_values(images), atol=1e-5)
    assert action.tolist() == list(agent.act(images))


def test_an_atari_episode_is_filmed_in_full_size(pong, tmp_path):
    video = tmp_path / "pong.mp4"
    command("eval", pong[0], "--episodes", 1, "--max-episode-steps", 30, "--video", video)
    frames = imageio_ffmpeg.read_frames(str(video))
    assert next(frames)["size"] == (160, 210)
    assert len(list(frames)) == 31


def test_a_native_worlds_policy_is_filmed_in_gymnasiums(tmp_path):
    qlearn.train("Taxi-v4", out=tmp_path / "run")
    command("eval", tmp_path / "run", "--video", tmp_path / "taxi.gif")
    frames = list(imageio_ffmpeg.read_frames(str(tmp_path / "taxi.gif")))[1:]
    assert 6 < len(set(frames)) < 22

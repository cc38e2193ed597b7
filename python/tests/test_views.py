"""Looking at a run from Python: notebooks, files and TensorBoard."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

import qlearn


def test_a_notebook_shows_the_page_that_report_writes(tmp_path: Path) -> None:
    agent = qlearn.train("grid")
    qlearn.report(agent, out=tmp_path / "page.html")
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"></iframe>', agent._repr_html_())
    assert frame
    assert html.unescape(frame[1]) == (tmp_path / "page.html").read_text()
    assert "&quot;frames&quot;:[{" in frame[1]
    with pytest.raises(qlearn.InputError):
        qlearn.report(agent, out=tmp_path / "page.html")


def test_records_go_with_a_saved_agent_until_it_learns_more(tmp_path: Path) -> None:
    agent = qlearn.train("grid")
    agent.save(tmp_path / "run")
    loaded = qlearn.load(tmp_path / "run")
    assert agent.result
    assert loaded.metrics["steps"][-1] == agent.result.steps
    loaded.observe(0, 3, 0.0, 1, False, False)
    assert loaded.metrics == {}
    assert "grid" in loaded._repr_html_()


def test_tensorboard_reads_each_metric_once(tmp_path: Path) -> None:
    agent = qlearn.train("CartPole-v1", steps=1500, eval_every=400, tensorboard=tmp_path)
    board = EventAccumulator(str(tmp_path), size_guidance={"tensors": 0}).Reload()
    metrics = agent.metrics
    steps = metrics.pop("steps")
    assert set(board.Tags()["tensors"]) == set(metrics) > {"eval_mean", "td_error"}
    for name, values in metrics.items():
        points = [(point.step, make_ndarray(point.tensor_proto)) for point in board.Tensors(name)]
        np.testing.assert_allclose(points, np.c_[steps, values][~np.isnan(values)], rtol=1e-6)

"""Ray, as real nodes on loopback."""

import contextlib
import csv
import functools
import ipaddress
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

import fragile  # noqa: F401
import qlearn
from envs import Ladder
from qlearn._ray import on_loopback
from test_many import bits

MAZE = Path(__file__).parents[2] / "examples/worlds/pit.toml"


def test_ray_local_keeps_to_loopback_and_gives_the_same_bits(tmp_path: Path) -> None:
    try:
        seeds = qlearn.train("CartPole-v1", seeds=2, steps=1200, threads=1, ray="local")
        sockets, commands = [], ""
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):  # A worker may just have ended.
                sockets += process.net_connections()
                commands += " ".join(process.cmdline())
    finally:
        ray.shutdown()
    assert sum(own.status == psutil.CONN_LISTEN for own in sockets) >= 3
    hosts = {end.ip for own in sockets for end in (own.laddr, own.raddr) if end}
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert "dashboard/dashboard.py" not in commands

    qlearn.train("CartPole-v1", seed=1, steps=1200, out=tmp_path)
    assert bits(seeds.runs[1].run) == bits(tmp_path)


def test_an_address_where_no_cluster_listens_is_reported_at_once() -> None:
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(qlearn.Error, match="cannot join Ray"):
            qlearn.train("grid", seeds=2, ray=f"127.0.0.1:{taken.getsockname()[1]}")


class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def address() -> Iterator[str]:
        with on_loopback():
            cluster = Cluster(enable_token_auth=False)
            for _ in range(2):
                cluster.add_node(num_cpus=1, include_dashboard=False, resources={"TPU": 0})
        yield cluster.address
        ray.shutdown()
        cluster.shutdown()

    def test_a_sweep_loses_nothing_when_a_worker_is_killed(
        self, address: str, tmp_path: Path
    ) -> None:
        fuse = tmp_path / "fuse"
        fuse.touch()
        settings: dict[str, Any] = {"steps": 1200, "world_arg": {"fuse": str(fuse)}}
        ranked = qlearn.sweep(
            "Fragile-v0", {"gamma": [0.9, 0.99]}, seeds=2, ray=address, **settings
        )
        assert not fuse.exists()
        for number, entry in enumerate(ranked.ranking):
            for seed in range(2):
                alone = tmp_path / f"{number}-{seed}"
                qlearn.train("Fragile-v0", seed=seed, out=alone, **entry.settings, **settings)
                assert bits(entry.runs[seed].run) == bits(alone)
        assert len(ranked.winner.runs) == 2

    def test_files_travel_both_ways(self, address: str, tmp_path: Path) -> None:
        world = shutil.copy(MAZE, tmp_path)
        qlearn.train(world, steps=64, out=tmp_path / "first")
        settings: dict[str, Any] = {"init_from": tmp_path / "first", "out": tmp_path / "many"}
        qlearn.train(world, seeds=1, steps=640, ray=address, **settings)
        qlearn.train(seeds=1, steps=1280, resume=True, ray=address, **settings)
        qlearn.train(world, steps=1280, **settings | {"out": tmp_path / "alone"})
        for name in ("settings.toml", "policy.safetensors"):
            on_ray, alone = (tmp_path / folder / name for folder in ("many/seed-0", "alone"))
            assert on_ray.read_bytes() == alone.read_bytes()

    def test_actors_give_the_bits_of_local_workers(self, address: str, tmp_path: Path) -> None:
        settings: dict[str, Any] = {"steps": 100, "max_episode_steps": 2, "eval_episodes": 2}
        world = functools.partial(Ladder, "method")
        qlearn.train(world, workers=3, out=tmp_path / "here", **settings)
        qlearn.train(world, workers=1, envs=3, ray=address, out=tmp_path / "there", **settings)
        assert bits(tmp_path / "here") == bits(tmp_path / "there")

    def test_a_killed_actor_is_replaced_and_its_episode_is_cut(
        self, address: str, tmp_path: Path, caplog: pytest.LogCaptureFixture
    ) -> None:
        fuse, log = tmp_path / "fuse", tmp_path / "log.csv"
        fuse.touch()
        settings: dict[str, Any] = {"world_arg": {"fuse": str(fuse)}, "eval_episodes": 2}
        agent = qlearn.train(
            "Fragile-v0", workers=2, ray=address, steps=300, record=log, **settings
        )
        assert "died" in caplog.text
        assert agent.result
        assert agent.result.steps == 300

        rows = list(csv.DictReader(log.read_text().splitlines()))
        ends = sum("1" in (row["terminated"], row["truncated"]) for row in rows)
        assert agent.result.episodes == ends + 1
        latest: dict[str, str] = {}
        for row in rows:  # No step joins the lost episode to the next.
            assert latest.get(row["episode"], row["state_0"]) == row["state_0"]
            latest[row["episode"]] = row["next_state_0"]

"""Joining a Ray cluster, or starting one that stays on this machine."""

import contextlib
import logging
import os
import re
import socket
from collections.abc import Iterator
from typing import Any
from unittest import mock

import ray

from . import _native
from ._errors import Error, InputError
from ._jobs import search_path
from ._settings import Texts

_joined: list[dict[str, Any]] = []  # How qlearn called ray.init, if it did.


@contextlib.contextmanager
def on_loopback() -> Iterator[None]:
    """A node that starts in this block listens on loopback, and calls no other address.

    Ray has no public switch for either. Its mode for one machine keeps it from looking for a route
    to a public address. Its API server asks cloud providers' metadata services where it runs, even
    with the dashboard and usage reports off, so it is never started.
    """
    variables = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "PYTHONPATH": search_path(),
    }
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        with (
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
            mock.patch("ray._private.node.Node.start_api_server"),
        ):
            yield
    finally:
        for name, value in before.items():
            del os.environ[name]
            if value is not None:
                os.environ[name] = value


def join(settings: Texts) -> None:
    """Stays joined for later runs. A caller's own `ray.init` is used as it is."""
    address = settings["ray"]
    if not re.fullmatch(r"local|auto|[^/]+:\d+", address):
        raise InputError(f"ray must be local, auto or a head node's HOST:PORT, not '{address}'")
    options: dict[str, Any] = {"address": address}
    if address == "local":
        cores = int(settings.get("threads", len(os.sched_getaffinity(0))))
        options |= {"num_cpus": cores, "include_dashboard": False}
        options |= {"resources": {"TPU": 0}}  # Ray would ask a metadata service about one.
    if _joined and _joined != [options]:
        ray.shutdown()
    if ray.is_initialized():
        return
    _joined[:] = [options]
    try:
        if ":" in address:  # Ray itself would go on trying for many minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        with on_loopback():
            _native.keeping_sigterm(lambda: ray.init(logging_level=logging.ERROR, **options))
    except (ValueError, OverflowError) as error:
        raise InputError(f"Ray cannot use '{address}': {error}") from error
    except OSError as error:
        raise Error(
            f"cannot join Ray at '{address}': {error}. Run qlearn on one of a cluster's nodes, "
            "after 'ray start', or use ray local"
        ) from error

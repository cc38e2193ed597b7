"""A run's learning curve, as arrays and for TensorBoard."""

import contextlib
import csv
import math
import os
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Metrics = dict[str, NDArray[np.float64]]


def read_metrics(text: str) -> Metrics:
    """The columns of a metrics.csv, with NaN in their gaps."""
    columns = zip(*csv.reader(text.splitlines()), strict=True)
    return {name: np.array([float(cell or "nan") for cell in cells]) for name, *cells in columns}


@contextlib.contextmanager
def to_tensorboard(folder: str | os.PathLike[str] | None) -> Iterator[Callable[[str], None]]:
    """Gives a function that takes rows of metrics.csv under their header, and logs what is new."""
    if folder is None:
        yield lambda _text: None
        return
    try:
        from tensorboard.summary import Writer
    except ImportError as missing:
        raise InputError("tensorboard needs its package: run pip install tensorboard") from missing
    writer = Writer(os.fspath(folder))
    written_up_to: dict[str, float] = {}

    def write(text: str) -> None:
        metrics = read_metrics(text)
        steps = metrics.pop("steps")
        for name, values in metrics.items():
            for step, value in zip(steps, values, strict=True):
                if step > written_up_to.get(name, -1) and not math.isnan(value):
                    writer.add_scalar(name, value, int(step))
                    written_up_to[name] = step
        writer.flush()

    with contextlib.closing(writer):
        yield write

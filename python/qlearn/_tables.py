"""Logs in other forms than text, as the CSV that the engine reads. Arrow is imported late."""

import importlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError


def open_log(log: Any) -> tuple[str, bytes | None]:
    """A name for messages, and the log as CSV unless it is a file of text already."""
    if isinstance(log, str | os.PathLike):
        return os.fspath(log), read_log(os.fspath(log))
    tables = _episode_tables(log) if hasattr(log, "iterate_episodes") else [to_arrow(log)]
    return f"<{type(log).__name__}>", _to_csv(tables)


def read_log(name: str) -> bytes | None:
    """The engine asks this for every log that the command line names."""
    path = Path(name)
    try:
        if name.startswith("minari:"):
            minari = _need("minari", "a Minari data set")
            return _to_csv(_episode_tables(minari.load_dataset(name.removeprefix("minari:"))))
        if (path / "data/metadata.json").is_file():
            minari = _need("minari", "a Minari data set")
            return _to_csv(_episode_tables(minari.MinariDataset(path / "data")))
        if path.suffix.lower() in (".parquet", ".pq") or path.is_dir():
            return _to_csv([_need("pyarrow.parquet", "Parquet").read_table(path.absolute())])
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {name}: {error}") from error
    return None


def to_arrow(frame: Any) -> Any:
    arrow = _need("pyarrow", "a frame")
    try:
        if isinstance(frame, Mapping):
            return arrow.table({str(name): _to_array(values) for name, values in frame.items()})
        return arrow.Table.from_pylist(frame) if isinstance(frame, list) else arrow.table(frame)
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot make a table of this {type(frame).__name__}: {error}. A log is a file, a "
            "frame, a dict of columns or a Minari data set, with one type in each column"
        ) from error


def _need(module: str, what: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise InputError(f"reading {what} needs {package}: pip install {package}") from error


def _to_array(values: Any) -> Any:
    import pyarrow as pa

    if isinstance(values, np.ndarray) and values.ndim > 1:
        return pa.FixedSizeListArray.from_arrays(values.ravel(), values[0].size)
    return pa.array(values)


def _episode_tables(dataset: Any) -> Iterator[Any]:
    for number, episode in enumerate(dataset.iterate_episodes()):
        columns = {"episode": np.full(len(episode.rewards), number)}
        for name, values in _leaves("state", episode.observations):
            columns |= {name: values[:-1], f"next_{name}": values[1:]}
        yield to_arrow(
            columns
            | {"action": episode.actions, "reward": episode.rewards}
            | {"terminated": episode.terminations, "truncated": episode.truncations}
        )


def _leaves(name: str, observations: Any) -> Iterator[tuple[str, Any]]:
    """The arrays inside a Dict or Tuple observation."""
    if isinstance(observations, tuple):
        observations = dict(enumerate(observations))
    if isinstance(observations, Mapping):
        for key, part in observations.items():
            yield from _leaves(f"{name}_{key}", part)
    else:
        yield name, observations


def _to_csv(tables: Iterable[Any]) -> bytes:
    arrow, csv = _need("pyarrow", "a table"), _need("pyarrow.csv", "a table")
    out = arrow.BufferOutputStream()
    for table in tables:
        while any(arrow.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
        plain = arrow.table([_to_cells(column) for column in table.columns], table.column_names)
        csv.write_csv(plain, out, csv.WriteOptions(include_header=out.tell() == 0))
    return bytes(out.getvalue())


def _to_cells(column: Any) -> Any:
    """A column in a type that CSV can hold, with each list as [1,2]."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        return _to_cells(column.dictionary).take(column.indices)
    if pa.types.is_duration(column.type):
        return column.cast(pa.int64())
    if pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        return pa.array([None if cell is None else cell.hex() for cell in column.to_pylist()])
    if not pa.types.is_nested(column.type):
        return column
    if not hasattr(column.type, "value_type"):
        return pa.array(map(str, column.to_pylist()))
    lists = column.cast(pa.list_(column.type.value_type))
    items = _to_cells(lists.values).cast(pa.string()).fill_null("nan")
    joined = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, items), ",")
    return pc.if_else(lists.is_valid(), pc.binary_join_element_wise("[", joined, "]", ""), None)

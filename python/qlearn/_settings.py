"""Keywords as the engine's settings. The engine's own list names and checks them."""

import ast
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, SupportsFloat, TypeAlias

import numpy as np

from . import _native
from ._errors import InputError

Setting: TypeAlias = (
    str | SupportsFloat | os.PathLike[str] | Sequence[float] | Mapping[str, object] | None
)
Texts: TypeAlias = dict[str, str]


class _Field(NamedTuple):
    name: str
    help: str
    default: str
    is_text: bool
    shapes_world: bool


_FIELDS = {row[0]: _Field(*row) for row in _native.fields()}


def to_texts(settings: Mapping[str, Setting]) -> Texts:
    """Spells each setting as the command line does, and checks it. None means not set."""
    return _native.check(
        {name: _spell(name, value) for name, value in settings.items() if value is not None}
    )


def spell_vary(vary: Mapping[str, Iterable[Setting]]) -> str:
    """`{"hidden": [[64, 64], [256]]}` as `hidden=64x64,256`, with a line for each setting."""

    def spell(name: str, value: Setting) -> str:
        text = _spell(name, value)
        if "," in text and not re.fullmatch(r"[\d,]+", text):
            raise InputError(f"a value to vary cannot hold a comma, as {name} {text!r} does")
        return text.replace(",", "x")

    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"vary needs a list of values for {name}, not {values!r}")
    return "\n".join(
        f"{name}={','.join(spell(name, value) for value in values)}"
        for name, values in vary.items()
    )


def from_texts(texts: Texts) -> dict[str, Any]:
    return {name: text if _FIELDS[name].is_text else _literal(text) for name, text in texts.items()}


def of_world(texts: Texts) -> Texts:
    """Only the settings that shape a world."""
    return {
        name: text
        for name, text in texts.items()
        if _FIELDS[name].shapes_world or name == "max_episode_steps"
    }


def describe() -> str:
    return "".join(
        f"        {field.name}: {field.help}"
        + (f" (default: {field.default})\n" if field.default else "\n")
        for field in _FIELDS.values()
    )


def read_world_arg(text: str) -> dict[str, Any]:
    """`is_slippery=false,map_name=8x8` as keywords."""
    keywords = {}
    for pair in re.split(r"[,\n]\s*(?=\w+\s*=)", text) if text else []:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"world_arg must be KEY=VALUE, as in map_name=8x8, not '{pair}'")
        keywords[key.strip()] = _literal(value.strip())
    return keywords


def _literal(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return json.loads(text.lower())
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _spell(name: str, value: Any) -> str:
    if isinstance(value, Mapping) and name == "world_arg":
        text = ",".join(f"{key}={item!r}" for key, item in value.items())
        read_back = read_world_arg(text)
        if repr(read_back) != repr(dict(value)):
            raise InputError(
                "world_arg is saved with the run, so it takes only numbers, texts and lists of "
                "them. Make the environment yourself, and pass that"
            )
        return text
    if isinstance(value, Mapping) and name == "columns":
        return ",".join(
            f"{role}={'+'.join(map(str, np.ravel(names)))}" for role, names in value.items()
        )
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple) or np.ndim(value) == 1:
        return (":" if name == "epsilon" else ",").join(map(str, value)) or "none"
    return str(value)

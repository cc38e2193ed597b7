"""The architecture's rules about who may include whom."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
OVERVIEW = (ROOT / "docs/architecture.md").read_text().partition("\n## ")[0]
LAYERS = re.findall(r"(?m)^\| `(\w+)` \|", OVERVIEW)


def includes(folder, pattern):
    return [
        (file.name, name)
        for file in folder.rglob("*.[ch]pp")
        for name in re.findall(rf"^#include {pattern}", file.read_text(), re.MULTILINE)
    ]


def test_the_manual_lists_every_folder():
    assert sorted(LAYERS) == sorted(folder.name for folder in (ROOT / "src").iterdir())


def test_a_folder_includes_only_those_above_it():
    for place, layer in enumerate(LAYERS):
        used = includes(ROOT / "src" / layer, r'"(\w+)/')
        assert used
        assert [use for use in used if use[1] in LAYERS[place + 1 :]] == []


def test_learners_see_no_model():
    for layer in ("tabular", "nn", "deep"):
        assert includes(ROOT / "src" / layer, r'"(worlds|plan)/') == []


def test_public_headers_need_only_the_standard_library():
    used = includes(ROOT / "include", r'[<"](.*)[>"]')
    assert used
    assert [use for use in used if not re.fullmatch(r"[a-z_]+|qlearn/\w+\.hpp", use[1])] == []

"""The manual's commands give what it says that they give."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run(command):
    command = command.replace("scripts/qlearn", "qlearn")
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = subprocess.run(command, shell=True, text=True, **merged).stdout
    return re.sub(r"(?m)^\d+ s, .*\n", "", output)  # Progress shows on a slow machine.


def as_pattern(shown):
    """Three dots stand for anything, on their own line or within one."""
    lines = (
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return "".join(lines)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_a_pages_commands_run_in_order(page):
    session = "".join(BLOCK.findall(page.read_text()))
    for entry in re.split(r"(?m)^\$ ", session)[1:]:
        command, _, shown = entry.partition("\n")
        output = run(command)
        assert re.fullmatch(as_pattern(shown), output), f"{command}\n{output}"
        assert ("error: " in output) == ("error: " in shown), f"{command}\n{output}"


@pytest.mark.parametrize(
    ("code", "arguments"),
    re.findall(r"(?m)^\| `([a-z-]+)` \|.*\| `(.*)` \|$", (ROOT / "docs/reports.md").read_text()),
)
def test_a_warnings_example_gives_it(code, arguments):
    assert f"warning ({code}): " in run(f"qlearn train {arguments}")


def test_every_command_and_setting_is_described():
    manual = "".join(page.read_text() for page in PAGES).replace("_", "-")
    commands = re.findall(r"(?m)^  ([a-z]+) ", run("qlearn --help").partition("ubcommands")[2])
    assert "train" in commands
    for command in commands:
        flags = set(re.findall(r"(?m)^ +--([a-z-]+)", run(f"qlearn {command} --help")))
        assert [name for name in {command, *flags} if not re.search(rf"[`-]{name}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!#|http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

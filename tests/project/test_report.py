"""The report in a real browser, and colours on a real terminal."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from browser import Browser

ATTACK = "</script><b>"
CHARTS = """Object.fromEntries(Object.values(Chart.instances).map(chart => [
  chart.canvas.ariaLabel, chart.data.datasets.map(({label}) => label)]))"""
FEWEST_COLOURS = """Math.min(...[...document.querySelectorAll("canvas")].map(canvas => new Set(
  new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)
).size))"""  # noqa: E501
MAP = 'document.querySelector(".map canvas")'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def qlearn(command):
    done = subprocess.run(["qlearn", *command.split(), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.fixture
def look_at(browser):
    """Opens a report on some runs, which must draw each canvas, fit the window and stay offline."""

    def look(runs, width=1200):
        file = Path(qlearn(f"report {runs}")["out"])
        browser.open(file, width)
        assert browser.complaints() == []
        assert [url for url in browser.requests() if url != "data:,"] == [file.absolute().as_uri()]
        assert browser.run(FEWEST_COLOURS) > 3
        assert browser.run("document.documentElement.scrollWidth") <= width
        assert file.stat().st_size < 5e6
        text = browser.run("document.body.innerText")
        assert not {"undefined", "NaN", "null"} & set(text.split())
        return text

    return look


def tip_at(browser, across, down):
    """Points the mouse at these shares of the first map's cells."""
    box = browser.run(f"{MAP}.getBoundingClientRect().toJSON()")
    left, bottom = browser.run("Object.values(Plane.MARGIN)")
    x = box["x"] + left + across * (box["width"] - left)
    y = box["y"] + down * (box["height"] - bottom)
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
    return " ".join(browser.run('document.querySelector(".tip").innerText').split())


def press(browser, key):
    browser.run('document.querySelector("input").focus()')
    browser.call("Input.dispatchKeyEvent", type="rawKeyDown", key=key)
    return browser.run(f"{MAP}.toDataURL()")


@pytest.mark.parametrize("width", [1200, 360])
def test_a_grid_has_curves_q_values_and_a_slider(browser, look_at, width):
    qlearn("train grid --out run")
    assert "the best is 92.2" in look_at("run", width)
    charts = browser.run(CHARTS)
    assert list(charts) == ["Return", "Predicted and earned", "TD error", "ε"]
    assert charts["Predicted and earned"] == ["predicted", "earned", "optimum 92.2"]
    assert tip_at(browser, 0.1, 0.1).startswith("0,0 ↓ down 72.9 → right 90 ")

    saved = browser.run(f"{MAP}.toDataURL()")
    first = press(browser, "Home")
    assert tip_at(browser, 0.2, 0.2) == "0,0 value 0"
    assert browser.run('document.querySelector("output").value') == "after 0 steps"
    assert len({saved, first, press(browser, "ArrowRight")}) == 3
    assert press(browser, "End") == saved
    assert (
        browser.run("""new Promise(moved => {
      document.querySelector("button").click();
      const slider = document.querySelector("input");
      const first = slider.value;
      setInterval(() => slider.value > 0 && moved(first), 20);
    })""")
        == "0"
    )


def test_users_labels_stay_text(browser, look_at):
    rows = f"{ATTACK},<!--<script>,end,1,1\n{ATTACK},{{{{runs}}}},end,1,2\n"
    Path("<b>.csv").write_text("state,action,next_state,probability,reward\n" + rows)
    qlearn("train <b>.csv --out <b>")
    text = look_at("<b> <b>")
    assert f"{ATTACK}\t1\t2\t{{{{runs}}}}" in text
    assert "q on <b>.csv" in text
    assert browser.run("document.scripts.length") == 3
    assert browser.run('document.querySelectorAll("h1 b, td b, th b, dd b").length') == 0

    # Even a script that did get in would not run.
    browser.run('document.body.append(make("script", "window.ran = true"))')
    assert browser.run("window.ran") is None


def test_two_numbers_and_states_of_parts_get_maps(browser, look_at):
    qlearn("train MountainCar-v0 --steps 1500 --eval-episodes 2 --out car")
    assert "no-reward" in look_at("car")
    assert browser.run(CHARTS)["Return"][-1] == "threshold -110"
    assert tip_at(browser, 0.01, 0.01).startswith("-1.186, 0.06891 ")

    qlearn("train Blackjack-v1 --steps 100000 --out cards")
    look_at("cards")
    assert browser.run('document.querySelectorAll(".map").length') == 2
    assert tip_at(browser, 0.99, 0.99).startswith("21,10,1 ")


def test_a_log_shows_its_coverage(browser, look_at):
    rows = ["a,x,1,end"] * 7 + ["a,y,0,end", "b,x,2,end"]
    Path("log.csv").write_text("\n".join(["state,action,reward,next_state", *rows]))
    qlearn("fit log.csv --out run")
    assert "a\t1 (7)\t" in look_at("run")
    assert browser.run("Chart.instances[0].data.datasets[0].data") == [1, 2, 1, 0, 0, 0]


def test_a_folder_stands_for_the_runs_below_it(browser, look_at):
    for seed in (2, 10):
        qlearn(f"train grid --seed {seed} --out all/q/{seed}")
    qlearn("train grid --algo double-q --out all/then")
    qlearn("solve grid --out exact")
    assert "4 runs" in look_at("all exact")
    buttons = 'document.querySelectorAll("td button")'
    names = browser.run(f"[...{buttons}].map(button => button.innerText)")
    assert names == ["all/q/2", "all/q/10", "all/then", "exact"]
    assert browser.run(CHARTS)["Return while exploring"] == ["algo q", "algo q", "algo double-q"]
    browser.run(f"{buttons}[3].click()")
    assert browser.run('document.querySelector("main h1").innerText') == "grid, solved exactly"
    assert browser.complaints() == []


def test_a_million_cells_and_a_billion_steps_make_a_small_page(look_at):
    Path("field.txt").write_text("S" + "\n".join(["." * 1000] * 1000)[1:-1] + "G")
    qlearn("train field.txt --steps 10000000 --eval-episodes 1 --out run")
    rows = (f"{steps},{steps % 997 / 7}\n" for steps in range(2500, 10**9, 2500))
    Path("run/metrics.csv").write_text("steps,eval_mean\n" + "".join(rows))
    assert "One cell of every 8" in look_at("run")


@pytest.mark.parametrize("file", ["result.json", "metrics.csv", "history.safetensors"])
def test_a_damaged_record_is_named_and_can_be_done_without(look_at, file):
    qlearn("train grid --out run")
    Path("run", file).write_bytes(Path("run", file).read_bytes()[:-9])
    failed = subprocess.run(["qlearn", "report", "run"], capture_output=True, text=True)
    assert (failed.returncode, file in failed.stderr) == (2, True)
    assert not Path("report.html").exists()
    Path("run", file).unlink()
    look_at("run")


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colours_unless_it_declines(no_color, is_coloured):
    ours, theirs = pty.openpty()
    variables = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(["qlearn", "solve", "grid"], stdout=theirs, env=variables, check=True)
    os.close(theirs)
    shown = b""
    with open(ours, "rb") as terminal:
        while b"Saved in" not in shown:
            shown += terminal.readline()
    assert (b"\033[48;5;" in shown) == is_coloured

"""The explorer and the report, as a reader's browser shows them."""

import base64
import os
import re
import shutil
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest

import habitus
from habitus.explore import server
from habitus.explore.comparison import Comparison
from habitus.explore.setup import Setup, sliders
from habitus.support.errors import HabitusError, InputError
from helpers import LEVER, command, edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("browser")

MARKUP, RAT, FORMULA = '<b>"a" & $x_1$', "крыса", "=1+1"
QUICK = {"use": "hierarchical", "macro_rule": {"use": "cost_benefit", "rate": 0.2}}
PRESSING = {"pressing": {"use": "choice_rate", "action": "press", "state": "S0", "bin": 50}}


def awkward():
    """A lever task whose names would all be changed by HTML, Markdown or TeX."""
    transitions = [
        edge(RAT, "press", "S1"),
        edge(RAT, "wait", RAT),
        edge("S1", "enter", RAT, outcome=FORMULA),
    ]
    early, late = ({"phase": MARKUP, "steps": steps} for steps in ([0, 20], [100, 200]))
    return {
        "name": MARKUP,
        "subjects": 3,
        "tasks": {"task": {"transitions": transitions}},
        "architectures": {MARKUP: QUICK, RAT: "model_based"},
        "phases": {MARKUP: {"steps": 1000}},
        "groups": {MARKUP: [MARKUP]},
        "measures": {FORMULA: {"use": "choice_rate", "action": "press", "state": RAT, "bin": 50}},
        "claims": [{"says": MARKUP, "of": late, "is": "higher", "than": early}],
    }


def setup_of(own, steps=400, **options):
    given = scenario(task=LEVER, steps=steps, architectures=own, measures=PRESSING)
    return Setup.of(given, engine="python", **options)


@pytest.mark.parametrize(
    ("own", "shown"),
    [
        ({"f": "flat", "h": "hierarchical", "i": "hierarchical"}, ["h", "f"]),
        ({"h": "hierarchical", "i": "hierarchical", "f": "flat"}, ["h", "f"]),
        ({"h": "hierarchical", "i": "hierarchical"}, ["h", "i"]),
        ({"h": "hierarchical"}, ["h", "model_based"]),
    ],
)
def test_the_default_pair(own, shown):
    assert list(Comparison(setup_of(own)).panels) == shown


def test_stepping_gives_the_curves_of_a_run():
    setup = setup_of({"h": QUICK}, architectures=["h"])
    live = Comparison(setup)
    while live.running:
        live.step()
    columns = ["bin", "mean", "sem", "n"]
    whole = in_python(setup.scenario).measures[columns]
    pd.testing.assert_frame_equal(live.panels["h"].measures()[columns], whole, check_dtype=False)


def test_sliders_follow_the_declarations_and_wait_for_a_reset():
    setup = setup_of({"paper": "dezfouli2012"})
    found = {slider.path: slider for slider in sliders(setup.scenario.architectures["paper"])}
    assert list(found) == ["alpha", "sigma", "eta", "beta"]
    assert (found["beta"].stops[0], found["beta"].stops[-1]) == (0, 20)
    assert {0.001, 0.002} <= set(found["eta"].stops)
    before = Comparison(setup)
    setup.move("paper", found["beta"], 7.5)
    with pytest.raises(InputError):
        setup.move("paper", found["beta"], -1)
    assert before.panels["paper"].subject.controller.choice.beta == found["beta"].start
    assert Comparison(setup).panels["paper"].subject.controller.choice.beta == 7.5


def test_bad_input_is_refused(tmp_path):
    with pytest.raises(InputError, match="one or two"):
        Setup.of("devaluation", architectures=["habit", "planner_only", "flat"])
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        server.listen(taken.getsockname()[1])
    done = command("explore", "devaluation", "--group", "extended_valeud", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "did you mean 'extended_valued'" in done.stderr


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setitem(sys.modules, "solara", None)
    with pytest.raises(HabitusError, match=re.escape('pip install ".[explore]"')):
        server.configure()


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on PATH")
    off = ("gpu", "quic", "background-networking", "component-update", "sync")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[f"--disable-{o}" for o in off])


@pytest.fixture
def visit(browser):
    """Open an address, and fail if the page asks for anything outside it or lacks anything."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 1100}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda r: r.status >= 400 and faults.append(r.url))

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    def visit(address):
        page.route(lambda url: not url.startswith(address), refuse)
        page.goto(address)
        return page

    yield visit
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    pytest.importorskip("solara_assets", reason="the explore extra is not installed")
    folder = tmp_path_factory.mktemp("explore")
    habitus.Scenario(awkward()).save(folder / "awkward.yaml")
    words = "-m habitus explore awkward.yaml --subjects 3 --engine python --port 0 --no-browser"
    with subprocess.Popen(
        [sys.executable, *words.split()], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
        finally:
            process.terminate()


def press(page, button, then):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_text(then).first.wait_for()


def words_in_pictures(page):
    sources = page.locator("img").evaluate_all("all => all.map(image => image.src)")
    drawings = [base64.b64decode(s.partition(",")[2]) for s in sources if "image/svg" in s[:20]]
    return {text.strip() for svg in drawings for text in ElementTree.fromstring(svg).itertext()}


def test_the_explorer_steps_devalues_and_resets(visit, address):
    page = visit(address)

    def lowest_tick():
        """Return the lowest number on the curves' vertical axis."""
        page.get_by_alt_text(f"The curves of {FORMULA}").wait_for()
        return min(float(w) for w in words_in_pictures(page) if re.fullmatch(r"0\.\d+", w))

    def two_steps(between=lambda: None):
        press(page, "Step", "at 200 s")
        between()
        press(page, "Step", "at 400 s")
        page.wait_for_timeout(500)  # the picture follows the text
        return lowest_tick()

    valued = two_steps()
    assert "Macros: {press, enter" in page.locator(".side").first.inner_text()
    assert page.locator(".side .heading").all_inner_texts()[:2] == [MARKUP, RAT]
    assert {MARKUP, RAT, f"→ {FORMULA}"} <= words_in_pictures(page)
    assert page.locator(".v-toolbar__title").inner_text() == MARKUP
    assert page.locator(".explorer b, .v-toolbar b, .v-select b, .katex").count() == 0

    press(page, "Reset", "Press Step or")
    assert page.get_by_text(f"Subject 0 is in {RAT} after 0 actions").count() == 2
    devalued = two_steps(lambda: press(page, f"Devalue {FORMULA} now", "worth -1 since 200 s"))
    assert devalued < 0.3 < 0.5 < valued  # chance is a half

    page.locator(".side .v-slider__thumb-container").first.press("ArrowRight")
    page.get_by_text("Press Reset to start again").wait_for()
    press(page, "Reset", "takes effect at the next Reset")
    page.get_by_text("latency: 0.45").wait_for()
    page.get_by_text("worth -1").wait_for(state="detached")
    press(page, "▶", "Every phase is over")


def test_the_report_stands_alone(visit, tmp_path):
    short = {f"phases.{MARKUP}.steps": 200}
    result = habitus.run(awkward(), set=short, engine="python", workers=1, out=tmp_path / "out")
    alone = shutil.copy(result.folder / "report.html", tmp_path / "alone.html")
    page = visit(alone.as_uri())
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) >= 2
    assert all(widths)
    assert page.locator("h2").first.inner_text() == "Claims"
    assert page.locator("h1").inner_text() == MARKUP
    assert {MARKUP, RAT} <= set(page.locator("#claims td").all_inner_texts())
    assert FORMULA in page.locator("body").inner_text()
    assert {MARKUP, RAT, f"→ {FORMULA}"} <= words_in_pictures(page)
    assert page.locator("b").count() == 0

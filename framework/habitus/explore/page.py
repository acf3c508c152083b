"""The page. Users' names go only where Solara shows plain text: never into Markdown or HTML."""

import base64
import threading
from typing import Any

import solara
from matplotlib.figure import Figure
from mesa.visualization import SolaraViz
from mesa.visualization.utils import force_update, update_counter

from habitus.explore import server
from habitus.explore.comparison import Comparison, Panel
from habitus.explore.setup import Setup, Slider, round_numbers, sliders
from habitus.figures import style
from habitus.figures.overlay import macro_name
from habitus.support.errors import InputError

_DRAWING = threading.Lock()  # matplotlib's settings are shared by all threads
_CSS = """
.v-btn { text-transform: none; }
.explorer { padding: 12px 20px; max-width: 1200px; }
.explorer img { background: white; max-width: 100%; align-self: center; }
.explorer .side { flex: 1 1 0; min-width: 0; }
.explorer .side img { height: 230px; object-fit: contain; }
.explorer .maze img { height: 380px; }
.explorer .heading { font-size: 1.15rem; font-weight: 500; }
.explorer .quiet { opacity: 0.7; font-size: 0.85rem; }
.explorer .v-messages, .explorer .v-text-field__details { display: none; }
"""


class Live(Comparison):
    """What SolaraViz steps and resets. It passes on only numbers, text and dicts."""

    def __init__(self, kept: dict[str, Setup], group: str) -> None:
        super().__init__(kept["setup"], group)


def _picture(figure: Figure, description: str) -> None:
    data = base64.b64encode(style.render(figure, "svg")).decode()
    solara.v.Html(
        tag="img", attributes={"src": f"data:image/svg+xml;base64,{data}", "alt": description}
    )


def _number(value: float) -> str:
    return str(value).lower() if isinstance(value, bool) else f"{value:,.6g}"


def _slider(label: str, stops: list[float], value: float, on_value: Any) -> None:
    with solara.Column(gap="0", classes=["slider"]):
        solara.Text(f"{label}: {_number(value)}")
        solara.v.Slider(
            v_model=stops.index(value),
            on_v_model=lambda position: on_value(stops[position]),
            min=0,
            max=len(stops) - 1,
            dense=True,
            hide_details=True,
        )


def _panel(name: str, panel: Panel) -> None:
    subject = panel.subject
    with solara.Column(gap="2px", classes=["side", *["maze"] * panel.has_maze]):
        solara.Text(name, classes=["heading"])
        verb = "finished" if subject.finished else "is"
        solara.Text(f"Subject 0 {verb} in {subject.state} after {subject.steps:,} actions.")
        solara.Text(f"Phase: {subject.phase}")
        macros = [macro_name(macro) for macro in panel.macros()]
        more = f"; and {len(macros) - 3} more" if len(macros) > 3 else ""
        solara.Text(f"Macros: {'; '.join(macros[:3]) or 'none'}{more}")
        _picture(panel.graph(), f"The state graph of {name}")


@solara.component
def Pictures(model: Comparison) -> None:  # noqa: N802
    """The state graphs side by side, and the curves."""
    update_counter.get()
    with model.lock, _DRAWING, solara.Column():
        end = "" if model.running else " Every phase is over: press Reset."
        solara.Text(f"Group {model.group}, at {model.time:,.0f} s.{end}", classes=["clock"])
        for time, outcome, utility in model.revalued:
            solara.Text(f"{outcome} has been worth {utility:g} since {time:,.0f} s.")
        with solara.Row(gap="24px"):
            for name, panel in model.panels.items():
                _panel(name, panel)
        subjects = model.setup.scenario.subjects
        for name, figure in model.curves().items():
            solara.Text(f"{name} (mean and standard error, n = {subjects})", classes=["heading"])
            _picture(figure, f"The curves of {name}")
        if not model.steps:
            solara.Text("Press Step or ▶ to begin.", classes=["quiet"])


@solara.component
def Actions(model: Comparison) -> None:  # noqa: N802
    """What takes effect at once: the length of a step, and devaluation."""
    setup, outcomes = model.setup, list(model.setup.scenario.outcomes)
    tick, set_tick = solara.use_state(setup.tick)
    outcome, set_outcome = solara.use_state(next(iter(outcomes), ""))
    ticks = solara.use_memo(lambda: round_numbers(1, max(100, 10 * setup.tick)), [])

    def change_tick(seconds: float) -> None:
        setup.tick = seconds
        set_tick(seconds)

    def devalue() -> None:
        model.devalue(outcome)
        force_update()

    with solara.Row(gap="24px", style={"align-items": "center"}):
        with solara.Column(style={"flex": "0 0 300px"}):
            _slider("Simulated seconds in a step", ticks, tick, change_tick)
        if len(outcomes) > 1:
            solara.Select("Outcome", values=outcomes, value=outcome, on_value=set_outcome)
        if outcomes:
            solara.Button(f"Devalue {outcome} now", on_click=devalue, color="primary")


@solara.component
def Parameters(model: Comparison) -> None:  # noqa: N802
    """Each architecture's sliders."""
    setup = model.setup
    values, set_values = solara.use_state(setup.values)
    refusal, set_refusal = solara.use_state("")

    def show(name: str, slider: Slider) -> None:
        def move(value: float) -> None:
            try:
                setup.move(name, slider, value)
                set_refusal("")
            except InputError as error:
                set_refusal(f"{slider.path} cannot be {_number(value)}: {error.cause}")
            set_values(setup.values)

        value = values.get((name, slider.path), slider.start)
        if isinstance(value, bool):
            solara.Checkbox(label=slider.path, value=value, on_value=move, style="margin: 0")
        else:
            _slider(slider.path, slider.stops, value, move)
        solara.Text(slider.about, classes=["quiet"], style={"margin-bottom": "10px"})

    with solara.Column():
        solara.Text("Parameters", classes=["heading"])
        waiting = "Press Reset to start again with these values."
        usual = "A change here, or of the group, takes effect at the next Reset."
        solara.Text(refusal or (usual if values == model.values else waiting))
        with solara.Row(gap="24px"):
            for name, tree in setup.scenario.architectures.items():
                with solara.Column(gap="0", classes=["side"]):
                    solara.Text(name, classes=["heading"])
                    for slider in sliders(tree):
                        show(name, slider)


@solara.component
def Page() -> None:  # noqa: N802
    """Mesa's controls beside the pictures. Each browser tab has its own subjects."""
    setup = solara.use_memo(lambda: server.served[0].copy(), [])
    model = solara.use_reactive(solara.use_memo(lambda: Live({"setup": setup}, setup.group), []))
    groups = list(setup.scenario.groups)
    choices = {
        "kept": {"setup": setup},
        "group": {"type": "Select", "label": "Group", "value": setup.group, "values": groups},
    }
    with solara.Column(classes=["explorer"]):
        solara.Title(f"{setup.scenario.name} - Habitus")
        solara.Style(_CSS)
        SolaraViz(model, model_params=choices, name=setup.scenario.name, play_interval=300)
        Actions(model.value)
        Pictures(model.value)
        Parameters(model.value)

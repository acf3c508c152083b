"""Check that the parts of a scenario agree, and fill in the names that may be left out."""

from collections import defaultdict

import networkx as nx

from habitus.claims.spec import WINDOWS, ClaimSpec, Side
from habitus.contract import registry, trees
from habitus.contract.messages import GOAL
from habitus.contract.plugin import Plugin, by_path
from habitus.contract.values import ByStage, Distribution
from habitus.reading.fields import EVENT_COLUMNS, STOPS
from habitus.scenario.components import Components
from habitus.scenario.schema import PhaseSpec
from habitus.support.errors import InputError, Key, NotApplicableError, pick
from habitus.tasks.graph import TaskGraph


def chosen(scenario: Components, names: list[str] | None) -> list[str]:
    """Return those of the named architectures that this run has. None names them all."""
    for name in names or ():
        pick("architecture", name, {**scenario.spec.architectures, **scenario.architectures})
    return [name for name in scenario.architectures if names is None or name in names]


def phases(scenario: Components) -> None:
    """Check each phase against its task, the outcomes and the architectures."""
    for name, phase in scenario.spec.phases.items():
        with scenario.at("phases", name):
            phase.task = pick("task", phase.task, scenario.tasks, "task")
            task = scenario.tasks[phase.task]
            phase.start = pick("state", phase.start or task.spec.start, task.states, "start")
            for outcome in phase.revalue:
                pick("outcome", outcome, scenario.outcomes, "revalue", outcome)
            _check_can_end(phase, task)
            _check_trials(phase, task)
            _check_stimulation(phase, task)
        for path, setting in phase.set.items():
            with scenario.at("phases", name, "set", path):
                if setting.architectures == []:
                    raise InputError("this is set in no architecture", ["architectures"])
                for architecture in chosen(scenario, setting.architectures):
                    _check_setting(scenario, architecture, path, phase)


def _check_can_end(phase: PhaseSpec, task: TaskGraph) -> None:
    unit = phase.stop[0]
    if unit not in ("trials", "rewards") or (unit == "rewards" and phase.yoked_to):
        return
    leaving = defaultdict(list)
    for edge in task.spec.transitions:
        if edge.p > 0:
            leaving[edge.source].append(edge)
    reached = [phase.start or ""]
    for state in reached:
        for edge in leaving.pop(state, ()):
            if edge.ends_trial if unit == "trials" else any(edge.delivered.values()):
                return
            reached.append(edge.to)
    needs = "`ends_trial`" if unit == "trials" else "an outcome"
    raise InputError(f"no transition with {needs} can be reached, so it would never end", [unit])


def _check_trials(phase: PhaseSpec, task: TaskGraph) -> None:
    """Check what a phase does trial by trial."""
    own = task.plugin.variables if task.plugin else ()
    for name in (*phase.variables, *own):
        if name in (*EVENT_COLUMNS, *STOPS, "point") or name.startswith(("amount:", "signal:")):
            raise InputError(f"a variable cannot be called '{name}', which has another meaning")
        if name in phase.variables and name in (*own, GOAL):
            raise InputError("only the task's plugin can set this", ["variables", name])
    is_drawn = any(isinstance(s, Distribution) or len(s) > 1 for s in phase.variables.values())
    if (is_drawn or phase.until) and not any(edge.ends_trial for edge in task.spec.transitions):
        key = "until" if phase.until else "variables"
        raise InputError("no transition has `ends_trial`, so there are no trials", [key])
    if phase.until and phase.extinction:
        raise InputError("no trial is rewarded in extinction", ["until"])
    if phase.yoked_to and phase.yoked_to.arms:
        pick("action", phase.yoked_to.arms, task.actions, "yoked_to", "arms")


def _check_stimulation(phase: PhaseSpec, task: TaskGraph) -> None:
    taken: set[int] = set()
    for position, entry in enumerate(phase.stimulation):
        edges = task.spec.transitions
        known = {
            "from": task.states,
            "to": task.states,
            "action": {edge.action: None for edge in edges},
            "outcome": {name: None for edge in edges for name in edge.outcome},
            "cues": {cue: None for state in task.spec.states.values() for cue in state.cues},
        }
        for key, names in known.items():
            for name in entry.plain()[key]:
                pick("name", name, names, "stimulation", position, key)
        own = {n for n, edge in enumerate(edges) if entry.matches(edge, task.spec)}
        if not own or own & taken:
            cause = (
                "an earlier entry acts on the same transition" if own else "no transition matches"
            )
            raise InputError(cause, ["stimulation", position])
        taken |= own


def _check_setting(scenario: Components, architecture: str, path: str, phase: PhaseSpec) -> None:
    tree, value = scenario.architectures[architecture], phase.set[path].value
    targets = trees.targets(tree, path)
    if not targets:
        raise InputError(
            f"in architecture '{architecture}': {trees.unknown_path(path, tree)} To set it in "
            "some architectures only, write {value: ..., architectures: [...]}"
        )
    for target in targets:
        if target.declaration.sizes:
            raise InputError("this parameter sizes an array, so a phase cannot change it")
        if not target.declaration.number_type or None in (target.value, value):
            raise InputError("a phase can only change a number to another number")
        target.declaration.check(value)
    task = scenario.task_of(phase)
    if all(target.stage is not None for target in targets):
        stages = {task.spec.state(state).stage - 1 for state in task.states}
        if not any(target.stage in stages for target in targets):
            raise InputError(f"no state of the task '{phase.task}' is in this parameter's stage")
    for other in list(phase.set)[list(phase.set).index(path) + 1 :]:
        if architecture in chosen(scenario, phase.set[other].architectures):
            places = {(each.path, each.stage) for each in trees.targets(tree, other)}
            if all({(each.path, each.stage), (each.path, None)} & places for each in targets):
                raise InputError(f"'{other}' comes later, and sets the same parameter")


def graphs_in_use(scenario: Components) -> "dict[str, nx.MultiDiGraph[str]]":
    """Return the tasks that some group meets, as `objection` sees them."""
    used = dict.fromkeys(p.task or "" for group in scenario.groups.values() for p in group.values())
    phases = scenario.spec.phases.values()
    highest = {
        outcome: max(utility, *(phase.revalue.get(outcome, utility) for phase in phases))
        for outcome, utility in scenario.outcomes.items()
    }
    return {task: nx.MultiDiGraph(scenario.tasks[task].graph, utilities=highest) for task in used}


def assumptions(scenario: Components) -> None:
    """Refuse a task that a plugin says it cannot do. A task's plugins see that task alone."""
    for place, tree in scenario.roots().items():
        for path, plugin in by_path(tree):
            graphs = graphs_in_use(scenario) if trees.overrides(plugin, "objection") else {}
            for task in [task for task in graphs if place[0] != "tasks" or place[1] == task]:
                with scenario.at(*place, *path):
                    if reason := trees.ask(plugin.objection, graphs[task]):
                        who = registry.reference_to(type(plugin)).rpartition(":")[2]
                        raise NotApplicableError(f"{who} cannot do the task '{task}': {reason}")


def partners(scenario: Components) -> dict[tuple[str, str], tuple[str, int]]:
    """Return, for each yoked phase of each group, the group and phase number that it follows."""
    found: dict[tuple[str, str], tuple[str, int]] = {}
    for group, labelled in scenario.groups.items():
        for position, (label, phase) in enumerate(labelled.items()):
            if phase.yoked_to is None:
                continue
            with scenario.at("phases", scenario.spec.groups[group][position], "yoked_to"):
                other = pick("group", phase.yoked_to.group, scenario.groups)
                theirs = scenario.groups[other]
                if any(each.yoked_to for each in theirs.values()):
                    raise InputError(f"the group '{other}' is yoked itself, so none can follow it")
                name = phase.yoked_to.phase or next(iter(list(theirs)[position:]), None)
                name = pick(f"phase of '{other}'", name, theirs)
                if phase.yoked_to.by == "responses":
                    pick("action", phase.yoked_to.arms, scenario.task_of(theirs[name]).actions)
                found[group, label] = other, list(theirs).index(name)
    return found


def measures(scenario: Components) -> None:
    """Check the names that plugins are given, and that measures' bins can be counted."""
    edges = [edge for task in scenario.tasks.values() for edge in task.spec.transitions]
    states = [state for task in scenario.tasks.values() for state in task.spec.states.values()]
    known = {
        "state": dict.fromkeys(edge.source for edge in edges),
        "action": dict.fromkeys(edge.action for edge in edges),
        "outcome": dict.fromkeys(scenario.outcomes),
        "cue": dict.fromkeys(cue for state in states for cue in state.cues),
        "variable": dict.fromkeys(scenario.variables),
    }
    seen = known | {"state": known["state"] | {s.seen_as: None for s in states if s.seen_as}}
    for name, tree in scenario.architectures.items():
        with scenario.at("architectures", name):
            _check_parameters(tree, seen, may_vary=True)
    for name, task in scenario.tasks.items():
        if task.plugin:
            with scenario.at("tasks", name):
                _check_parameters(task.plugin, known, may_vary=False)
    for name, measure in scenario.measures.items():
        with scenario.at("measures", name):
            _check_parameters(measure.plugin, known, may_vary=False)
            if any(
                m.figure == measure.figure and m.bin != measure.bin
                for m in scenario.measures.values()
            ):
                raise InputError("measures that share a figure need the same `bin`", ["figure"])
            if measure.bin and measure.bin.by:
                pick("variable", measure.bin.by, ["latency", *scenario.variables], "bin", "by")
            if measure.bin and measure.bin.trials and not any(edge.ends_trial for edge in edges):
                raise InputError("no transition has `ends_trial`, so there are no trials", ["bin"])


def _check_parameters(plugin: Plugin, known: dict[str, dict[str, None]], may_vary: bool) -> None:
    for path, (declaration, value) in trees.settings_of(plugin).items():
        if declaration.names in known and value is not None:
            pick(declaration.names, value, known[declaration.names], *path)
        if not may_vary and isinstance(value, Distribution | ByStage):
            raise InputError("only an architecture's parameters can vary; give one number", path)


def claims(scenario: Components) -> list[ClaimSpec]:
    """Return the claims that are about this run's architectures, with every name filled in."""
    kept: list[ClaimSpec] = []
    for name in scenario.spec.ladder:
        with scenario.at("ladder"):
            pick("phase", name, scenario.spec.phases)
    for position, claim in enumerate(scenario.spec.claims):
        with scenario.at("claims", position):
            if claim.measure is not None:
                pick("measure", claim.measure, scenario.measures, "measure")
            if any(other.says == claim.says for other in kept):
                raise InputError("another claim says the same", ["says"])
            if claim.after and not (
                scenario.spec.ladder and any(c.acquisition for c in scenario.spec.claims)
            ):
                raise InputError("`after` needs a `ladder` and an `acquisition` claim", ["after"])
            if claim.of.value is not None and claim.than.value is not None:
                raise InputError("a claim cannot compare two constants")
        needed: set[str] = set()
        for key in ("of", "than"):
            inherited = Side.model_construct(measure=claim.measure)
            _resolve(scenario, getattr(claim, key), inherited, needed, ("claims", position, key))
        with scenario.at("claims", position, "architectures"):
            claim.architectures = chosen(scenario, claim.architectures)
        if claim.architectures and needed <= scenario.architectures.keys():
            kept.append(claim)
    return kept


def _resolve(
    scenario: Components, side: Side, parent: Side, needed: set[str], path: tuple[Key, ...]
) -> None:
    if side.value is None:
        with scenario.at(*path):
            side.measure = pick(
                "measure", side.measure or parent.measure, scenario.measures, "measure"
            )
            side.group = pick("group", side.group or parent.group, scenario.groups, "group")
            group = scenario.groups[side.group]
            if side.phase is None and all(getattr(side, key) is None for key in WINDOWS):
                for key in WINDOWS:
                    setattr(side, key, getattr(parent, key))
            for name in side.where or ():
                pick("variable", name, ["latency", *scenario.variables], "where", name)
            side.phase = pick(
                f"phase of '{side.group}'", side.phase or parent.phase, group, "phase"
            )
            side.architecture = side.architecture or parent.architecture
            if side.architecture:
                chosen(scenario, [side.architecture])
                needed.add(side.architecture)
            _check_window(side, group[side.phase], scenario.task_of(group[side.phase]))
    for key in ("over", "minus"):
        if inner := getattr(side, key):
            _resolve(scenario, inner, side if side.value is None else parent, needed, (*path, key))


def _check_window(side: Side, phase: PhaseSpec, task: TaskGraph) -> None:
    (unit, start, end), (counted, length) = side.window, phase.stop
    if unit == "trials" and not any(edge.ends_trial for edge in task.spec.transitions):
        raise InputError("no transition has `ends_trial`, so there are no trials", [unit])
    if unit == counted:
        first, last = (edge + length if edge < 0 else edge for edge in (start, end))
        if not 0 <= first < min(last, length) or length < last < float("inf"):
            raise InputError(f"the window is not within the phase's {length:g} {unit}", [unit])

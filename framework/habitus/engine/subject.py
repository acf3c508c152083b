"""One subject, and the step function. This code runs both as it is and compiled."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from habitus.compiling import Row, Shared, Table, overwrite, rarely
from habitus.contract.journal import Journal
from habitus.contract.kinds import Controller, Task
from habitus.contract.messages import ANY, Choice, Event, Move, Phase, Space, Step
from habitus.contract.plugin import walk
from habitus.contract.rules import NOTHING
from habitus.contract.stream import Stream
from habitus.engine.trials import Criterion, Performance, Variables
from habitus.engine.variants import ONE_VARIANT, TaskVariants
from habitus.support.errors import RunError
from habitus.tasks.tables import TICKET_BITS

STEPS, TRIALS, SECONDS, REWARDS = range(4)
STATIC = -1
LARGEST = sys.float_info.max  # quicker to compare with than infinity is
SMALLEST = sys.float_info.min  # below this, weights have lost their precision
SLACK = 1 + 1e-9  # a sum of seconds that rounding has left just short of a time has reached it
PATIENCE = 2**20
STUCK = (
    "the phase has come no nearer to its end in a million steps. The subject may be going in "
    "circles, or macros may have replaced every way out. End the phase by `steps` to see"
)


@dataclass(eq=False)
class Yoke(Shared):
    """What each subject's partner earned, and when. Row r has `first[r]` up to `first[r + 1]`.

    Attributes:
        due: When each delivery came: in seconds or, `by_responses`, as a count of `arms`.
        arms: The action that a delivery waits for, or `ANY`.
    """

    first: np.ndarray
    due: np.ndarray
    amounts: np.ndarray
    arms: int = ANY
    by_responses: bool = False


NOT_YOKED = Yoke(np.zeros(0, np.int64), np.zeros(0), np.zeros((0, 0)))


@dataclass(eq=False)
class PhaseTables(Shared):
    """One phase of one group, as the engine reads it.

    Attributes:
        phase: What plugins are told about it.
        under_way: The same, for a subject that is told again after some steps.
        nodes: Its task's true states. See `TaskTables`.
        edges: Its task's edges.
        episodic: Whether the end of a trial is terminal.
        clocked: Whether a step lasts its dwell time alone.
        dynamic: The position of the task's plugin in `Subject.dynamics`, or `STATIC`.
        start: The true state that it starts in.
        unit: What it counts: `STEPS`, `TRIALS`, `SECONDS` or `REWARDS`.
        lengths: How far it counts: for each subject, or one number for all.
        extinction: Whether the task's own outcomes are withheld.
        stimulation: See `PlannedPhase`.
        resets: Whether the controller starts afresh.
        is_copy: Whether all that happens in it is undone afterwards.
        variables: None if the scenario has none.
        criterion: None if no phase of the group has one.
        yoke: The outcomes that come in their place.
        variants: The task's numbers, if a sweep makes them differ between subjects.
    """

    phase: Phase
    under_way: Phase
    nodes: Table
    edges: Table
    episodic: bool
    clocked: bool
    dynamic: int
    start: int
    unit: int
    lengths: np.ndarray
    extinction: bool
    stimulation: np.ndarray
    resets: bool
    is_copy: bool
    variables: Variables | None
    criterion: Criterion | None
    yoke: Yoke = NOT_YOKED
    variants: TaskVariants = ONE_VARIANT

    def duration(self, node: Row, latency: float) -> float:
        """Return the seconds that a step from a state lasts."""
        return float(node.dwell if self.clocked else latency + node.dwell)


class Subject:
    """A controller, its place in the experiment, and its own copy of each dynamic task.

    Attributes:
        staged: By stage, the present phase's values of the parameters that differ by stage.
    """

    def __init__(
        self,
        controller: Controller,
        dynamics: list[Task],
        space: Space,
        journal: Journal,
        staged: np.ndarray,
        performance: Performance | None = None,
    ) -> None:
        self.journal, self.performance = journal, performance
        self.choices = Stream()
        self.chance = Stream()
        self.controller = controller
        self.dynamics = dynamics or None
        self.plugins = walk(controller)
        for plugin in self.plugins:
            plugin.random, plugin.journal = self.choices, journal
        self.task_plugins = [plugin for task in dynamics for plugin in walk(task)] or None
        for plugin in self.task_plugins or ():
            plugin.random = self.chance
        self.choice = Choice(space)
        self.step = Step(space)
        self.move = Move(space.variables)
        self.staged = staged
        self.utilities = np.zeros(space.outcomes)
        self.phase = 0
        self.entered = False
        self.is_informed = False  # of the utilities, which may be changed while it runs
        self.state = self.seen = 0
        self.clock = self.total_weight = 0.0
        self.total_steps = 0
        # Within the phase:
        self.steps = 0
        self.trials = 0
        self.seconds = 0.0
        self.rewards = 0
        self.progress = 0.0  # when it was last looked at
        self.length = 0.0
        self.owed = self.claimed = self.last_owed = 0  # positions in the yoke
        self.responses = 0  # of the action that a yoke arms

    def begin(self) -> None:
        """Start the subject's run."""
        self.reset()
        if self.task_plugins is not None:
            for task in self.task_plugins:
                task.reset()

    def reset(self) -> None:
        """Give the controller its starting values."""
        for plugin in self.plugins:
            plugin.reset()

    def take_controller(self, other: "Subject") -> None:
        """Remember what another subject's controller does."""
        overwrite(self, other, ("controller", "plugins"))

    def take_memory(self, other: "Subject") -> None:
        """Remember what another subject's controller and tasks do."""
        self.take_controller(other)
        overwrite(self, other, ("dynamics", "task_plugins"))

    def enter(self, tables: PhaseTables, row: int) -> None:
        """Start a phase."""
        self.owed = self.last_owed = self.responses = 0
        if len(tables.yoke.first) > 0:
            self.owed, self.last_owed = tables.yoke.first[row], tables.yoke.first[row + 1]
        self.claimed, self.move.claimed = self.owed, 0
        self.move.is_armed_by_yoke = tables.yoke.arms != ANY
        self.entered = True
        step = self.step
        step.added_error, step.error_scale, step.least_error = 0.0, 1.0, -math.inf
        step.keeps_sign, step.is_plain = False, len(tables.stimulation) == 0
        self.length = tables.lengths[row if len(tables.lengths) > 1 else 0]
        self.go_to(tables, tables.start)
        self.steps = self.trials = self.rewards = 0
        self.seconds = self.progress = 0.0
        self.is_informed = False
        if self.task_plugins is not None:
            for task in self.task_plugins:
                task.enter_phase(tables.phase)
        if self.performance is not None:
            self.performance.clear()
        self.begin_trial(tables)

    def begin_trial(self, tables: PhaseTables) -> None:
        """Draw a trial's variables, and let the task set its own."""
        if tables.variables is not None:
            variables = self.move.variables
            for variable in range(len(variables)):
                variables[variable] = tables.variables.draw(variable, self.chance)
            if self.dynamics is not None:  # noqa: SIM102  (alone, it is settled when compiling)
                if tables.dynamic != STATIC:
                    self.dynamics[tables.dynamic].begin_trial(variables)
            self.show_variables(tables, variables)

    def show_variables(self, tables: PhaseTables, variables: np.ndarray) -> None:
        """Give the controller a trial's variables."""
        choice, step, places = self.choice, self.step, tables.variables
        if places is not None:
            choice.variables[:], step.variables[:] = variables, variables
            choice.deadline, choice.goal = math.inf, -1
            if places.deadline >= 0 and not math.isnan(variables[places.deadline]):
                choice.deadline = float(variables[places.deadline])
            if places.goal >= 0 and variables[places.goal] >= 0:
                choice.goal = int(tables.nodes[int(variables[places.goal])].seen)
                choice.variables[places.goal] = step.variables[places.goal] = choice.goal
            step.goal = choice.goal

    def go_to(self, tables: PhaseTables, state: int) -> None:
        """Be in a true state."""
        self.state, self.seen = state, int(tables.nodes[state].seen)

    @rarely
    def announce(self, tables: PhaseTables) -> None:
        """Tell the controller about the phase: at its start, and after any revaluation."""
        self.tell(tables.phase if self.steps == 0 else tables.under_way)

    def tell(self, phase: Phase) -> None:
        """Give the controller a phase and its utilities."""
        self.is_informed = True
        for outcome in range(len(self.utilities)):
            self.utilities[outcome] = phase.utilities[outcome]
        for plugin in self.plugins:
            plugin.enter_phase(phase)

    def act(self, tables: PhaseTables, node: Row, event: Event) -> None:
        """Take one step by the weights from `deliberate`, and describe it in `event`."""
        choice, step = self.choice, self.step
        action = self.draw_action() if choice.settled < 0 else choice.settled_action()
        latency = choice.latency + choice.extra_latency[action]
        if not 0 <= latency <= LARGEST:
            raise RunError("the latency must be a finite number of seconds, 0 or more")
        step.action, step.duration = action, tables.duration(node, latency)
        if self.owed < self.last_owed:
            self.claim(tables.yoke)
        number = self.draw_edge(tables, node)
        edge = tables.edges[number]
        scale = 0.0 if tables.extinction else self.move.scale
        for outcome in range(len(step.outcomes)):
            step.outcomes[outcome] = scale * edge.amounts[outcome]
        if self.owed < self.claimed:
            self.collect(tables.yoke)

        event.phase, event.step, event.trial = self.phase, self.steps, self.trials
        event.time, event.latency, event.habit = (
            float(self.seconds),
            float(latency),
            float(choice.habit),
        )
        event.state, event.action, event.next_state = self.state, action, edge.target
        for variable in range(len(event.variables)):
            event.variables[variable] = self.move.variables[variable]
        self.arrive(tables, node, number)
        event.reward, event.duration = step.reward + 0.0, float(step.duration)  # never -0.0
        event.ends_trial = bool(step.ends_trial)
        for outcome in range(len(step.outcomes)):
            event.outcomes[outcome] = step.outcomes[outcome] + 0.0

    def reflect(self, tables: PhaseTables, event: Event) -> None:
        """Finish the step that `act` took."""
        self.controller.learn(self.step)
        self.count(tables, event)
        if tables.variables is not None and event.ends_trial and self.entered:
            self.begin_trial(tables)

    @rarely
    def claim(self, yoke: Yoke) -> None:
        """Claim what the partner had earned by now. An armed action takes one at a time."""
        step, before, last = self.step, self.claimed, self.last_owed
        if yoke.arms != ANY:
            self.responses += int(step.action == yoke.arms)
            last = min(last, before + int(step.action == yoke.arms))
        now = float(self.responses) if yoke.by_responses else (self.seconds + step.duration) * SLACK
        while self.claimed < last and yoke.due[self.claimed] <= now:
            self.claimed += 1
        self.move.claimed, self.move.holds = int(self.claimed - before), False

    @rarely
    def collect(self, yoke: Yoke) -> None:
        """Add the deliveries that have been claimed, unless the task holds them back."""
        step, move = self.step, self.move
        move.claimed = 0
        while self.owed < self.claimed and not (move.is_armed_by_yoke and move.holds):
            for outcome in range(len(step.outcomes)):
                step.outcomes[outcome] += yoke.amounts[self.owed, outcome]
            self.owed += 1

    def deliberate(self, node: Row) -> None:
        """Ask the controller for weights, and refuse any that cannot be drawn from."""
        if not self.weigh(node):
            self.refuse(node)

    def refuse(self, node: Row) -> None:
        """Say what is wrong with the weights."""
        for action in range(self.choice.actions):
            if node.available[action] and not self.choice.weight[action] >= 0:
                raise RunError("`decide` gave an available action a weight that is negative or NaN")
        raise RunError("`decide` gave weights that are all zero, or infinite")

    def weigh(self, node: Row) -> bool:
        """Ask for weights, total those of the available actions, and tell if they are valid."""
        choice = self.choice
        choice.state, choice.dwell, choice.settled = self.seen, node.dwell, -1
        for action in range(choice.actions):
            choice.available[action] = node.available[action]
            choice.weight[action] = choice.extra_latency[action] = 0.0
        for cue in range(len(choice.cues)):
            choice.cues[cue] = node.cues[cue]
        for outcome in range(len(choice.utilities)):
            choice.utilities[outcome] = self.utilities[outcome]
        choice.latency, choice.habit = 0.0, math.nan
        self.controller.decide(choice)
        total = NOTHING
        for action in range(choice.actions):
            if not node.available[action]:
                choice.weight[action] = 0.0
            elif not choice.weight[action] >= 0:
                return False
            total += choice.weight[action]
        self.total_weight = total
        return bool(SMALLEST <= total <= LARGEST)

    def draw_action(self) -> int:
        """Draw in proportion to the weights. One with no weight is never drawn."""
        weight = self.choice.weight
        point = self.choices.random() * self.total_weight  # even when rounded, it is below that
        chosen, running = 0, NOTHING
        for action in range(len(weight) - 1):
            running += weight[action]
            chosen += int(running <= point)
        return chosen

    def draw_edge(self, tables: PhaseTables, node: Row) -> int:
        """Let the task answer the action in `self.step`."""
        edges, move, action = tables.edges, self.move, self.step.action
        move.scale, case = 1.0, 0
        if self.dynamics is not None:  # noqa: SIM102  (alone, the test is settled when compiling)
            if tables.dynamic != STATIC:
                move.state, move.action, move.duration = self.state, action, self.step.duration
                move.time, move.step = self.seconds + self.step.duration, self.steps
                move.trial = self.trials
                case = int(self.dynamics[tables.dynamic].condition(move))
                if not abs(move.scale) <= LARGEST:
                    raise RunError("the task's `condition` gave a `scale` that is not finite")
        first, end = node.first[action], node.first[action + 1]
        case, chosen = ANY if self.dynamics is None or edges[first].case == ANY else case, first
        ticket = int(self.chance.bits() >> 64 - TICKET_BITS) if node.is_chancy[action] else 0
        ticket += case << TICKET_BITS
        for number in range(first, end - 1):  # counted, since a search's branches are mispredicted
            chosen += int(edges[number].threshold <= ticket)
        if self.dynamics is not None and edges[chosen].case != case:
            raise RunError("the task's `condition` gave a case that this action has no edge for")
        return int(chosen)

    def arrive(self, tables: PhaseTables, node: Row, number: int) -> None:
        """Follow an edge. `self.step` has its action, duration and outcomes; fill in the rest."""
        step, edge = self.step, tables.edges[number]
        step.state, step.next_state = self.seen, edge.seen
        self.state, self.seen = edge.target, edge.seen
        for action in range(step.actions):
            step.next_available[action] = edge.available[action]
        for cue in range(len(step.cues)):
            step.cues[cue], step.next_cues[cue] = node.cues[cue], edge.cues[cue]
        first, total, reward = -1, NOTHING, NOTHING
        for outcome in range(len(step.outcomes)):
            amount = step.outcomes[outcome]
            first = outcome if (first < 0) & (amount != 0) else first
            total += amount
            reward += amount * self.utilities[outcome]
        step.outcome, step.amount, step.reward = first, total, reward
        step.ends_trial, step.terminal = edge.ends_trial, edge.ends_trial & tables.episodic
        step.learning = tables.phase.learning & edge.learning
        if not step.is_plain:
            given = tables.stimulation
            step.added_error, step.error_scale = given[number, 0], given[number, 1]
            step.least_error, step.keeps_sign = given[number, 2], given[number, 3] > 0

    def count(self, tables: PhaseTables, event: Event) -> None:
        """Count a step toward the end of the phase."""
        self.steps += 1
        self.trials += int(event.ends_trial)
        self.clock += event.duration
        self.seconds += event.duration
        if tables.unit == STEPS:
            progress = float(self.steps)
        elif tables.unit == TRIALS:
            progress = float(self.trials)
        elif tables.unit == SECONDS:
            progress = self.seconds * SLACK
        else:
            self.rewards += int(self.step.outcome >= 0)
            progress = float(self.rewards)
        if self.steps % PATIENCE == 0:
            if progress == self.progress:
                raise RunError(STUCK)
            self.progress = progress
        self.total_steps += 1
        is_over = progress >= self.length
        if self.performance is not None and tables.criterion is not None:
            is_over = self.performance.ends(tables.criterion, event, is_over)
        if is_over:
            self.phase += 1
            self.entered = False

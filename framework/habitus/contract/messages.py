"""The arguments of hooks. States, actions, outcomes and cues are numbered from 0.

The engine fills the same objects again on every step: keep their numbers, not the objects.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from habitus.compiling import Shared
from habitus.support.errors import InputError, RunError, unknown

ANY = -1  # the number of a name that was left out
ABSENT = -2  # the number of a name that only another group's tasks have
DEADLINE, GOAL = "deadline", "goal"  # the variables that a `Choice` also has by name


@dataclass(frozen=True)
class Space:
    """The sizes of one group's tasks, for `setup`.

    Attributes:
        states: How many states there are. A controller counts states as they are seen.
        actions: How many actions there are, over all states.
        outcomes: How many outcomes the scenario names.
        cues: How many cues there are, over all states.
        successors: The most states that one action in one state can lead to.
        transitions: How many different triples of state, action and next state there are.
            It is also enough if the end of a trial counts as a next state of its own.
        macros: How many macros the controller can hold at once.
        longest: The most actions that one option can have. Both are for a hierarchical controller's
            parts, to which every option is an action.
        names: For "state", "action", "outcome", "cue" and "variable", each name's number.
        delivered: The outcomes that the group's tasks can deliver.
        has_choice: Whether some state offers more than one action.
        variables: How many numbers vary by trial, in the whole scenario.
    """

    states: int
    actions: int
    outcomes: int
    cues: int
    successors: int
    transitions: int
    macros: int = 0
    names: dict[str, dict[str, int]] = field(default_factory=dict, repr=False)
    delivered: tuple[int, ...] = field(default=(), repr=False)
    longest: int = 1
    has_choice: bool = True
    variables: int = 0

    @property
    def pairs(self) -> tuple[int, int, int, int]:
        """For a macro rule: the shape of an array with one entry for each `pair.key`."""
        return self.states + self.macros, self.actions, self.actions, 2

    def number(self, kind: str, name: str) -> int:
        """Return the number of a name, whose kind is a key of `names`."""
        if name not in self.names[kind]:
            raise InputError(unknown(kind, name, self.names[kind]))
        return self.names[kind][name]


class Choice:
    """One decision: what the subject sees, and the controller's answer.

    Attributes:
        state: The state, as it is seen.
        available: For each action, whether it can be taken here.
        cues: For each cue, whether it is present.
        utilities: What one unit of each outcome is worth now.
        variables: This trial's value of each variable. It is NaN in a phase that lacks it.
        deadline: The variable `deadline`: when the response is due, in seconds. Or else infinity.
        goal: The variable `goal`: the state, as it is seen, that this trial is to reach. Or -1.
        dwell: The seconds that acting here takes.
        weight: Set this: each action's weight, 0 or more. Unavailable actions are ignored.
        latency: Set this: the seconds that deciding takes. It starts at 0.
        extra_latency: For each action, seconds to add if it is the one taken.
        habit: How far habit made this choice, from 0 to 1, if the theory says.
        is_scored: Whether chances are wanted, as in a fit, and not a draw.
        recorded: The latency in the data that are being fitted, or NaN.
        is_timed: Whether that latency is scored.
        is_joint: Whether only each weight's share times its density is wanted, and not each apart.
        density: By action, the density of that latency given the action, if one is stated.
        settled: The action that a race has drawn, or -1.
    """

    def __init__(self, space: Space) -> None:
        self.state = 0
        self.available = np.zeros(space.actions, bool)
        self.cues = np.zeros(space.cues, bool)
        self.utilities = np.zeros(space.outcomes)
        self.weight = np.zeros(space.actions)
        self.latency = 0.0
        self.extra_latency = np.zeros(space.actions)
        self.habit = math.nan
        self.variables = np.full(space.variables, math.nan)
        self.deadline, self.goal, self.dwell = math.inf, -1, 0.0
        self.is_scored, self.recorded, self.settled = False, math.nan, -1
        self.is_timed = self.is_joint = False
        self.density = np.full(space.actions, math.nan)

    def begin_like(self, other: "Choice") -> None:
        """Start a choice of your own making in the situation of another, but for `available`."""
        self.state, self.goal, self.settled = other.state, other.goal, -1
        self.deadline, self.dwell = other.deadline, other.dwell
        self.is_scored, self.recorded = other.is_scored, other.recorded
        self.is_timed, self.is_joint = other.is_timed, other.is_joint
        self.weight[:], self.extra_latency[:], self.density[:] = 0.0, 0.0, math.nan
        self.cues[:], self.utilities[:] = other.cues, other.utilities
        self.variables[:] = other.variables

    def mean_latency(self) -> float:
        """Return the latency that is set, averaged over the available actions by their weights."""
        total = extra = 0.0
        for action in range(self.actions):
            if self.available[action]:
                total += self.weight[action]
                extra += self.weight[action] * self.extra_latency[action]
        return float(self.latency + extra / total)

    def settle(self, action: int) -> None:
        """Say that an action has been drawn together with its latency, in place of weights."""
        self.settled, self.weight[:] = action, 1.0

    def settled_action(self) -> int:
        """Return that action, after making sure that no part has tried to weigh it since."""
        for action in range(self.actions):
            if self.available[action] and self.weight[action] != 1.0:
                raise RunError("a part changed the weights after a race, which has none to change")
        return self.settled

    @property
    def actions(self) -> int:
        """How many actions there are, available or not."""
        return len(self.weight)


class Step:
    """One action and what came of it. A hierarchical controller shows a whole option as one step.

    Attributes:
        state: The state acted in, as it was seen.
        action: The action taken.
        outcomes: The amount of each outcome that was delivered.
        outcome: The first outcome that was delivered, or -1.
        amount: The total amount delivered.
        reward: The outcomes' amounts times their utilities, summed. For a macro it also has the
            reward of earlier actions, whose outcomes are not given.
        duration: The dwell time of `state` plus the latency (unless the task is `clocked`).
        length: How many actions an option took. Its `reward` and `duration` are sums over them,
            and its `outcomes` are those of the last.
        next_state: The state reached, as it is seen.
        next_available: For each action, whether it can be taken in `next_state`.
        cues: For each cue, whether it was present in `state`.
        next_cues: For each cue, whether it is present in `next_state`.
        variables: This trial's value of each variable.
        goal: The state that this trial is to reach, or -1.
        ends_trial: Whether a trial ends here.
        terminal: Whether a trial of an episodic task ends here, so that nothing after it counts.
        learning: False in a probe: compute signals and keep your place, but learn nothing.
        added_error: What the phase's `stimulation` adds to an error. Use `modulated`.
        error_scale: What it multiplies an error by first.
        least_error: The floor that it puts under an error.
        keeps_sign: Whether an error that would change its sign becomes 0.
    """

    def __init__(self, space: Space) -> None:
        self.state = 0
        self.action = 0
        self.outcomes = np.zeros(space.outcomes)
        self.outcome = -1
        self.amount = 0.0
        self.reward = 0.0
        self.duration = 0.0
        self.length = 1
        self.rewards = np.zeros(space.longest)  # of each of an option's actions
        self.next_state = 0
        self.next_available = np.zeros(space.actions, bool)
        self.cues = np.zeros(space.cues, bool)
        self.next_cues = np.zeros(space.cues, bool)
        self.variables, self.goal = np.full(space.variables, math.nan), -1
        self.ends_trial = False
        self.terminal = False
        self.learning = True
        self.added_error = 0.0
        self.error_scale = 1.0
        self.least_error = -math.inf
        self.keeps_sign = False
        self.is_plain = False  # whether the phase is known to have no stimulation

    def discount(self, gamma: float) -> float:
        """Return what discounts the next state's value: gamma, once for each action."""
        return gamma if len(self.rewards) == 1 else gamma**self.length

    def earned(self, gamma: float) -> float:
        """Return the reward, with that of an option's later actions discounted."""
        if len(self.rewards) == 1 or self.length == 1:
            return self.reward
        return sum((gamma**n * self.rewards[n] for n in range(self.length)), 0.0)

    def modulated(self, error: float) -> float:
        """Return a prediction error as this step's stimulation, blockade or drug leaves it."""
        if self.is_plain:
            return error
        changed = max(self.error_scale * error + self.added_error, self.least_error)
        return 0.0 if self.keeps_sign and changed * error <= 0 else changed

    def stimulate_like(self, other: "Step") -> None:
        """Give a step of your own making the stimulation of another."""
        if not (self.is_plain and other.is_plain):
            self.added_error, self.error_scale = other.added_error, other.error_scale
            self.least_error, self.keeps_sign = other.least_error, other.keeps_sign
            self.is_plain = other.is_plain

    def extend(self, other: "Step") -> None:
        """Add a later action's reward, time and stimulation to a step of your own making."""
        self.rewards[self.length] = other.reward
        self.length += 1
        self.reward += other.reward
        self.duration += other.duration
        self.learning = self.learning and other.learning
        if not other.is_plain:  # an option has one error, which meets all of its stimulation
            self.added_error += other.added_error
            self.error_scale *= other.error_scale
            self.least_error = max(self.least_error, other.least_error)
            self.keeps_sign = self.keeps_sign or other.keeps_sign

    def end_like(self, other: "Step") -> None:
        """Give a step of your own making the outcomes, the next state and the ending of another."""
        self.outcome, self.amount, self.next_state = other.outcome, other.amount, other.next_state
        self.ends_trial, self.terminal = other.ends_trial, other.terminal
        for outcome in range(len(self.outcomes)):
            self.outcomes[outcome] = other.outcomes[outcome]
        for cue in range(len(self.next_cues)):
            self.next_cues[cue] = other.next_cues[cue]
        for action in range(other.actions):
            self.next_available[action] = other.next_available[action]

    def begin_like(self, other: "Step") -> None:
        """Give it the rest: the state, the action, the reward, the duration and the stimulation."""
        self.stimulate_like(other)
        for action in range(other.length):
            self.rewards[action] = other.reward if other.length == 1 else other.rewards[action]
        self.state, self.action, self.learning = other.state, other.action, other.learning
        self.reward, self.duration, self.length = other.reward, other.duration, other.length
        for cue in range(len(self.cues)):
            self.cues[cue] = other.cues[cue]
        if len(self.variables) > 0:
            self.variables[:], self.goal = other.variables, other.goal

    @property
    def actions(self) -> int:
        """How many actions there are, available or not."""
        return len(self.next_available)


@dataclass(eq=False)
class Transitions(Shared):
    """A task's true transitions, one in each position of the arrays.

    Attributes:
        state: Where it starts, as seen.
        action: The action.
        next_state: Where it leads, as seen.
        probability: The chance of that, given the state and the action.
        terminal: Whether it ends a trial of an episodic task.
        ends_trial: The chance that it ends a trial, in any task: usually 0 or 1.
        doubt: How far this action's chances differ between a dynamic task's cases, or between
            states that look alike. Above 0 they are only a plain mean, and have to be learned.
    """

    state: np.ndarray
    action: np.ndarray
    next_state: np.ndarray
    probability: np.ndarray
    terminal: np.ndarray
    ends_trial: np.ndarray
    doubt: np.ndarray

    @property
    def count(self) -> int:
        """How many transitions there are."""
        return len(self.state)


@dataclass(eq=False)
class Phase(Shared):
    """The phase that a subject is entering. All subjects share it, so it is read-only.

    Attributes:
        number: Its position in the group, from 0.
        utilities: What one unit of each outcome is worth from now on.
        learning: False for a probe phase.
        transitions: The task's transitions. Empty unless some plugin `knows_transitions`.
        is_first: Whether the controller has learned nothing yet: it is new, or has been reset.
    """

    number: int
    utilities: np.ndarray
    learning: bool
    transitions: Transitions
    is_first: bool


class Move:
    """An action that a dynamic task has to answer.

    Attributes:
        state: The true state acted in.
        action: The action taken.
        time: Seconds from the start of the phase to the end of this step.
        duration: The seconds that this step lasts.
        step: How many steps of the phase came before.
        trial: How many trials of the phase have ended.
        variables: This trial's value of each variable.
        scale: Set this to multiply the amounts that this step delivers. It starts at 1.
        is_armed_by_yoke: Whether the phase is yoked with `arms`.
        claimed: In such a phase, how many of the partner's deliveries this action has claimed.
        holds: Set this to keep claimed deliveries for a later step, as a magazine does.
    """

    def __init__(self, variables: int = 0) -> None:
        self.variables = np.full(variables, math.nan)
        self.state = 0
        self.action = 0
        self.time = 0.0
        self.duration = 0.0
        self.step = 0
        self.trial = 0
        self.scale = 1.0
        self.is_armed_by_yoke, self.claimed, self.holds = False, 0, False


class Event:
    """One step, as the experimenter sees it.

    Attributes:
        phase: The phase's position in the group.
        step: How many steps of the phase came before.
        trial: How many trials of the phase had ended before.
        time: Seconds from the start of the phase to the start of this step.
        state: The true state acted in.
        action: The action taken.
        next_state: The true state reached.
        outcomes: The amount of each outcome that was delivered.
        reward: What those outcomes were worth.
        latency: The seconds that deciding took.
        duration: The latency plus the dwell time.
        habit: How far habit made the choice, from 0 to 1, or NaN.
        ends_trial: Whether a trial ends here.
        variables: This trial's value of each variable.
        signals: The recorded numbers, read after the controller has learned from this step.
    """

    def __init__(self, outcomes: int, signals: int, variables: int = 0) -> None:
        self.row = 0  # the subject's position in its block
        self.phase = 0
        self.step = 0
        self.trial = 0
        self.time = 0.0
        self.state = 0
        self.action = 0
        self.next_state = 0
        self.outcomes = np.zeros(outcomes)
        self.reward = 0.0
        self.latency = 0.0
        self.duration = 0.0
        self.habit = 0.0
        self.ends_trial = False
        self.variables = np.full(variables, math.nan)
        self.signals = np.full(signals, math.nan)

"""Plan the way to this trial's goal, in actions and in options that lead to subgoals."""

import math

import networkx as nx
import numpy as np

from habitus import Choice, MacroRule, Phase, Space, Step, Valuer, parameter, part, require
from habitus_plugins.macro_rules.discovery import TOMOV_2020
from habitus_plugins.options.routes import Routes

UNKNOWN = -1


class RoutePlanner(Valuer):
    """An action is worth minus the cost of the cheapest plan that starts with it.

    A plan is a chain of actions and options, each of which costs 1 plus `step_cost` for each of its
    steps. An option takes a shortest known route to its subgoal. Plans use only the known links,
    and ignore reward. An action with no plan is worth less than any with one.
    Signals: `cost[state]`, of the cheapest plan from there.
    """

    source = f"After {TOMOV_2020}"
    needs = ("task.goal",)
    shows = ()

    subgoals: MacroRule | None = part(None, about="A rule for subgoals. With none, plans are flat.")
    step_cost: float = parameter(
        0.01, low=0.0, typical=(0.0, 1.0), about="Of a step travelled. A step of the plan costs 1."
    )
    knows_transitions: bool = parameter(False, about="Be told the links at each phase's start.")

    def objection(self, graph: "nx.MultiDiGraph[str]") -> str | None:
        """Refuse chance, since it keeps one next state for each action."""
        if any(0 < chance < 1 for *_, chance in graph.edges(data="p", default=1.0)):
            return "it needs actions whose results are certain, which the task lacks"
        return None

    def setup(self, space: Space) -> None:
        """Know no links."""
        if self.subgoals is not None:
            require(self, "rule in `subgoals`", self.subgoals, "is_subgoal")
            for need in (need for need in self.subgoals.needs if need.startswith("learner.")):
                require(self.subgoals, "learner", self, need.partition(".")[2])
        self.leads_to = np.full((space.states, space.actions), UNKNOWN)
        self.routes, self.is_subgoal = Routes(space), np.zeros(space.states, bool)
        self.cost, self.is_done = np.full(space.states, np.inf), np.zeros(space.states, bool)
        self.goal, self.has_plan = UNKNOWN, False

    def enter_phase(self, phase: Phase) -> None:
        """Plan afresh, with any links that it is told and that are the same on every trial."""
        self.has_plan, told = False, phase.transitions
        if self.knows_transitions:
            for n in range(told.count):
                if told.doubt[n] == 0 and told.ends_trial[n] == 0:
                    self.link(told.state[n], told.action[n], told.next_state[n])

    def link(self, state: int, action: int, there: int) -> None:
        """Note where an action leads."""
        self.leads_to[state, action] = there
        self.routes.add(state, there)

    def learn(self, step: Step) -> None:
        """Note where the action led, and show the step to the rule."""
        if self.subgoals is not None:
            self.subgoals.learn(step)
        if step.learning and not step.ends_trial:
            self.link(step.state, step.action, step.next_state)
        elif step.learning and step.outcome >= 0 and step.goal not in (UNKNOWN, step.state):
            self.link(step.state, step.action, step.goal)  # wherever the next trial starts
        self.has_plan = self.has_plan and not (step.ends_trial or self.routes.is_stale)

    def prepare(self, choice: Choice) -> None:
        """Plan if the trial, the goal or a link is new."""
        if not self.has_plan or choice.goal != self.goal:
            self.goal, self.has_plan = choice.goal, True
            if self.routes.is_stale:
                self.routes.survey()
            self.review_subgoals()
            self.plan()

    def review_subgoals(self) -> None:
        """Ask the rule about every state, and report the changes."""
        if self.subgoals is not None:
            for state in range(len(self.cost)):
                is_wanted = bool(self.subgoals.is_subgoal(state, self))
                if is_wanted and not self.is_subgoal[state]:
                    self.journal.subgoal_formed(state)
                elif self.is_subgoal[state] and not is_wanted:
                    self.journal.subgoal_dissolved(state)
                self.is_subgoal[state] = is_wanted

    def has_option(self, state: int, end: int) -> bool:
        """Tell whether an option leads from one state to another."""
        if self.subgoals is None or not self.is_subgoal[end] or end == state:
            return False
        return bool(self.routes.paths[state, end] > 0 and self.subgoals.in_start_set(state, end))

    def cost_by(self, end: int, steps: float) -> float:
        """Return the cost of a plan whose first action or option takes so many steps to a state."""
        return float(1 + self.step_cost * steps + self.cost[end])

    def plan(self) -> None:
        """Find each state's cost by Dijkstra's search, backward from the goal."""
        cost, end = self.cost, self.goal
        cost[:], self.is_done[:] = np.inf, False
        if end != UNKNOWN:
            cost[end] = 0.0
        while end != UNKNOWN:
            self.is_done[end], nearest, least = True, UNKNOWN, math.inf
            for state in range(len(cost)):
                if not self.is_done[state]:
                    if self.routes.linked[state, end] or self.has_option(state, end):
                        steps = self.routes.distance[state, end]
                        cost[state] = min(cost[state], self.cost_by(end, steps))
                    if cost[state] < least:
                        nearest, least = state, cost[state]
            end = nearest

    def value(self, state: int, action: int) -> float:
        """Compare the action alone with each option whose route starts with it."""
        there, distance = self.leads_to[state, action], self.routes.distance
        cost = (len(self.cost) + 1) * (1 + self.step_cost)  # more than any plan's
        if there != UNKNOWN:
            cost = min(cost, self.cost_by(there, 1))
            for end in range(len(self.cost)):
                if self.has_option(state, end) and distance[there, end] < distance[state, end]:
                    cost = min(cost, self.cost_by(end, distance[state, end]))
        return -round(cost * 1e9) / 1e9  # so that equal plans tie, in whatever order they are added

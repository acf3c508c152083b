"""Simple plugins that give the one under test cause to run each of its hooks."""

from typing import Any

import networkx as nx
import numpy as np

from habitus.contract.kinds import Controller, MacroRule, Planner, Task, Valuer
from habitus.contract.messages import GOAL, Choice, Space, Step
from habitus.contract.pair import Pair
from habitus.contract.plugin import part


class Wanderer(Controller):
    """Acts at random, to show a task or a measure everything."""

    def setup(self, space: Space) -> None:
        """Keep a number that can be recorded."""
        self.count = 0

    def decide(self, choice: Choice) -> None:
        """Weigh all actions alike."""
        self.count += 1
        choice.weight[:] = 1.0
        choice.latency, choice.habit = 0.5, 0.5


class Recent(Valuer):
    """Values an action by its last reward, to give an arbiter something to weigh."""

    def setup(self, space: Space) -> None:
        """Start at 0."""
        self.last = np.zeros((space.states, space.actions))

    def value(self, state: int, action: int) -> float:
        """Return the last reward."""
        return float(self.last[state, action])

    def variance(self, state: int, action: int) -> float:
        """Be less sure of larger rewards."""
        return 0.1 + abs(self.value(state, action))

    def learn(self, step: Step) -> None:
        """Keep the reward."""
        self.last[step.state, step.action] = step.reward


class Curious(Planner):
    """Values an action by all that a world model says of it."""

    def value(self, state: int, action: int) -> float:
        """Add it all up."""
        model = self.model
        total = model.reward(state, action) + model.knows(state, action)
        total -= 0.1 * (model.duration(state, action) + model.length(state, action))
        return total + sum((0.1 * z * chance for z, chance in model.successors(state, action)), 0.0)

    def add_macro(self, pair: Pair) -> None:
        """Also copy the option onto another, as for a macro that stands beside it."""
        self.model.copy(pair.state, pair.action, 1 if pair.action == 0 else 0)
        super().add_macro(pair)


class Hasty(MacroRule):
    """Forms and dissolves a macro every so often, whatever the rule that it asks has to say."""

    rule: MacroRule | None = part(None)

    def setup(self, space: Space) -> None:
        """Count the questions."""
        self.joins = self.splits = 0

    def should_join(self, pair: Pair, planner: Any) -> bool:
        """Agree with the rule, and to every seventh pair."""
        self.joins += 1
        return (
            self.rule is not None and self.rule.should_join(pair, planner)
        ) or self.joins % 7 == 0

    def should_split(self, pair: Pair, planner: Any) -> bool:
        """Agree with the rule, and every eleventh time."""
        self.splits += 1
        is_wanted = self.rule is not None and self.rule.should_split(pair, planner)
        return is_wanted or self.splits % 11 == 0

    def learn(self, step: Step) -> None:
        """Show the rule the step."""
        if self.rule is not None:
            self.rule.learn(step)


class Ambitious(Hasty):
    """Also takes the first few states as subgoals."""

    def is_subgoal(self, state: int, planner: Any) -> bool:
        """Agree with the rule, and for those."""
        return (self.rule is not None and self.rule.is_subgoal(state, planner)) or state < 4

    def in_start_set(self, state: int, subgoal: int) -> bool:
        """Agree with the rule, and for those."""
        return (self.rule is not None and self.rule.in_start_set(state, subgoal)) or subgoal < 4


class Errands(Task):
    """A ring of three states, with a goal for each trial."""

    variables = (GOAL,)

    def graph(self) -> "nx.MultiDiGraph[str]":
        """End a trial with food on each move from C to A."""
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start="A")
        for here, there in ("AB", "BC", "CA"):
            paid = {"outcome": "food", "ends_trial": True} if there == "A" else {}
            graph.add_edge(here, there, action="left", **paid)
            graph.add_edge(there, here, action="right")
        return graph

    def setup(self, space: Space) -> None:
        """Find the variable."""
        self.goal = space.number("variable", GOAL)

    def begin_trial(self, variables: np.ndarray) -> None:
        """Draw any state."""
        variables[self.goal] = self.random.integer(3)

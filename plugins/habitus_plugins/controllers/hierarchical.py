"""Habits as action sequences under a goal-directed planner."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from habitus import (
    Choice,
    ChoiceRule,
    Controller,
    Executor,
    InputError,
    MacroRule,
    Pair,
    Phase,
    Planner,
    Space,
    Step,
    parameter,
    part,
)
from habitus_plugins.choice_rules.softmax import Softmax
from habitus_plugins.controllers.menu import Menu
from habitus_plugins.controllers.repertoire import PRIMITIVE, Repertoire, Trail
from habitus_plugins.executors.open_loop import OpenLoop
from habitus_plugins.macro_rules.cost_benefit import CostBenefit
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.valuers.tree_search import TreeSearch

MOST_MACROS, LONGEST = 1024, 128


class Hierarchical(Controller):
    """A planner chooses among primitive actions and macros; an executor runs the macros.

    To the planner a macro is two steps: its head, into a state of its own, and its tail, which
    pools the rest (section 6.2). Signals: `values[action]`, `repertoire.count`.
    """

    source = DEZFOULI_2012
    shows = ("values",)
    cautions: ClassVar = {
        "too_many": "a macro did not form because there was no room; raise `most_macros`",
        "too_crowded": "a macro did not form because its action had no slot left; raise `beside`",
        "too_long": "a macro did not form because it was too long; raise `longest_macro`",
    }

    planner: Planner = part(TreeSearch(), about="Values the options.")
    executor: Executor = part(OpenLoop(), about="Runs a macro after its first action.")
    macro_rule: MacroRule = part(CostBenefit(), about="Decides when macros form and dissolve.")
    choice: ChoiceRule = part(Softmax(), about="Turns the planner's values into weights.")
    latency: float = parameter(0.4, low=0.0, about="Seconds for an action that is chosen.")
    sequences: bool = parameter(True, about="False is a lesion: all macros go, and none form.")
    longest_macro: int | None = parameter(
        None,
        low=2,
        high=LONGEST,
        sizes=True,
        about="In actions. By default, one for each state, which is all that a macro can have.",
    )
    most_macros: int | None = parameter(
        None,
        low=1,
        high=MOST_MACROS,
        sizes=True,
        about="At one time. By default, 16 and twice the number of states.",
    )
    beside: int | None = parameter(
        None,
        low=1,
        high=16,
        sizes=True,
        about="Keep each primitive, with up to this many macros beside it (section 5.2).",
    )

    def validate(self) -> None:
        """Refuse a planner whose model `Menu` cannot copy."""
        is_learned = isinstance(self.planner, TreeSearch) and not self.planner.knows_transitions
        if self.beside is not None and not is_learned:
            raise InputError("`beside` needs `tree_search` without `knows_transitions`")

    def space_for(self, part: str, space: Space) -> Space:
        """Add a state for each macro. With `beside`, add slots, and room to copy an option."""
        if part == "executor":
            return space
        macros = self.most_macros or min(16 + 2 * space.states, MOST_MACROS)
        if self.beside is not None:
            slots, copies = space.actions * (1 + self.beside), macros * space.successors
            space = replace(space, actions=slots, transitions=space.transitions + copies)
        larger = replace(space, states=space.states + macros, macros=macros)
        return larger if part in ("planner", "macro_rule") else space

    def setup(self, space: Space) -> None:
        """Start with no macros."""
        slots = self.space_for("choice", space)
        if self.beside is not None:
            self.menu = Menu(slots, space.actions)
        longest = self.longest_macro or min(max(2, space.states), LONGEST)
        self.repertoire = Repertoire(self.space_for("macro_rule", space), longest)
        self.trail = Trail(longest)
        self.joined = Pair(longest)
        self.pooled = Step(slots)
        self.values = np.zeros(space.actions)
        self.macro = PRIMITIVE  # the option under way
        self.position = 0  # how many of its actions have been taken
        self.first_error = 0.0
        self.too_many = self.too_long = self.too_crowded = 0

    def enter_phase(self, phase: Phase) -> None:
        """Drop any running macro. Under a lesion, dissolve them all."""
        self.abandon()
        book = self.repertoire
        while book.count > 0 and not self.sequences:
            for macro in range(len(book.length)):
                if book.length[macro] > 0:
                    self.dissolve(book.option[book.state[macro], book.slot[macro]])

    def decide(self, choice: Choice) -> None:
        """Carry on with a macro, or else choose an option."""
        if self.position > 0:
            choice.habit = 1.0
            if self.executor.execute(choice, self.repertoire.actions[self.macro, self.position]):
                return
            self.abandon()
        if self.beside is None:
            self.weigh(choice, self.values)
        else:
            self.menu.widen_choice(choice, self.repertoire)
            self.weigh(self.menu.choice, self.menu.values)
            for action in range(choice.actions):
                choice.weight[action] = self.menu.marginal(action)
                self.values[action] = self.menu.values[action]
        choice.latency, choice.habit = self.latency, 0.0

    def weigh(self, choice: Choice, values: np.ndarray) -> None:
        """Give each option a weight from the planner's value."""
        self.planner.prepare(choice)
        for action in range(choice.actions):
            if choice.available[action]:
                values[action] = self.planner.value(choice.state, action)
        self.choice.weigh(values, choice)

    def learn(self, step: Step) -> None:
        """If several options start with the action taken, draw which it was. Then follow it."""
        if self.beside is None:
            self.follow(step)
        else:
            slot = step.action
            if self.position == 0:
                slot = self.menu.draw(step.action, self.random.random())
            self.menu.widen_step(step, slot, self.repertoire)
            self.follow(self.menu.step)

    def follow(self, step: Step) -> None:
        """Teach the planner. When an option ends, see whether macros should form or dissolve."""
        book = self.repertoire
        self.choice.learn(step)
        if self.position == 0:
            self.macro = book.option[step.state, step.action]
        meant = step.action if self.macro == PRIMITIVE else book.actions[self.macro, self.position]
        self.trail.add(step.state, meant)  # a lapse must not become part of a longer macro
        self.position += 1
        is_last = self.macro == PRIMITIVE or self.position == book.length[self.macro]
        if self.position == 1 or is_last:
            self.planner.learn(step if self.macro == PRIMITIVE else self.pool(step, is_last))
            self.first_error = (
                self.planner.prediction_error if self.position == 1 else self.first_error
            )
        else:
            self.pool(step, is_last)

        if is_last:
            self.position = 0
            if step.learning and self.sequences:
                self.consider_pair()
            else:
                self.trail.clear()
        elif step.terminal:
            self.abandon()
        elif not step.next_available[book.actions[self.macro, self.position]]:
            self.break_off(step.learning)
        if step.terminal:
            self.trail.clear()
        if self.position == 0 and step.learning and book.count > 0:
            self.review(step.next_state)

    def pool(self, step: Step, is_last: bool) -> Step:
        """Rewrite a macro's step as its head or its tail. Only the last outcome keeps its name."""
        pooled, inside = self.pooled, self.repertoire.inside(self.macro)
        is_head = self.position == 1
        if self.position <= 2:
            pooled.reward, pooled.duration, pooled.learning = 0.0, 0.0, True
        pooled.state, pooled.action = (step.state, step.action) if is_head else (inside, 0)
        pooled.reward += step.reward
        pooled.duration += step.duration
        pooled.learning = pooled.learning and step.learning
        pooled.next_state = step.next_state if is_last else inside
        pooled.ends_trial, pooled.terminal = is_last and step.ends_trial, is_last and step.terminal
        pooled.outcome, pooled.amount = (step.outcome, step.amount) if is_last else (-1, 0.0)
        pooled.stimulate_like(step)
        for outcome in range(len(step.outcomes)):
            pooled.outcomes[outcome] = step.outcomes[outcome] if is_last else 0.0
        for action in range(step.actions):
            pooled.next_available[action] = step.next_available[action] if is_last else action == 0
        return pooled

    def consider_pair(self) -> None:
        """Show the last two options to the macro rule, and join them if it says so."""
        book, trail, pair = self.repertoire, self.trail, self.trail.pair
        if trail.split > 0:
            pair.state, pair.action, pair.length = trail.states[0], pair.actions[0], trail.length
            pair.next_state, pair.next_action = trail.states[trail.split], pair.actions[trail.split]
            if self.beside is not None:
                if trail.previous != PRIMITIVE:
                    pair.action = book.slot[trail.previous]
                if self.macro != PRIMITIVE:
                    pair.next_action = book.slot[self.macro]
            pair.origin = pair.state if trail.previous == PRIMITIVE else book.inside(trail.previous)
            pair.next_is_macro = 0 if self.macro == PRIMITIVE else 1
            pair.is_new = book.partner[pair.key] != book.identity(self.macro)
            book.partner[pair.key] = book.identity(self.macro)
            pair.prediction_error = self.first_error
            if self.macro_rule.should_join(self.priced(pair), self.planner) and self.can_join(pair):
                self.join(pair)
        trail.advance(self.macro)

    def priced(self, pair: Pair) -> Pair:
        """Add what time is worth, and how much of it a macro saves (tau)."""
        pair.reward_rate = self.planner.reward_rate
        pair.saving = self.latency - self.executor.latency
        return pair

    def can_join(self, pair: Pair) -> bool:
        """Forbid cycles, and a second option that some successor of the first does not offer."""
        book = self.repertoire
        if book.option[pair.state, pair.action] != self.trail.previous or self.trail.has_cycle():
            return False
        for position in range(book.first_inside):
            state, _ = self.planner.successor(pair.state, pair.action, position)
            if state < 0:
                break
            same = book.identity(book.option[state, pair.next_action]) == book.identity(self.macro)
            if not (same and self.planner.offers(state, pair.next_action)):
                return False
        return True

    def join(self, pair: Pair) -> None:
        """Form a macro, if there is room for it."""
        book = self.repertoire
        slot = pair.action
        if self.beside is not None:
            if book.has(pair):
                return
            slot = self.menu.vacancy(pair, book)
        if pair.length > book.actions.shape[1]:
            self.too_long += 1
        elif book.count == len(book.length):
            self.too_many += 1
        elif slot < 0:
            self.too_crowded += 1
        else:
            macro = book.add(pair, slot)
            if self.beside is None:
                self.planner.join(pair, book.inside(macro))
            else:
                self.menu.join(pair, macro, book, self.planner)  # type: ignore[arg-type]
            self.journal.macro_formed(pair.state, book.actions[macro, : pair.length])

    def review(self, state: int) -> None:
        """On reaching a state, dissolve the macros that the rule gives up, outermost first."""
        book = self.repertoire
        for action in range(book.option.shape[1]):
            while book.option[state, action] != PRIMITIVE:
                macro = book.option[state, action]
                book.describe(macro, self.joined)
                if not self.macro_rule.should_split(self.priced(self.joined), self.planner):
                    break
                self.dissolve(macro)

    def dissolve(self, macro: int) -> None:
        """Remove a macro, after any that stand beside it and were built on it."""
        if self.beside is None:
            self.remove(macro)
        else:
            while self.repertoire.length[macro] > 0:
                self.remove(self.repertoire.outermost(macro))

    def remove(self, macro: int) -> None:
        """Go back to the options that there were before a macro."""
        book = self.repertoire
        self.journal.macro_dissolved(book.state[macro], book.actions[macro, : book.length[macro]])
        state, slot = book.state[macro], book.slot[macro]
        self.planner.split(state, slot, book.inside(macro))
        book.remove(macro)
        if self.beside is not None:
            self.menu.clear(state, slot, self.planner)  # type: ignore[arg-type]
        if self.trail.previous == macro:
            self.trail.clear()

    def break_off(self, learning: bool) -> None:
        """End and dissolve a macro whose next action is not available. Its pair starts anew."""
        self.abandon()
        if learning:
            self.repertoire.describe(self.macro, self.joined)
            self.repertoire.partner[self.joined.key] = 0
            self.dissolve(self.macro)

    def abandon(self) -> None:
        """Discard the unfinished tail, and the pair that it would have been part of."""
        self.position = 0
        self.trail.clear()

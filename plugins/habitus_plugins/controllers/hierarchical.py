"""Any learner, choosing among options: actions, sequences, and policies that reach subgoals."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from habitus import (
    Choice,
    Executor,
    InputError,
    MacroRule,
    OptionPolicy,
    Phase,
    Space,
    Step,
    has,
    parameter,
    part,
    require,
)
from habitus_plugins.controllers.flat import Flat
from habitus_plugins.executors.open_loop import OpenLoop
from habitus_plugins.macro_rules.cost_benefit import CostBenefit
from habitus_plugins.options.chunking import Chunking
from habitus_plugins.options.menu import Menu
from habitus_plugins.options.pseudo_reward import PseudoReward
from habitus_plugins.options.repertoire import PRIMITIVE, Repertoire
from habitus_plugins.options.subgoals import Subgoals
from habitus_plugins.sources import DEZFOULI_2012
from habitus_plugins.valuers.tree_search import TreeSearch

MOST_MACROS, LONGEST = 1024, 128


class Hierarchical(Flat):
    """Choose among options as `flat` does among actions. An executor runs the longer options.

    The macro rule forms sequences, which run open-loop, and subgoals, which a learned policy leads
    to. The valuers, the arbiter and the choice rule see each option as one semi-Markov step, as far
    as it got. Signals: `values[action]`, `repertoire.count` (of sequences), and `in_macro`, which
    is 1 for an action that a running macro gave.
    """

    source = DEZFOULI_2012
    shows = ("values", "in_macro")
    cautions: ClassVar = {
        "chunking.too_many": "a macro did not form because there was no room; raise `most_macros`",
        "chunking.too_crowded": "a macro did not form because its action had no slot left; "
        "raise `beside`",
        "chunking.too_long": "a macro did not form because it was too long; raise `longest_macro`",
        "chunking.only_loops": "a macro did not form because the task has one state; set `loops`",
        "unplaced": "a subgoal got no option; raise `most_subgoals`",
    }

    planner = TreeSearch()
    executor: Executor = part(OpenLoop(), about="Runs a macro after its first action.")
    macro_rule: MacroRule = part(CostBenefit(), about="Decides when macros form and dissolve.")
    policy: OptionPolicy | None = part(PseudoReward(), about="Reaches the rule's subgoals, if any.")
    sequences: bool = parameter(True, about="False is a lesion: all macros go, and none form.")
    longest_macro: int | None = parameter(
        None, low=2, high=LONGEST, sizes=True, about="In actions. By default, one for each state."
    )
    loops: bool = parameter(False, about="Let a sequence act in one state twice, as in a bandit.")
    most_macros: int | None = parameter(
        None,
        low=1,
        high=MOST_MACROS,
        sizes=True,
        about="Sequences at one time. By default, 16 and twice the number of states.",
    )
    most_subgoals: int = parameter(8, low=1, high=256, sizes=True, about="In a subject's run.")
    beside: int | None = parameter(
        None,
        low=1,
        high=16,
        sizes=True,
        about="Keep each primitive, with up to this many sequences beside it (section 5.2).",
    )

    def validate(self) -> None:
        """Supply the usual policy for a rule with subgoals, and drop it for any other."""
        super().validate()
        if has(self.macro_rule, "is_subgoal"):
            self.policy = self.policy or self.default_of("policy")
        elif not has(self.macro_rule, "should_join"):
            raise InputError("a macro rule needs the hook `should_join` or `is_subgoal`")
        elif repr(self.policy) == repr(self.default_of("policy")):
            self.policy = None

    def late_parts(self) -> list[str]:
        """Name the valuers that learn of an option's first action only when its last is over."""
        valuers = {"planner": self.planner, "habit": self.habit}
        return [name for name, valuer in valuers.items() if valuer and not has(valuer, "watch")]

    def space_for(self, part: str, space: Space) -> Space:
        """Give the learners a slot for each option that a state can have."""
        subgoals = 0 if self.policy is None else self.most_subgoals
        if part in ("executor", "policy"):
            return replace(space, macros=subgoals)
        macros = self.most_macros or min(16 + 2 * space.states, MOST_MACROS)
        macros = macros if has(self.macro_rule, "should_join") else 1
        return replace(
            space,
            actions=space.actions * (1 + (self.beside or 0)) + subgoals,
            macros=macros,
            longest=self.longest_macro or min(max(2, space.states), LONGEST),
            transitions=space.transitions
            + 4 * (macros + subgoals * space.states) * space.successors,
        )

    def setup(self, space: Space) -> None:
        """Start with no macros. The rule's learner is the first valuer that has what it needs."""
        slots, own = self.space_for("choice", space), self.space_for("policy", space)
        rule = self.macro_rule
        super().setup(slots)
        for valuer in self.valuers() if self.beside else ():
            require(self, "valuer, for `beside`", valuer, "add_macro")
            if model := getattr(valuer, "model", None):
                require(self, "world model, for `beside`", model, "copy")
        needs = [need.partition(".")[2] for need in rule.needs if need.startswith("learner.")]
        self.learner = max(self.valuers(), key=lambda v: all(has(v, need) for need in needs))
        self.repertoire = Repertoire(slots, space.actions, slots.actions - own.macros)
        self.subgoals = None if self.policy is None else Subgoals(own, slots, rule, self.policy)
        self.chunking = Chunking(slots, self.learner)
        self.menu = Menu(space, slots) if slots.actions > space.actions else None
        self.option = Step(slots)  # the option under way, as far as it has got
        self.macro, self.in_macro, self.is_running, self.unplaced = PRIMITIVE, 0, False, 0

    def enter_phase(self, phase: Phase) -> None:
        """Drop any running macro. Under a lesion, dissolve them all."""
        self.is_running = False
        self.chunking.forget_path()
        if not self.sequences:
            self.chunking.dissolve_all(self)
            if self.subgoals is not None:
                self.subgoals.dissolve_all()

    def decide(self, choice: Choice) -> None:
        """Carry on with a macro, or else choose an option."""
        self.in_macro = 0
        if self.is_running:
            choice.habit = 1.0
            if self.executor.execute(choice, self.next_action(choice)):
                self.in_macro = 1
                return
            self.finish()
            self.chunking.forget_path()
        if self.menu is None:
            super().decide(choice)
        else:
            super().decide(self.menu.widen(choice, self))
            self.menu.narrow(choice, self)

    def next_action(self, choice: Choice) -> int:
        """Return what the running macro does next."""
        if self.subgoals is not None and self.subgoals.owns(self.option.action):
            return self.subgoals.act(self.option.action, choice)
        return int(self.repertoire.actions[self.macro, self.option.length])

    def learn(self, step: Step) -> None:
        """Add a step to the option under way. When that ends, teach it, and review the macros."""
        self.macro_rule.learn(step)
        if self.subgoals is not None and step.learning and self.sequences:
            self.subgoals.learn(step, self)
        if not self.is_running:
            self.start(step)
        else:
            self.option.extend(step)
        book, option = self.repertoire, self.option
        option.end_like(step)
        if self.menu is not None:
            self.menu.offer(step.next_state, step.next_available, option.next_available, self)
        if self.subgoals is not None and self.subgoals.owns(option.action):
            self.chunking.forget_path()
            if not self.subgoals.follow(step, option, self.is_last(step)):
                self.finish()
        else:
            self.follow_sequence(step)
        if not self.is_running and step.learning and book.count > 0:
            self.chunking.review(self, step.next_state)

    def start(self, step: Step) -> None:
        """Begin an option. If several start with the action taken, draw which it was."""
        self.option.begin_like(step)
        if self.menu is not None:
            self.option.action = self.menu.draw(step.action, self.random.random())
        self.is_running = True
        if self.subgoals is None or not self.subgoals.owns(self.option.action):
            self.macro = self.repertoire.macro[step.state, self.option.action]

    def is_last(self, step: Step) -> bool:
        """Tell whether some valuer counts nothing after a step, so that no macro may go on."""
        is_last = step.terminal
        for valuer in self.valuers():
            is_last = is_last or valuer.is_last(step)
        return is_last

    def finish(self) -> None:
        """Show the option to every part, as `flat` shows a step."""
        self.is_running = False
        super().learn(self.option)

    def follow_sequence(self, step: Step) -> None:
        """See whether a primitive or a sequence has ended, and what that means for the macros."""
        book, position = self.repertoire, self.option.length - 1
        meant, is_complete = step.action, True  # a lapse must not become part of a longer macro
        if self.macro != PRIMITIVE:
            meant = book.actions[self.macro, position]
            is_complete = position + 1 == book.length[self.macro]
            for valuer in self.valuers():
                valuer.watch(step, self.option.action, position)
        self.chunking.add(step.state, meant)
        is_blocked = (
            not is_complete and not step.next_available[book.actions[self.macro, position + 1]]
        )
        is_last = self.is_last(step)
        if not (is_complete or is_blocked or is_last):
            return
        self.finish()
        if is_complete and step.learning and self.sequences:
            self.chunking.consider(self, self.macro)
        elif is_blocked and step.learning and not is_last:
            self.chunking.break_up(self, self.macro)
        if is_last or not (is_complete and step.learning and self.sequences):
            self.chunking.forget_path()

    def name_of(self, space: Space, state: int, slot: int) -> str:
        """In Python: name the macro in a slot."""
        if self.subgoals is not None and self.subgoals.owns(slot):
            return self.subgoals.name(space, slot)
        return self.repertoire.name(space, state, slot)

    def on_offer(self, choice: Choice) -> np.ndarray:
        """Mark the slots whose options could start."""
        return (self.menu.choice if self.menu else choice).available

    def option_to(self, subgoal: int, state: int) -> int:
        """Ask the options with subgoals."""
        return self.subgoals.option_to(subgoal, state) if self.subgoals else -1

    def explain(self, space: Space) -> str:
        """Name the macro that is running, or else those on offer, with their values."""
        if self.in_macro:
            name = self.name_of(space, self.option.state, self.option.action)
            return f"This is action {self.option.length + 1} of the macro {name}."
        return self.menu.explain(space, self) if self.menu else ""

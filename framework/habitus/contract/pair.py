"""What a macro rule is asked about."""

from typing import Any

import numpy as np


class _Needed:
    """Explains a number that the controller's learner does not have."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, pair: object, owner: type) -> Any:
        if pair is None:
            return self
        raise AttributeError(
            f"this controller's learner has no `{self.name}`. To have that said before a run, "
            f'give the macro rule `needs = ("learner.{self.name}",)`'
        )


class Pair:
    """Two options, one after the other, that may become one macro or have become one.

    An option is a primitive action or a macro.

    Attributes:
        state: Where the first option starts.
        action: The first option's first action.
        next_state: Where the second option started.
        next_action: The second option's first action.
        actions: The actions of both options. Only the first `length` count.
        length: How many actions the two options have together.
        is_new: Whether these two have not been a pair before. If so, reset what you keep for them.
        prediction_error: The learner's error at the second option: its `advantage`, if it has one.
        reward_rate: The learner's estimate of reward per second.
        saving: The seconds that joining them saves.
        macro: Once they are a macro, its number, below `space.macros`.
        slot: Once they are a macro, its number among the options of `state`. That is `action` if it
            replaces the first option.
    """

    prediction_error: float = _Needed()  # type: ignore[assignment]
    reward_rate: float = _Needed()  # type: ignore[assignment]

    def __init__(self, longest: int) -> None:
        self.state = 0
        self.action = 0
        self.next_state = 0
        self.next_action = 0
        self.actions = np.zeros(longest, np.int64)
        self.length = 0
        self.is_new = False
        self.saving = 0.0
        self.macro = self.slot = 0
        self.origin = 0  # `state` if the first option is a primitive, else a number past the states
        self.next_is_macro = 0

    @property
    def key(self) -> tuple[int, int, int, int]:
        """This pair's place in an array of shape `space.pairs`.

        A state, an action and a second action have one place for a primitive second option,
        and one for whichever macro was seen there last.
        """
        return self.origin, self.action, self.next_action, self.next_is_macro

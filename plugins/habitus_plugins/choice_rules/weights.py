"""What parts share that change the weights of a choice rule."""

from habitus import ChoiceRule, InputError, Plugin


def need_weights(user: Plugin, rule: ChoiceRule) -> None:
    """Refuse a rule that draws the action itself."""
    if not rule.gives_weights:
        raise InputError(f"{type(user).__name__} needs weights to change, which a race lacks")

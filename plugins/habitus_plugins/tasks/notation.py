"""Read the notation in which learning theorists write their designs, such as `A+, AX+, B-`."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from habitus import InputError

CUE = r"[A-Z][a-z0-9_]*"
TRIAL = re.compile(rf"(\d{{1,9}})? *((?:{CUE})+(?: *> *(?:{CUE})+)*)? *([-+]?)(\??)")
FORM = (
    "write a count if any, cues that each begin with a capital, and then + (rewarded), "
    "- (not) or ? (a probe), as in 'A+, 3AX-, B>A+, X?'"
)


class Trial(BaseModel):
    """One kind of trial. `cues` is a compound, or several in a row with `>` between."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    cues: str = ""
    count: int = Field(1, ge=1)
    p: float = Field(ge=0, le=1)
    outcome: str = Field(min_length=1)
    amount: float
    delay: int = Field(ge=1, le=1000)
    gap: int = Field(ge=1, le=1000)
    probe: bool = False


def cues_of(compound: str) -> list[str]:
    """Split a compound into its cues, in alphabetical order."""
    return sorted(re.findall(CUE, compound))


def _written(text: Any, needs_sign: bool) -> dict[str, Any]:
    """Return the settings that one trial's notation gives."""
    match = (
        TRIAL.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-")) if type(text) is str else None
    )
    if not match or (needs_sign and not (match[3] or match[4])):
        raise InputError(f"cannot read the trial {text!r:.60}: {FORM}")
    count, cues, sign, probe = match.groups("")
    keys: dict[str, Any] = {"cues": cues.replace(" ", "")}
    for compound in map(cues_of, cues.split(">")):
        if len(set(compound)) < len(compound):
            raise InputError(f"'{text.strip()}' has the same cue twice in one compound")
    if count:
        keys["count"] = count
    if probe:
        keys["probe"] = True
    if sign == "-" or (probe and not sign):
        keys["p"] = 0.0
    return keys


def _trial(keys: Mapping[Any, Any]) -> Trial:
    """Check a trial's settings."""
    try:
        return Trial.model_validate(keys)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = error["loc"][0]
    if key not in Trial.model_fields:
        raise InputError(f"unknown key '{key}'; a trial has {', '.join(Trial.model_fields)}")
    cause = error["msg"].removeprefix("Input ")
    raise InputError(f"a trial's {key} {cause}; got {error['input']!r:.60}")


def read_trials(given: Any, defaults: Mapping[str, Any]) -> list[Trial]:
    """Read a text, or a list of texts and mappings. `defaults` fill what a trial leaves out."""
    is_list = isinstance(given, list | tuple)
    trials = []
    for position, item in enumerate(given if is_list else [given]):
        try:
            if isinstance(item, Mapping):
                own = {key: value for key, value in item.items() if key != "cues"}
                trials.append(_trial({**defaults, **_written(item.get("cues", ""), False), **own}))
            else:
                texts = item.split(",") if isinstance(item, str) else [item]
                trials += [_trial({**defaults, **_written(text, True)}) for text in texts]
        except InputError as error:
            raise error.under("trials", *([position] if is_list else [])) from None
    if not trials:
        raise InputError(f"there are no trials: {FORM}", ["trials"])
    return trials

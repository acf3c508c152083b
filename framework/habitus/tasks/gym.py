"""Read a Gymnasium environment's table `P`, and check that the environment really follows it."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from habitus.support.errors import InputError, needs_extra, notes, users_line
from habitus.support.limits import check_memory
from habitus.tasks.chances import binomial_p
from habitus.tasks.importing import REWARD, in_order, with_reward
from habitus.tasks.spec import check_size

START = "start"
# Wrappers that leave each step as it is. A time limit only cuts an episode short.
_WATCHERS = (
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"),
    *("RenderCollection", "RecordVideo", "HumanRendering"),
)
TRIES, MOST_TRIES = 3000, 50_000  # steps taken to check an environment
FALSE_ALARM = 1e-7


class Result(NamedTuple):
    """What one step gives."""

    state: int
    reward: float
    ended: bool

    def __str__(self) -> str:
        return f"state {self.state} with reward {self.reward:g}" + " and ends" * self.ended


Table = dict[int, dict[int, dict[Result, float]]]  # chances by state, action and result


def _items(given: Any) -> Any:
    return given.items() if isinstance(given, Mapping) else enumerate(given)


def _layers(environment: Any) -> list[Any]:
    """Return all the wrappers, innermost first."""
    is_bare = environment is environment.unwrapped
    return [] if is_bare else [*_layers(environment.env), environment]


def _recoders(environment: Any) -> list[Any]:
    """Return the wrappers of rewards, actions or observations, and refuse any that does more."""
    gymnasium = needs_extra("gymnasium", "gym")
    recoders = (gymnasium.RewardWrapper, gymnasium.ActionWrapper, gymnasium.ObservationWrapper)
    watchers = (getattr(gymnasium.wrappers, name) for name in _WATCHERS)
    known = [(kind.step, kind.reset) for kind in (*recoders, gymnasium.Wrapper, *watchers)]
    for layer in _layers(environment):
        kind = type(layer)
        if (kind.step, kind.reset) not in known:
            raise InputError(
                f"the wrapper {kind.__name__} has its own `step` or `reset`, which the table `P` "
                "does not describe. Leave it out, or write the task as a plugin"
            )
    return [layer for layer in _layers(environment) if isinstance(layer, recoders)]


def _check_time_limit(environment: Any, steps_to: Mapping[int, int]) -> None:
    """A task has no time limit, so refuse one that keeps part of the table out of reach."""
    limits = [vars(layer).get("_max_episode_steps") for layer in _layers(environment)]
    if (limit := min(filter(None, limits), default=None)) is None:
        return
    farthest = max(steps_to, key=steps_to.__getitem__)
    if steps_to[farthest] >= limit:
        raise InputError(
            f"the time limit of {limit} steps ends every episode before it can act in state "
            f"{farthest}, and a task has no time limit. Leave the TimeLimit out"
        )
    name = getattr(environment.unwrapped.spec, "id", None)
    registered = needs_extra("gymnasium", "gym").registry.get(name)
    if limit != getattr(registered, "max_episode_steps", None):
        notes.info(f"The environment's time limit of {limit} steps is not part of the task.")


@contextlib.contextmanager
def _borrowed(inner: Any, wrappers: list[Any]) -> Iterator[Any]:
    """Lend the environment without its watchers, and then put back its state and its seed."""
    layers = [inner, *wrappers]
    before = [dict(vars(layer)) for layer in layers]
    try:
        vars(inner)["render_mode"] = None
        for wrapper, inside in zip(wrappers, layers, strict=False):
            wrapper.env = inside
        yield layers[-1]
    finally:
        for layer, attributes in zip(layers, before, strict=True):
            vars(layer).clear()
            vars(layer).update(attributes)


def _through(wrappers: list[Any], hook: str, value: Any) -> Any:
    """Pass a reward, an action or an observation through the wrappers that recode it."""
    base = getattr(needs_extra("gymnasium", "gym"), f"{hook.title()}Wrapper") if wrappers else ()
    for wrapper in wrappers[::-1] if hook == "action" else wrappers:
        value = getattr(wrapper, hook)(value) if isinstance(wrapper, base) else value
    return value


def _numbers(environment: Any, space: str) -> range:
    """Return the members of a Discrete space, and none for any other."""
    found: Any = getattr(environment, space, None)
    is_discrete = isinstance(found, needs_extra("gymnasium", "gym").spaces.Discrete)
    return range(found.start, found.start + found.n) if is_discrete else range(0)


def _table(outer: Any, wrappers: list[Any]) -> Table:
    """Return `P` with the actions and rewards that the wrapped environment has."""
    rows = {int(state): dict(_items(row)) for state, row in _items(outer.unwrapped.P)}
    offered = sorted(_numbers(outer, "action_space") or set().union(*rows.values()))
    if wrappers and not _numbers(outer, "action_space"):
        raise InputError(f"the actions must be Discrete, not {outer.action_space}")
    actions = {action: int(_through(wrappers, "action", action)) for action in offered}
    table: Table = {}
    for state, listed in rows.items():
        table[state] = {}
        for action, inner_action in actions.items():
            for p, following, reward, ended in listed.get(inner_action, ()):
                paid = float(_through(wrappers, "reward", reward))
                if p != 0:
                    results = table[state].setdefault(action, defaultdict(float))
                    results[Result(int(following), paid, bool(ended))] += float(p)
    return table


def _reachable(table: Table, starts: Mapping[int, float]) -> dict[int, int]:
    """Return the states in which an action may be asked for, with the fewest steps to each."""
    reached, steps_to = list(starts), dict.fromkeys(starts, 0)
    for state in reached:
        if not table.get(state):
            raise InputError(f"state {state} can be reached, but `P` gives it no action")
        for result in (result for results in table[state].values() for result in results):
            if not result.ended and result.state not in steps_to:
                steps_to[result.state] = steps_to[state] + 1
                reached.append(result.state)
    return steps_to


def _decoder(table: Table, wrappers: list[Any]) -> Callable[[Any], int]:
    """Return the function that finds the state behind an observation."""

    def key(observation: Any) -> Hashable:
        array = np.asarray(observation)
        return repr(observation) if array.dtype == object else array.astype(float).tobytes()

    if not any(hasattr(type(wrapper), "observation") for wrapper in wrappers):
        return int
    states: dict[Hashable, int] = {}
    for state in table:
        seen = _through(wrappers, "observation", state)
        if states.setdefault(key(seen), state) != state or (np.isscalar(seen) and seen != state):
            raise InputError(
                "an observation wrapper renumbers the states, or makes some look alike. "
                "Leave it out, and say which look alike with `states` and `seen_as`"
            )
    return lambda observation: states.get(key(observation), -1)


class _Comparison:
    """Steps an environment, and compares what happens with its table."""

    def __init__(self, outer: Any, table: Table, decode: Callable[[Any], int]) -> None:
        self.outer, self.table, self.decode = outer, table, decode
        self.starts = Counter[int]()
        self.results: dict[tuple[int, int], Counter[Result]] = defaultdict(Counter)

    def reset(self) -> int:
        state = self.decode(self.outer.reset()[0])
        self.starts[state] += 1
        return state

    def step(self, state: int, action: int) -> int | None:
        """Return the next state, or None at the end of an episode."""
        observation, reward, ended, is_cut, _ = self.outer.step(action)
        got = Result(self.decode(observation), float(reward), bool(ended))
        for result in self.table[state][action]:
            is_paid = abs(result.reward - got.reward) <= 1e-6 * abs(result.reward)
            if is_paid and result == got._replace(reward=result.reward):
                self.results[state, action][result] += 1
                return None if ended or is_cut else result.state
        raise InputError(f"action {action} in state {state} gave {got}, which is not in `P`")

    def run(self, starts: Mapping[int, float], reached: list[int]) -> None:
        """Walk at random; then try every action everywhere, if the state can be set."""
        generator, inner = np.random.default_rng(0), self.outer.unwrapped
        following, is_settable = None, True
        for point in generator.random(TRIES):
            state = self.reset() if following is None else following
            if following is None and state not in starts:
                raise InputError(f"it began in state {state}, which `initial_state_distrib` lacks")
            is_settable &= np.array_equal(vars(inner).get("s", ()), state)
            actions = list(self.table[state])
            following = self.step(state, actions[int(point * len(actions))])
        pairs = [(state, action) for state in reached for action in self.table[state]]
        tries = np.clip(len(pairs), TRIES, MOST_TRIES)
        for position in np.resize(generator.permutation(len(pairs)), tries):
            self.reset()
            if is_settable:
                inner.s = pairs[position][0]
                self.step(*pairs[position])
        self._compare("it began in state", self.starts, starts)
        for (state, action), counts in self.results.items():
            what = f"action {action} in state {state} gave"
            self._compare(what, counts, self.table[state][action])

    def _compare(self, what: str, counts: Counter[Any], chances: Mapping[Any, float]) -> None:
        if counts.keys() == chances.keys() and len(chances) == 1:
            return
        results, tries = list(dict.fromkeys([*counts, *chances])), counts.total()
        stated = np.clip([chances.get(result, 0) for result in results], 0, 1)
        p = binomial_p([counts[result] for result in results], tries, stated)
        if p.min() < FALSE_ALARM / len(results) / len(self.results):
            worst = results[p.argmin()]
            share = f"{counts[worst] / tries:.0%} of {tries} tries"
            raise InputError(f"{what} {worst} in {share}, not {stated[p.argmin()]:.0%}")


def _checked_table(environment: Any) -> tuple[Table, dict[int, float], list[int]]:
    """Return the table, the chances of the starting states, and the states that they lead to."""
    inner, wrappers = environment.unwrapped, _recoders(environment)
    starts = {int(state): float(p) for state, p in _items(inner.initial_state_distrib) if p}
    # An environment that cannot be stepped is nothing but its table.
    can_step = getattr(type(inner), "step", None) not in (
        None,
        needs_extra("gymnasium", "gym").Env.step,
    )
    with _borrowed(inner, wrappers) as outer:
        if can_step:
            outer.reset(seed=0)
        table = _table(outer, wrappers)
        steps_to, decode = _reachable(table, starts), _decoder(table, wrappers)
        try:
            if can_step:
                _Comparison(outer, table, decode).run(starts, list(steps_to))
        except InputError as error:
            name = " in ".join(type(layer).__name__ for layer in (inner, *wrappers))
            raise InputError(
                f"{name} does not follow its table: {error.cause}. A wrapper, an option or its "
                "own `step` or `reset` changes the task. Leave that out, or put it into `P`"
            ) from None
    _check_time_limit(environment, steps_to)
    return table, starts, list(steps_to)


def _cells(inner: Any, states: list[int]) -> dict[int, tuple[int, int]]:
    """Return each state's position, if they fill `nrow` rows of `ncol` cells."""
    rows, columns = getattr(inner, "nrow", None), getattr(inner, "ncol", None)
    if not (isinstance(rows, int) and isinstance(columns, int)):
        return {}
    is_full = len(states) == rows * columns and states == list(range(len(states)))
    return {state: (state % columns, -(state // columns)) for state in states if is_full}


def from_gymnasium(environment: Any) -> dict[str, Any]:
    """Read a tabular environment. See `habitus.task_from_gymnasium`."""
    inner = environment.unwrapped
    if not (hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")):
        raise InputError(
            "this environment lacks FrozenLake's tables, `P` and `initial_state_distrib`"
        )
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1):
        raise InputError("`fickle_passenger` changes the destination in a way that `P` leaves out")
    check_size(max(len(inner.P), len(_numbers(inner, "observation_space"))))
    try:
        table, starts, reached = _checked_table(environment)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the environment failed when it was tried: {users_line(error)}") from None
    results = (result for s in reached for each in table[s].values() for result in each)
    ends = sum(result.ended for result in results)
    check_memory(2000 * ends * len(starts), "leading each end of an episode to each start")
    states = sorted({*table, *_numbers(inner, "observation_space")})
    cells = _cells(inner, states)
    edges = [
        with_reward(
            {"from": str(state), "action": str(action), "to": str(to), "p": min(p * share, 1)}
            | {REWARD: result.reward, "ends_trial": result.ended}
            | ({"enters": cells[result.state]} if result.ended and result.state in cells else {})
        )
        for state in reached
        for action, results in table[state].items()
        for result, p in results.items()
        for to, share in (starts if result.ended else {result.state: 1}).items()
    ]
    actions = sorted({action for row in table.values() for action in row})
    task = in_order(edges, list(map(str, states)), list(map(str, actions)))
    task |= {"start": str(reached[0]), "episodic": ends > 0}
    if cells:
        task |= {"grid": True, "states": {str(s): {"position": cells[s]} for s in states}}
    if len(starts) > 1:
        beside = {"position": (-1, 0)} if cells else {}
        task.setdefault("states", {})[START] = {"dwell": 0, "draws_start": True} | beside
        task["transitions"] += [
            {"from": START, "action": str(actions[0]), "to": str(state), "p": p}
            for state, p in starts.items()
        ]
        task["start"] = START
    return task

"""Turn a block's events and macros into tables with names."""

import numpy as np
import pyarrow as pa

from habitus.contract import journal as columns
from habitus.contract.messages import GOAL
from habitus.engine.cohort import Cohort
from habitus.engine.population import Population
from habitus.measuring.rollbacks import with_rollbacks
from habitus.planning.plan import Plan
from habitus.support.errors import RunError

CONTROL = ["goal_directed", "mixed", "habitual"]
_FIELDS = (
    *("row", "phase", "step", "trial", "time", "state", "action", "next_state"),
    *("outcomes", "reward", "latency", "habit", "signals", "variables"),
)


class Vocabulary:
    """All of a plan's names, so that every table has the same categories."""

    def __init__(self, plan: Plan) -> None:
        edges = [edge for task in plan.tasks.values() for edge in task.spec.transitions]
        states = [state for task in plan.tasks.values() for state in task.spec.states.values()]
        self.outcomes = list(plan.outcomes)
        self.has_mixtures = any(len(edge.outcome) > 1 for edge in edges)
        names = {
            "architecture": list(plan.architectures),
            "group": list(plan.groups),
            "phase": [label for group in plan.groups.values() for label in group.labels],
            "state": [edge.source for edge in edges] + [s.seen_as for s in states if s.seen_as],
            "action": [action for task in plan.tasks.values() for action in task.actions],
            "control": CONTROL,
            "measure": list(plan.measures),
        }
        self._codes = {k: {n: i for i, n in enumerate(dict.fromkeys(v))} for k, v in names.items()}
        self._words = {k: pa.array(list(v), pa.string()) for k, v in self._codes.items()}

    def column(self, kind: str, names: list[str], numbers: np.ndarray) -> pa.Array:
        """Return `names[number]` for each number, or null for a negative one."""
        known = self._codes[kind]
        if len(numbers) < len(names):
            codes = np.array([known[names[number]] for number in numbers.tolist()], np.int32)
        else:
            codes = np.array([known[name] for name in names] or [0], np.int32).take(numbers)
        mask = numbers < 0 if numbers.min(initial=0) < 0 else None
        return pa.DictionaryArray.from_arrays(codes, self._words[kind], mask, safe=False)

    def who(self, cohort: Cohort, rows: np.ndarray, phases: np.ndarray) -> dict[str, pa.Array]:
        """Return the columns that every table of subjects starts with."""
        zeros, (points, subjects) = np.zeros(len(rows), np.int8), cohort.plan.split(rows)
        return {
            "architecture": self.column("architecture", [cohort.architecture], zeros),
            "group": self.column("group", [cohort.group.name], zeros),
            "subject": pa.array(subjects, pa.int64()),
            "phase": self.column("phase", cohort.group.labels, phases),
        } | ({"point": cohort.plan.point_numbers[points]} if cohort.plan.points else {})

    def delivered(self, amounts: np.ndarray) -> dict[str, pa.Array]:
        """Return the `outcome` and `amount` columns. Outcomes that come together share a row."""
        codes = np.zeros(len(amounts), np.int64)
        kinds: list[tuple[str, ...]] = [()]
        for name, present in zip(self.outcomes, (amounts != 0).T, strict=True):
            before = codes[present]
            found = np.flatnonzero(np.bincount(before))
            codes[present] = len(kinds) + np.searchsorted(found, before)
            kinds += [(*kinds[code], name) for code in found]
        words = pa.array([" + ".join(kind) for kind in kinds], pa.string())
        outcome = words.take(pa.array(codes, mask=codes == 0))
        return {"outcome": outcome, "amount": pa.array(amounts.sum(axis=1))}


class Log:
    """Keeps a block's macros, and the events of the rows below `first`."""

    def __init__(self, vocabulary: Vocabulary, first: float) -> None:
        self.vocabulary, self.first = vocabulary, first

    def start(self, population: Population) -> None:
        """Forget everything."""
        self.population = population
        self._rows = int(np.count_nonzero(population.rows < self.first))
        population.keep_order(self._rows)
        self._events = [self._copy(0)]
        self._macros = [np.zeros((0, 7), np.int64)]

    def _copy(self, count: int) -> list[np.ndarray]:
        return [column.copy() for column in self.population.events(count, *_FIELDS)]

    def take(self, events: int, journal: np.ndarray) -> None:
        """Keep what is wanted of the buffers."""
        if len(journal):
            self._macros.append(journal.copy())
        buffer = self.population.block.events
        if events and buffer.value(0, ("row",)) < self._rows:
            rows = buffer.get("row", rows=slice(events))
            self._events.append(self._copy(int(np.count_nonzero(rows < self._rows))))

    def events(self) -> pa.Table:
        """Return the rows of `events.parquet`."""
        cohort, words = self.population.cohort, self.vocabulary
        got = dict(zip(_FIELDS, map(np.concatenate, zip(*self._events, strict=True)), strict=True))
        names, habit = cohort.group.labels_of, got["habit"]
        control = np.where(np.isnan(habit), -1, (habit > 0).astype(int) + (habit >= 1))
        table = {
            **words.who(cohort, self.population.rows[got["row"]], got["phase"]),
            **{name: got[name] for name in ("step", "trial", "time")},
            "state": words.column("state", names["state"], got["state"]),
            "action": words.column("action", names["action"], got["action"]),
            "next_state": words.column("state", names["state"], got["next_state"]),
            **words.delivered(got["outcomes"]),
            **{name: got[name] for name in ("reward", "latency")},
            "control": words.column("control", CONTROL, control),
        }
        if words.has_mixtures:
            table |= {f"amount:{n}": got["outcomes"][:, i] for i, n in enumerate(words.outcomes)}
        for name, values in zip(cohort.plan.variables, got["variables"].T, strict=True):
            goals = np.nan_to_num(values, nan=-1).astype(int) if name == GOAL else None
            table[name] = values if goals is None else words.column("state", names["state"], goals)
        for column, name in enumerate(cohort.plan.signals):
            table[f"signal:{name}" if name in table else name] = got["signals"][:, column]
        return pa.table(table)

    def macros(self) -> pa.Table:
        """Return the rows of `macros.parquet`."""
        cohort, words = self.population.cohort, self.vocabulary
        rows = np.concatenate(self._macros)
        rows = rows[np.argsort(rows[:, columns.SUBJECT], kind="stable")]
        if cohort.group.rolls_back:
            pool = self.population.block.subjects
            rows = with_rollbacks(
                rows, cohort.group.phases, pool.get("phase") + pool.get("entered")
            )
        starts = np.flatnonzero(rows[:, columns.POSITION] == 0)
        heads, seen = rows[starts], cohort.group.seen.names
        is_action = rows[:, columns.ACTION] != columns.SUBGOAL
        try:
            actions = words.column("action", list(seen["action"]), rows[is_action, columns.ACTION])
            states = words.column("state", list(seen["state"]), heads[:, columns.STATE])
        except IndexError:
            cause = "reported a macro with a state or an action that the task does not have"
            raise RunError(f"architecture '{cohort.architecture}' {cause}") from None
        subjects = self.population.rows[heads[:, columns.SUBJECT]]
        offsets = pa.array(np.append(0, is_action.cumsum())[[*starts, len(rows)]], pa.int32())
        return pa.table(
            {
                **words.who(cohort, subjects, heads[:, columns.PHASE]),
                "step": heads[:, columns.STEP],
                "state": states,
                "actions": pa.ListArray.from_arrays(offsets, actions.cast(pa.string())),
                "change": pa.array(["dissolved", "formed"]).take(heads[:, columns.FORMED]),
            }
        )

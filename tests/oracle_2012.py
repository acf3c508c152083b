"""Dezfouli & Balleine (2012) written plainly, with dictionaries and recursion, for cyclic tasks.

It chooses nothing: given a subject's steps, it says what the subject must have computed.
Equation numbers are the paper's. "Convention" marks what the model's description leaves open.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

RATE, SIGMA, DURATION_RATE = 0.05, 0.002, 0.1
STARTING_COST, DISSOLVING_FACTOR = -2.0, 1.6
CHOSEN, AUTOMATIC = 0.4, 0.1
TAU = CHOSEN - AUTOMATIC
PLAIN = "plain"  # reward that has lost its identity: an outcome that is always worth 1
FORCED = "forced"  # the one action of a macro's auxiliary state


def highest(values):
    return [action for action in values if values[action] >= max(values.values()) - 1e-12]


@dataclass(eq=False)
class Option:
    """A primitive action, a macro's head or a macro's tail, and what is known of it."""

    actions: tuple = ()
    counts: dict = field(default_factory=Counter)  # by successor
    amounts: dict = field(default_factory=lambda: defaultdict(Counter))  # by successor and outcome
    duration: float = 0.0
    cached: float = 0.0
    costs: dict = field(default_factory=dict)  # C, by the actions of the option that follows
    tail: "Option | None" = None  # of a macro; it also names the auxiliary state
    replaced: "Option | None" = None
    appended: tuple = ()

    def chances(self):
        total = sum(self.counts.values())
        return [(state, count / total) for state, count in self.counts.items()]


class Oracle:
    def __init__(self, depth, cost_rate):
        self.depth, self.cost_rate = depth, cost_rate
        self.options = defaultdict(dict)  # by state and first action
        self.offered = {}  # by state, its actions when it was last looked at
        self.reward_rate = self.error = 0.0
        self.followed, self.taken = defaultdict(Counter), defaultdict(Counter)

    def enter_phase(self, utilities, available, dwell):
        """Take each outcome's utility, and each state's actions and dwell time."""
        self.utilities, self.available, self.dwell = {**utilities, PLAIN: 1.0}, available, dwell
        self.path, self.previous = [], None

    def look_at(self, state):
        self.offered[state] = self.available[state]
        for action in self.available[state]:
            self.options[state].setdefault(action, Option((action,)))

    def worth(self, amounts):
        return sum(amount * self.utilities[outcome] for outcome, amount in amounts.items())

    def reward(self, option):
        return sum(p * self.worth(option.amounts[z]) for z, p in option.chances())

    def q(self, state, action, depth):  # eq 4
        option = self.options[state][action]
        if depth == 0:
            return option.cached
        if not option.counts:
            return self.v(state, depth - 1)
        future = sum(p * self.v(z, depth - 1) for z, p in option.chances())
        return self.reward(option) + future - option.duration * self.reward_rate

    def v(self, state, depth):
        return max(self.q(state, action, depth) for action in self.offered[state])

    def values(self, state):
        return {action: self.q(state, action, self.depth) for action in self.offered[state]}

    def learn(self, state, action, amounts, duration, end):
        option, before = self.options[state][action], self.values(state)
        if end in self.available:
            self.look_at(end)  # convention: after V(s) is taken, and before V(s')
        after = self.values(end)
        best = highest(after)[0]  # convention: the first of equals
        reward, here, there = self.worth(amounts), max(before.values()), after[best]
        net = reward - duration * self.reward_rate
        self.error = net + there - here  # eq 7
        option.cached += RATE * (net + self.options[end][best].cached - option.cached)
        if action in highest(before):  # eq 14; convention: a tie counts as highest
            self.reward_rate += SIGMA * ((reward + there - here) / duration - self.reward_rate)
        option.duration += (DURATION_RATE if option.counts else 1) * (duration - option.duration)
        option.counts[end] += 1
        expected = option.amounts[end]
        for outcome in self.utilities:
            expected[outcome] += RATE * (amounts.get(outcome, 0) - expected[outcome])

    def step(self, state, action, amounts, end):
        """Return the latency, the values (none within a macro) and the changes to macros."""
        self.changes = []
        if self.path:
            latency, values = AUTOMATIC, {}
            assert action == self.option.actions[len(self.path)], "a macro runs open-loop"
        else:
            self.look_at(state)
            latency, values = CHOSEN, self.values(state)
            self.option = self.options[state][action]
        option, duration = self.option, latency + self.dwell[state]
        self.path.append((state, self.worth(amounts), duration))
        if len(self.path) == 1:
            if option.tail:
                self.learn(state, action, {PLAIN: self.worth(amounts)}, duration, option.tail)
            else:
                self.learn(state, action, amounts, duration, end)
            self.first_error = self.error

        states, rewards, durations = zip(*self.path, strict=True)
        if len(states) == len(option.actions):
            if option.tail:
                pooled = {**amounts, PLAIN: sum(rewards[1:-1])}
                self.learn(option.tail, FORCED, pooled, sum(durations[1:]), end)
            if self.previous:
                self.consider(*self.previous, option, states)
            self.path, self.previous = [], (option, states)
        elif option.actions[len(states)] not in self.available[end]:
            option.replaced.costs[option.appended] = STARTING_COST
            self.dissolve(states[0], option)
            self.path, self.previous = [], None
        if not self.path:  # convention: dissolving comes last, and only where a choice is due
            self.review(end)
        return latency, values, self.changes

    def consider(self, first, first_states, second, second_states):
        p, s, action = first_states[0], second_states[0], second.actions[0]
        followed, taken = self.followed[p, first.actions[0]], self.taken[s]
        followed[action] += 1  # convention: both counts include this pair, and count only pairs
        taken[action] += 1
        alpha = (followed[action] / followed.total()) / (taken[action] / taken.total())  # eq 13
        cost = first.costs.get(second.actions, STARTING_COST)
        cost += self.cost_rate * (alpha * self.first_error - cost)  # eq 8
        if second.tail:  # a limit of storage: of macros that start alike, only the last has a C
            first.costs = {k: c for k, c in first.costs.items() if len(k) == 1 or k[0] != action}
        first.costs[second.actions] = cost

        benefit, path = self.reward_rate * TAU, first_states + second_states
        everywhere = all(
            action in self.offered[z] and self.options[z][action].actions == second.actions
            for z in (first.tail or first).counts
        )
        if -cost < benefit and benefit > 1e-9 and everywhere and len(set(path)) == len(path):
            self.join(p, first, second.actions)  # eq 9

    def join(self, state, first, appended):
        ways = []  # each way through the tail: its chance, end, amounts and duration
        for middle, p in (first.tail or first).chances():
            second = self.options[middle][appended[0]]
            plain, seconds = 0.0, second.duration - TAU
            if first.tail:
                plain += self.worth(first.tail.amounts[middle])
                seconds += first.tail.duration
            if second.tail:
                plain += self.reward(second)
                seconds += second.tail.duration
            last = second.tail or second
            for end, q in last.chances():
                amounts = {**last.amounts[end], PLAIN: last.amounts[end][PLAIN] + plain}
                ways.append((p * q, end, amounts, seconds))

        # Conventions: ways through an untried second option are left out, and the composed
        # frequencies weigh as many samples as the replaced option had.
        tail, total, samples = Option(), sum(way[0] for way in ways), first.counts.total()
        for chance, end, amounts, seconds in ways:
            tail.counts[end] += samples * chance / total
            tail.duration += seconds * chance / total
            share = chance / sum(way[0] for way in ways if way[1] == end)
            for outcome, amount in amounts.items():
                tail.amounts[end][outcome] += share * amount
        macro = Option(first.actions + appended, tail=tail, replaced=first, appended=appended)
        macro.counts[tail], macro.amounts[tail][PLAIN] = samples, self.reward(first)
        macro.duration, macro.cached = first.duration, first.cached + self.reward_rate * TAU
        tail.cached = macro.cached - (self.reward(macro) - macro.duration * self.reward_rate)
        self.options[tail], self.offered[tail] = {FORCED: tail}, [FORCED]
        self.options[state][first.actions[0]] = macro
        self.changes.append(("formed", state, macro.actions))

    def review(self, state):
        limit = DISSOLVING_FACTOR * self.reward_rate * TAU
        for action in sorted(self.options[state]):
            macro = self.options[state][action]
            while macro.tail and -macro.replaced.costs[macro.appended] > limit:
                self.dissolve(state, macro)
                macro = macro.replaced

    def dissolve(self, state, macro):
        self.options[state][macro.actions[0]] = macro.replaced
        self.changes.append(("dissolved", state, macro.actions))
        if self.previous and self.previous[0] is macro:
            self.previous = None

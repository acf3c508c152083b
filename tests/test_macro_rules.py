"""The macro rules, the interruptible executor, and macros beside their primitives."""

import math

import pytest

import habitus
from habitus_plugins.macro_rules.exact_cost import ExactCost
from helpers import edge, in_python, scenario

pytestmark = pytest.mark.xdist_group("macro_rules")
RING = {"transitions": [edge("A", "a", "B"), edge("B", "b", "C"), edge("C", "c", "A")]}
PAID_RING = {"transitions": [*RING["transitions"][:2], edge("C", "c", "A", outcome="food")]}


def given(*sequences, **more):
    rule = {"use": "given_sequences", "sequences": [list(each) for each in sequences]}
    return {"use": "hierarchical", "macro_rule": rule} | more


def run(architecture, task=RING, steps=12, **keys):
    return in_python(scenario(architecture, task, steps, **{"subjects": 1} | keys))


def changes(result):
    return [(m.step, m.change, m.state, "".join(m.actions)) for m in result.macros.itertuples()]


class Figure3:
    """A planner whose first action leads to state 1 a quarter of the time, and else to state 2."""

    def __init__(self, values):
        self.values = {(1, 0): 1.0, (1, 1): 0.0} | values

    def successor(self, state, action, position):
        return [(1, 0.25), (2, 0.75), (-1, 0.0)][position]

    def offers(self, state, action):
        return (state, action) in self.values

    def value(self, state, action):
        return self.values[state, action]


def exact(values):
    rule, pair = ExactCost(), habitus.Pair(2)
    rule.setup(habitus.Space(states=3, actions=2, outcomes=1, cues=0, successors=2, transitions=6))
    pair.reward_rate, pair.saving = 0.5, 0.3
    return rule, pair, rule.should_join(pair, Figure3(values))


@pytest.mark.parametrize(
    ("values", "cost", "joins"),
    [
        ({(2, 0): 1.0, (2, 1): 0.0}, 0.0, True),
        ({(2, 0): 0.9, (2, 1): 1.0}, -0.075, True),
        ({(2, 0): 0.5, (2, 1): 1.0}, -0.375, False),
        ({(2, 1): 1.0}, -math.inf, False),
    ],
)
def test_exact_cost_is_the_expected_advantage(values, cost, joins):
    rule, pair, joined = exact(values)
    assert (rule.cost[pair.key], joined) == (pytest.approx(cost), joins)


@pytest.mark.parametrize(("reward_rate", "splits"), [(0.16, False), (0.15, True)])
def test_exact_cost_dissolves_with_hysteresis(reward_rate, splits):
    rule, pair, _ = exact({(2, 0): 0.9, (2, 1): 1.0})
    pair.reward_rate = reward_rate  # the threshold is 0.075 / (1.6 x 0.3) = 0.156
    assert rule.should_split(pair, None) == splits


def test_exact_cost_joins_at_the_first_reward_and_not_without_one():
    model = {"use": "hierarchical", "macro_rule": "exact_cost"}
    assert changes(run(model, PAID_RING))[0] == (2, "formed", "B", "bc")
    assert changes(run(model)) == []


def test_repetition_joins_at_the_count_though_nothing_pays():
    model = {"use": "hierarchical", "macro_rule": {"use": "repetition", "repeats": 3}}
    assert changes(run(model))[0] == (7, "formed", "A", "ab")  # b is steps 1, 4 and 7


def test_a_given_sequence_grows_through_its_beginning():
    assert changes(run(given("abc"))) == [(1, "formed", "A", "ab"), (5, "formed", "A", "abc")]
    assert changes(run(given("ac"))) == changes(run(given())) == []


@pytest.mark.parametrize(("sequence", "message"), [("a", "two or more"), ("az", "z")])
def test_a_bad_sequence_is_refused(sequence, message):
    with pytest.raises(habitus.InputError, match=message):
        run(given(sequence))


@pytest.mark.parametrize(("chance", "within"), [(0.0, 0), (0.25, 0.07), (1.0, 0)])
def test_interruptions_cost_a_decision_and_leave_the_macro(chance, within):
    executor = {"use": "interruptible", "interruption": chance}
    result = run(given("ab", executor=executor), steps=1200)
    latency = result.events.query("state == 'B' and step > 1")["latency"]
    assert (latency > 0.2).mean() == pytest.approx(chance, abs=within)
    assert changes(result) == [(1, "formed", "A", "ab")]


def test_beside_gives_marginal_weights_and_draws_the_option():
    # At beta 0, A offers a, {a b} and x equally: a has 2/3, and half of those are the macro.
    task = {"transitions": [*RING["transitions"], edge("A", "x", "A")]}
    result = run(given("ab", beside=2, choice={"beta": 0}), task, steps=2400)
    events = result.events.query("step > 30")
    assert (events.query("state == 'A'")["action"] == "a").mean() == pytest.approx(2 / 3, abs=0.05)
    assert (events.query("state == 'B'")["latency"] < 0.2).mean() == pytest.approx(0.5, abs=0.06)
    assert [change[1:] for change in changes(result)] == [("formed", "A", "ab")]


def test_a_macro_beside_starts_with_its_primitives_cached_value_plus_the_saving():
    record = ["planner.reward_rate", "planner.cached[C, c]", "planner.cached[C, 5]"]
    result = run(given("ca", beside=1), PAID_RING, steps=4, record=record)
    rate, primitive, macro = result.events[record].iloc[-1]
    assert rate == pytest.approx(0.002 / 1.4, rel=0.05)
    assert (primitive, macro) == pytest.approx((0.05, 0.05 + 0.3 * rate))


def test_a_lesion_dissolves_macros_beside_outermost_first():
    phases = {"train": {"steps": 90}, "off": {"steps": 9, "set": {"sequences": False}}}
    phases["again"] = {"steps": 90}
    formed = [("formed", "A", "ab"), ("formed", "A", "abc")]
    gone = [("dissolved", "A", "abc"), ("dissolved", "A", "ab")]
    result = run(given("abc", beside=2), phases=phases)
    assert [change[1:] for change in changes(result)] == formed + gone + formed


def test_beside_works_with_a_planner_that_is_told_the_transitions():
    result = run(given("ab", beside=1, planner={"knows_transitions": True}))
    assert changes(result) == [(1, "formed", "A", "ab")]


def test_a_macro_that_starts_with_the_press_is_fast_but_no_habit():
    chosen = ["never", "given_sequences"]
    claims = habitus.run("macro_rules", subjects=60, architectures=chosen, workers=1).claims
    verdicts = claims.set_index(["architecture", "claim"])["verdict"]
    assert verdicts["never", "Pressing survives devaluation"] == "fails"
    assert verdicts["given_sequences"].to_dict() == {
        "Macros make trained actions faster": "holds",
        "Macros raise the reward rate": "holds",
        "Macros wait for extended training": "fails",
        "Pressing survives devaluation": "fails",
        "Macros are run less once nothing pays": "holds",
    }

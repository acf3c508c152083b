"""Wrappers, options, starting states and numbering, into and out of Gymnasium."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import habitus
from habitus import InputError
from helpers import in_python, scenario


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **{"is_slippery": False} | options)


def solved(environment, discount=0.5):
    return habitus.solve(habitus.task_from_gymnasium(environment), discount=discount)


def test_recoded_rewards_and_actions_are_applied():
    corridor = lake(desc=["SFG"])
    paid = wrappers.TransformReward(wrappers.TransformReward(corridor, lambda r: 8 * r), np.sqrt)
    assert solved(paid).values["0"] == pytest.approx(0.5 * 8**0.5)
    turned = wrappers.TransformAction(corridor, lambda a: (a + 1) % 4, corridor.action_space)
    assert solved(turned).policy["0"] == "1"  # which becomes 2, right
    watched = wrappers.FlattenObservation(wrappers.RecordEpisodeStatistics(corridor))
    assert solved(watched).values["0"] == pytest.approx(0.5)


class Bonus(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward + (state == 55), *rest


class Gusty(FrozenLakeEnv):
    def step(self, action):
        return super().step(action if self.np_random.random() < 0.98 else 0)


class Sure(FrozenLakeEnv):
    def step(self, action):
        _, self.s, reward, ended = self.P[self.s][action][1]
        return self.s, reward, ended, False, {}


class Elsewhere(FrozenLakeEnv):
    def reset(self, **options):
        super().reset(**options)
        self.s = 1
        return 1, {}


class Faithful(FrozenLakeEnv):
    def step(self, action):
        return super().step(action)


class Shaped(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward + self.unwrapped.s


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Bonus(map_name="8x8"), "Bonus does not follow .* state 55 with reward 1"),
        (lambda: Gusty(is_slippery=False), "not in `P`"),
        (Sure, r"in 100% of \d+ tries, not 33%"),
        (Elsewhere, "began in state 1"),
        (lambda: Shaped(lake()), "in Shaped does not follow"),
        (lambda: wrappers.NormalizeReward(lake()), "NormalizeReward has its own"),
        (lambda: wrappers.StickyAction(lake(), 0.1), "StickyAction"),
        (lambda: wrappers.TransformObservation(lake(), lambda s: s // 4, None), "look alike"),
        (lambda: lake(max_episode_steps=5), "time limit of 5 steps"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
    ],
)
def test_what_departs_from_the_table_is_refused(make, words):
    with pytest.raises(InputError, match=words):
        habitus.task_from_gymnasium(make())


def test_the_check_passes_an_honest_step_and_leaves_no_trace():
    tried, untouched = Faithful(), Faithful()
    tried.reset(seed=3)
    untouched.reset(seed=3)
    assert solved(tried, discount=1).values["0"] == pytest.approx(14 / 17)
    assert [tried.step(3) for _ in range(30)] == [untouched.step(3) for _ in range(30)]


def test_drawing_the_start_is_not_a_step():
    task = habitus.task_from_gymnasium(lake(desc=["SSG"]))
    assert habitus.solve(task, discount=0.5).values["start"] == pytest.approx((0.5 + 1) / 2)
    # A trial takes one step or two, each of 1 s and 1 s of thought.
    assert habitus.solve(task, latency=1).reward_rate == pytest.approx(1 / 3)
    environment = habitus.to_gymnasium(task.spec.plain())
    assert environment.observation_space.n == 3
    assert {environment.reset(seed=seed)[0] for seed in range(20)} == {0, 1}


def test_an_environments_numbers_survive_a_round_trip():
    original = lake()
    copy = habitus.to_gymnasium(habitus.task_from_gymnasium(original))
    assert (copy.observation_space, copy.action_space) == (
        original.observation_space,
        original.action_space,
    )
    copy.reset(seed=0)
    assert [copy.step(action)[0] for action in (1, 1, 2, 1, 2)] == [4, 8, 9, 13, 14]
    assert copy.step(2)[1:3] == (1, True)
    assert list(solved(original).values[[str(s) for s in (13, 14, 15)]]) == [0.5, 1, 0]


def test_the_numbers_of_arrays_survive():
    p = np.zeros((4, 3, 4))  # state 1 is a wall, and action 1 is never available
    p[0, 2, 3] = p[3, 0, 2] = p[2, 0, 0] = 1
    task = habitus.task_from_arrays(p)
    for given in (task, task.spec.plain(), task.graph.copy()):
        values = habitus.solve(given, discount=0.5).action_values
        assert (list(values.index), list(values.columns)) == (list("0123"), list("012"))
        environment = habitus.to_gymnasium(given)
        assert list(environment.reset(seed=0)[1]["action_mask"]) == [0, 0, 1]
        assert [environment.step(action)[0] for action in (2, 0, 0)] == [3, 2, 0]
    events = in_python(scenario("model_based", task, steps=3, subjects=1)).events
    assert list(events["action"]) == ["2", "0", "0"]

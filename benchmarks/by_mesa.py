"""The yardstick's learner and task, as an ordinary Mesa model with one agent for each subject."""

import math

import mesa

from by_hand import BETA, RATE, STICKINESS, TRACE, TRIALS, WEIGHT


class Learner(mesa.Agent):
    """One subject. A step is a trial."""

    def __init__(self, model):
        super().__init__(model)
        self.first, self.second = [0.0, 0.0], [[0.0, 0.0], [0.0, 0.0]]
        self.payoff = [[self.random.uniform(0.25, 0.75) for _ in range(2)] for _ in range(2)]
        self.lean = 0.0
        self.key = self.state = self.pick = self.reward = 0

    def prefers_second(self, gap):
        """Draw from a softmax over two actions."""
        return int(self.random.random() < 1 / (1 + math.exp(-BETA * gap)))

    def step(self):
        """Choose twice, learn, and let the payoffs drift."""
        first, second = self.first, self.second
        planned = 0.4 * (max(second[1]) - max(second[0]))
        cached = first[1] - first[0]
        key = self.prefers_second(WEIGHT * planned + (1 - WEIGHT) * cached + STICKINESS * self.lean)
        state = key if self.random.random() < 0.7 else 1 - key
        pick = self.prefers_second(second[state][1] - second[state][0])
        reward = int(self.random.random() < self.payoff[state][pick])
        error = reward - second[state][pick]
        first[key] += RATE * (second[state][pick] + TRACE * error - first[key])
        second[state][pick] += RATE * error
        for row in self.payoff:
            for column, chance in enumerate(row):
                moved = self.random.gauss(chance, 0.025)
                row[column] = max(min(moved, 1.5 - moved), 0.5 - moved)
        self.key, self.state, self.pick, self.reward = key, state, pick, reward
        self.lean = 2.0 * key - 1


class Session(mesa.Model):
    """Every subject takes a trial in each step, and every choice is logged."""

    def __init__(self, subjects):
        super().__init__(rng=0)
        Learner.create_agents(self, subjects)
        logged = ("key", "state", "pick", "reward")
        self.log = mesa.DataCollector(agent_reporters={name: name for name in logged})

    def step(self):
        """Take a trial."""
        self.agents.do("step")
        self.log.collect(self)


def simulate(subjects):
    """Run this many subjects, and return the number of decisions."""
    model = Session(subjects)
    for _ in range(TRIALS):
        model.step()
    return 2 * TRIALS * subjects

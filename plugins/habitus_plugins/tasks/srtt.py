"""The serial reaction time task: press the button that matches each stimulus."""

from collections import Counter

import networkx as nx

from habitus import InputError, Task, parameter
from habitus_plugins.sources import DEZFOULI_2012


class SerialReactionTime(Task):
    """Stimulus `S0` asks for button `B0`, and so on. The right button gives one `reward`.

    Sequential trials go round the sequence, and restart after an error (section 4.1). The second
    position that shows `S1` is the state `S1_2`, seen as `S1`. A trial is one pass through the
    sequence, or one stimulus if the order is random.

    The first author's simulator has `feedback_states`, which the paper omits: a right press in
    `S0` leads to `R0`, and a wrong one in sequential trials to `error`. `collect` leaves both.
    """

    source = DEZFOULI_2012

    sequence: tuple[int, ...] = parameter((0, 1, 2, 3), about="The stimuli, numbered from 0.")
    buttons: int | None = parameter(
        None, low=1, high=100, about="How many. By default, as many as the sequence needs."
    )
    shuffled: bool = parameter(
        False, about="Random trials: draw each stimulus afresh from the sequence."
    )
    feedback_states: bool = parameter(False, about="Follow a press by a reward or error state.")
    dwell: float = parameter(1.0, low=0.0, about="Seconds that acting takes, in every state.")

    def validate(self) -> None:
        """Require a button for every stimulus."""
        if not self.sequence:
            raise InputError("needs at least one stimulus", ["sequence"])
        buttons = self.buttons or 100
        if min(self.sequence) < 0 or max(self.sequence) >= buttons:
            raise InputError(f"the buttons are numbered from 0 to {buttons - 1}", ["sequence"])

    def graph(self) -> "nx.MultiDiGraph[str]":
        """Give each position a state, in which every button can be pressed."""
        shown = list(dict.fromkeys(self.sequence)) if self.shuffled else list(self.sequence)
        names = position_names(shown)
        start = f"S{names[0]}"
        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(start=start, dwell=self.dwell)

        def lead(state: str, action: str, position: int, outcome: str | None = None) -> None:
            """Lead to a position, or in random trials to any."""
            chances = {f"S{names[position]}": 1.0}
            if self.shuffled:
                chances = {f"S{n}": self.sequence.count(n) / len(self.sequence) for n in shown}
            ends = self.shuffled or position == 0
            for to, p in chances.items():
                graph.add_edge(state, to, action=action, p=p, outcome=outcome, ends_trial=ends)

        for position, (stimulus, name) in enumerate(zip(shown, names, strict=True)):
            following = (position + 1) % len(shown)
            for button in range(self.buttons or max(shown) + 1):
                state, action = f"S{name}", f"B{button}"
                if button == stimulus and self.feedback_states:
                    graph.add_edge(state, f"R{name}", action=action, outcome="reward")
                    lead(f"R{name}", "collect", following)
                elif button == stimulus:
                    lead(state, action, following, "reward")
                elif self.feedback_states and not self.shuffled:
                    graph.add_edge(state, "error", action=action)
                else:
                    lead(state, action, 0)
            if name != str(stimulus):
                for kind in "SR" if self.feedback_states else "S":
                    graph.add_node(f"{kind}{name}", seen_as=f"{kind}{stimulus}")
        if "error" in graph:
            lead("error", "collect", 0)
        return graph


def position_names(stimuli: list[int]) -> list[str]:
    """Name each position by its stimulus, and number the repeats: 0, 1, 0_2."""
    seen: Counter[int] = Counter()
    names = []
    for stimulus in stimuli:
        seen[stimulus] += 1
        names.append(str(stimulus) if seen[stimulus] == 1 else f"{stimulus}_{seen[stimulus]}")
    return names

"""Whether the default network depends on a world's units, and how it does on costs and masks."""

import csv
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from quality_worlds import rescaled

import qlearn

SEEDS = 10
STOCK = Path(__file__).parents[1] / "examples/worlds/stock.csv"
UNITS: list[dict[str, float]] = [
    {"reward": 1000},
    {"reward": 0.001},
    {"length": 1000, "shift": 500},
]


class Stock(gym.Env[Any, Any]):
    """The stock-ordering example, seen as one number, with every reward lowered into a cost."""

    def __init__(self) -> None:
        rows = list(csv.reader(STOCK.read_text().splitlines()))[1:]
        states, actions = (list(dict.fromkeys(row[i] for row in rows)) for i in (0, 1))
        highest = max(float(row[4]) for row in rows)
        self.table: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for state, action, after, chance, reward in rows:
            outcome = (float(chance), states.index(after), float(reward) - highest - 1, False)
            self.table[states.index(state)][actions.index(action)].append(outcome)
        self.observation_space = gym.spaces.Box(0, len(states), (1,))
        self.action_space = gym.spaces.Discrete(len(actions))
        self.actions, self.state = len(actions), 0

    def look(self, state: int) -> tuple[Any, dict[str, Any]]:
        self.state = state
        mask = np.isin(np.arange(self.actions), list(self.table[state]))
        return np.array([state], np.float32), {"action_mask": mask}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return self.look(0)

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        outcomes = self.table[self.state][action]
        drawn = self.np_random.choice(len(outcomes), p=[outcome[0] for outcome in outcomes])
        seen, info = self.look(outcomes[drawn][1])
        return seen, outcomes[drawn][2], False, False, info

    def value(self, agent: qlearn.Agent | None = None) -> float:
        """Of the start, under the agent's policy or else the best."""
        table = {state: dict(choices) for state, choices in self.table.items()}
        if agent:
            for state in table:
                seen, info = self.look(state)
                action = agent.act(seen, mask=info["action_mask"])
                table[state] = {action: table[state][action]}
        return float(qlearn.solve(table).value)


def main() -> None:
    warnings.simplefilter("ignore", qlearn.TrustWarning)
    for name in ("CartPole-v1", "Acrobot-v1", "MountainCar-v0"):
        for units in UNITS:
            bar = (gym.spec(name).reward_threshold or 0) * units.get("reward", 1)
            world = partial(rescaled, name, **units)
            runs = [qlearn.train(world, seed=seed, stop_at=bar).result for seed in range(SEEDS)]
            solved = sum(run is not None and run.eval.mean >= bar for run in runs)
            print(f"{name} {units}: {solved} of {SEEDS} solved", flush=True)
    agents = (qlearn.train(Stock, seed=seed, max_episode_steps=50) for seed in range(3))
    print("stock:", *(f"{Stock().value(agent) / Stock().value() - 1:.2%}" for agent in agents))


if __name__ == "__main__":
    main()

"""A loop of your own, as in a game: four robots share one network, and learn to dock at 0."""

import random

import gymnasium as gym

import qlearn

agent = qlearn.Agent(gym.spaces.Box(-1, 1, (1,)), 2, gamma=0.9, train_every=0)
random.seed(0)
places = [-1, -0.5, 0.5, 1]

for _frame in range(2000):
    for robot, place in enumerate(places):
        action = agent.act([place], explore=True, stream=robot)
        reached = min(max(place + (0.1 if action == 1 else -0.1), -1), 1)
        docked = abs(reached) < 0.1
        agent.observe([place], action, float(docked), [reached], docked, stream=robot)
        places[robot] = random.uniform(-1, 1) if docked else reached
    agent.learn(1)  # As much as the frame has time for.

for place in (-0.5, 0.5):
    print(f"at {place:+.1f}: {'right' if agent.act([place]) == 1 else 'left'}")

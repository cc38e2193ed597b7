"""Stable-Baselines3's DQN on Gymnasium's CartPole, on one thread: the work in python_speed.py.

Prints the steps per second of the best of several rounds, as a JSON line.
"""

import json
import time

import torch
from stable_baselines3 import DQN

WARMUP, ROUNDS, STEPS = 1000, 5, 1000

torch.set_num_threads(1)
torch.set_flush_denormal(True)
model = DQN(
    "MlpPolicy",
    "CartPole-v1",
    batch_size=32,
    buffer_size=100_000,
    learning_starts=WARMUP,
    train_freq=1,
    target_update_interval=250,
    policy_kwargs={"net_arch": [64, 64], "optimizer_kwargs": {"fused": True}},
    device="cpu",
    seed=0,
)
model.learn(WARMUP + 100)

seconds = []
for _ in range(ROUNDS):
    start = time.process_time()
    model.learn(STEPS, reset_num_timesteps=False)
    seconds.append(time.process_time() - start)
print(json.dumps({"steps_per_second": STEPS / min(seconds)}))

"""d3rlpy's discrete CQL on one thread, on the CartPole log that bench/logs.py writes.

Prints the updates per second of the best of several rounds, as a JSON line.
"""

import argparse
import json
import time

import d3rlpy
import numpy as np
import pandas as pd
import torch

ROUNDS, UPDATES = 5, 300

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("log")
parser.add_argument("--hidden", default="64,64")
parser.add_argument("--batch-size", type=int, default=32)
arguments = parser.parse_args()

torch.set_num_threads(1)
torch.set_flush_denormal(True)
log = pd.read_csv(arguments.log)
dataset = d3rlpy.dataset.MDPDataset(
    np.array([json.loads(state) for state in log["state"]], np.float32),
    log["action"].to_numpy(),
    log["reward"].to_numpy(np.float32),
    log["terminated"].to_numpy(),
    (log["truncated"] & ~log["terminated"]).to_numpy(),
)
widths = [int(width) for width in arguments.hidden.split(",")]
cql = d3rlpy.algos.DiscreteCQLConfig(
    batch_size=arguments.batch_size,
    encoder_factory=d3rlpy.models.VectorEncoderFactory(widths),
    target_update_interval=250,
).create(device="cpu:0")
cql.build_with_dataset(dataset)

# The inner loop of its `fit`, without the logging.
seconds = []
for _ in range(ROUNDS):
    start = time.process_time()
    for _ in range(UPDATES):
        cql.update(dataset.sample_transition_batch(arguments.batch_size))
    seconds.append(time.process_time() - start)
print(json.dumps({"updates_per_second": UPDATES / min(seconds)}))

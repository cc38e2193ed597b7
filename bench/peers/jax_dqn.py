"""DQN on CartPole-v1 with environment, replay buffer and update in one jitted lax.scan."""

import argparse
import json
import time
from typing import NamedTuple

from cores import limit_cores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--hidden", default="64,64")
parser.add_argument("--batch", type=int, default=32)
parser.add_argument("--train-every", type=int, default=1)
parser.add_argument("--steps", type=int, default=100_000, help="timed steps, after the prefill")
parser.add_argument("--double", action="store_true")
parser.add_argument("--layer-norm", action="store_true")
parser.add_argument("--buffer", type=int, default=100_000)
parser.add_argument("--lr", type=float, default=5e-4)
parser.add_argument("--target-every", type=int, default=500, help="in environment steps")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--threads", type=int, default=1)
args = parser.parse_args()
if args.train_every < 1 or args.target_every % args.train_every or args.steps < args.target_every:
    parser.error("--train-every must divide --target-every, which must not exceed --steps")
limit_cores(args.threads)

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax, random
from jax_parts import (
    GAMMA,
    TIME_LIMIT,
    Params,
    cartpole,
    greedy,
    greedy_mean_return,
    init_params,
    pick,
    q_values,
)

PREFILL, FINAL_EPSILON, EXPLORE_FRACTION = 1000, 0.05, 0.1
PERIODS = args.steps // args.target_every
ADAM = optax.adam(args.lr)


class Actor(NamedTuple):
    obs: Array
    age: Array
    step: Array
    replay: Array  # rows of: observation (4), next observation (4), action, not terminated


class Learner(NamedTuple):
    params: Params
    adam: optax.OptState


def act(actor: Actor, params: Params, noise: Array) -> Actor:
    """Take and store one step. `noise` is 6 uniform numbers: explore, action, restart (4)."""
    progress = (actor.step - PREFILL) / (EXPLORE_FRACTION * args.steps)
    epsilon = jnp.maximum(FINAL_EPSILON, 1 - (1 - FINAL_EPSILON) * progress)
    action = jnp.where(noise[0] < epsilon, noise[1] < 0.5, greedy(params, actor.obs))
    after, alive = cartpole(actor.obs, action)
    row = jnp.concatenate([actor.obs, after, action[None], alive[None]])
    replay = lax.dynamic_update_index_in_dim(actor.replay, row, actor.step % args.buffer, 0)
    go_on = alive & (actor.age + 1 < TIME_LIMIT)
    obs = jnp.where(go_on, after, 0.1 * noise[2:] - 0.05)
    return Actor(obs, jnp.where(go_on, actor.age + 1, 0), actor.step + 1, replay)


def learn(learner: Learner, target: Params, rows: Array) -> Learner:
    def loss(params: Params) -> Array:
        return jnp.mean((pick(q_values(params, rows[:, :4]), rows[:, 8] > 0) - wanted) ** 2)

    q = q_values(target, rows[:, 4:8])
    future = pick(q, greedy(learner.params, rows[:, 4:8]) if args.double else q[:, 1] > q[:, 0])
    wanted = 1 + GAMMA * rows[:, 9] * future
    updates, adam = ADAM.update(jax.grad(loss)(learner.params), learner.adam)
    return Learner(optax.apply_updates(learner.params, updates), adam)


def collect(actor: Actor, params: Params, noise: Array) -> Actor:
    return lax.scan(lambda a, n: (act(a, params, n), None), actor, noise)[0]


def period(state: tuple[Actor, Learner], key: Array) -> tuple[tuple[Actor, Learner], None]:
    """Run from one target sync to the next, with all random numbers drawn up front."""

    def update(state: tuple[Actor, Learner], drawn: tuple[Array, Array]) -> tuple[tuple, None]:
        actor = collect(state[0], state[1].params, drawn[0])
        rows = actor.replay.at[drawn[1]].get(mode="promise_in_bounds")
        return (actor, learn(state[1], target, rows)), None

    target, count = state[1].params, args.target_every // args.train_every
    act_key, sample_key = random.split(key)
    noise = random.uniform(act_key, (count, args.train_every, 6))
    filled = jnp.minimum(state[0].step + args.train_every * jnp.arange(1, count + 1), args.buffer)
    picks = random.randint(sample_key, (count, args.batch), 0, filled[:, None])
    return lax.scan(update, state, (noise, picks))


def train(state: tuple[Actor, Learner], key: Array) -> tuple[Actor, Learner]:
    return lax.scan(period, state, random.split(key, PERIODS))[0]


def main() -> None:
    start = time.perf_counter()
    keys = random.split(random.key(args.seed), 5)
    params = init_params(keys[0], args.hidden, args.layer_norm)
    obs = random.uniform(keys[1], (4,), minval=-0.05, maxval=0.05)
    actor = Actor(obs, jnp.int32(0), jnp.int32(0), jnp.zeros((args.buffer, 10)))
    actor = collect(actor, params, random.uniform(keys[2], (PREFILL, 6)))
    state, key = jax.block_until_ready(((actor, Learner(params, ADAM.init(params))), keys[3]))
    program = jax.jit(train, donate_argnums=0).lower(state, key).compile()
    compiled = time.perf_counter()
    _, learner = jax.block_until_ready(program(state, key))
    seconds = time.perf_counter() - compiled
    copies = [line for line in program.as_text().splitlines() if " copy(" in line]
    result = {
        "steps": PERIODS * args.target_every,
        "steps_per_second": PERIODS * args.target_every / seconds,
        "seconds": seconds,
        "compile_seconds": compiled - start,
        "greedy_mean_return": greedy_mean_return(learner.params, keys[4]),
        "replay_copies_in_program": sum(f"f32[{args.buffer},10]" in line for line in copies),
    }
    print(json.dumps(vars(args) | result))


if __name__ == "__main__":
    main()

"""PQN on CartPole-v1, with its worlds, returns and updates in one jitted lax.scan."""

import argparse
import json
import time
from typing import NamedTuple

from cores import limit_cores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--hidden", default="64,64")
parser.add_argument("--steps", type=int, default=500_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
limit_cores(1)

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax, random
from jax_parts import (
    GAMMA,
    TIME_LIMIT,
    Params,
    cartpole,
    greedy_mean_return,
    init_params,
    pick,
    q_values,
)

ENVS, LENGTH, EPOCHS, BATCH, LAMBDA = 16, 32, 4, 64, 0.8
ROLLOUTS = args.steps // (ENVS * LENGTH)
ADAM = optax.adam(1e-3)


class Worlds(NamedTuple):
    obs: Array
    age: Array


class Learner(NamedTuple):
    params: Params
    adam: optax.OptState


class Steps(NamedTuple):
    obs: Array
    action: Array
    value: Array
    alive: Array
    go_on: Array


def collect(worlds: Worlds, params: Params, epsilon: Array, key: Array) -> tuple[Worlds, Steps]:
    def step(now: Worlds, noise: Array) -> tuple[Worlds, Steps]:
        q = q_values(params, now.obs)
        action = jnp.where(noise[:, 0] < epsilon, noise[:, 1] < 0.5, q[:, 1] > q[:, 0])
        after, alive = jax.vmap(cartpole)(now.obs, action)
        go_on = alive & (now.age + 1 < TIME_LIMIT)
        obs = jnp.where(go_on[:, None], after, 0.1 * noise[:, 2:] - 0.05)
        then = Worlds(obs, jnp.where(go_on, now.age + 1, 0))
        return then, Steps(now.obs, action, q.max(1), alive, go_on)

    return lax.scan(step, worlds, random.uniform(key, (LENGTH, ENVS, 6)))


def lambda_returns(steps: Steps, last_value: Array) -> Array:
    """From the values found while acting. A cut episode's last state stands in for its next."""

    def back(ahead: Array, step: Steps) -> tuple[Array, Array]:
        earned = 1 + GAMMA * step.alive * jnp.where(step.go_on, ahead, step.value)
        return LAMBDA * earned + (1 - LAMBDA) * step.value, earned

    return lax.scan(back, last_value, steps, reverse=True)[1]


def learn(learner: Learner, rows: Array) -> tuple[Learner, None]:
    def loss(params: Params) -> Array:
        return jnp.mean((pick(q_values(params, rows[:, :4]), rows[:, 4] > 0) - rows[:, 5]) ** 2)

    updates, adam = ADAM.update(jax.grad(loss)(learner.params), learner.adam)
    return Learner(optax.apply_updates(learner.params, updates), adam), None


def rollout(state: tuple[Worlds, Learner], number: Array) -> tuple[tuple[Worlds, Learner], None]:
    worlds, learner = state
    keys = random.split(random.fold_in(random.key(args.seed), number), EPOCHS + 1)
    epsilon = jnp.maximum(0.05, 1 - 10 * number / ROLLOUTS)
    worlds, steps = collect(worlds, learner.params, epsilon, keys[0])
    returns = lambda_returns(steps, q_values(learner.params, worlds.obs).max(1))
    rows = jnp.dstack([steps.obs, steps.action, returns]).reshape(-1, 6)
    orders = jax.vmap(lambda key: random.permutation(key, len(rows)))(keys[1:])
    return (worlds, lax.scan(learn, learner, rows[orders].reshape(-1, BATCH, 6))[0]), None


def main() -> None:
    keys = random.split(random.key(args.seed), 3)
    params = init_params(keys[0], args.hidden, layer_norm=True)
    starts = random.uniform(keys[1], (ENVS, 4), minval=-0.05, maxval=0.05)
    state = Worlds(starts, jnp.zeros(ENVS, int)), Learner(params, ADAM.init(params))
    train = jax.jit(lambda start: lax.scan(rollout, start, jnp.arange(ROLLOUTS))[0])
    program = train.lower(state).compile()
    start = time.perf_counter()
    _, learner = jax.block_until_ready(program(state))
    speed = ROLLOUTS * ENVS * LENGTH / (time.perf_counter() - start)
    score = greedy_mean_return(learner.params, keys[2])
    print(json.dumps({"steps_per_second": speed, "greedy_mean_return": score}))


if __name__ == "__main__":
    main()

"""CartPole-v1 and a dense network in JAX. Call `limit_cores` before importing this."""

import jax
import jax.numpy as jnp
from jax import Array, lax, random

Params = list[dict[str, Array]]
GAMMA, TIME_LIMIT = 0.99, 500


def init_params(key: Array, hidden: str, layer_norm: bool) -> Params:
    sizes = [4, *map(int, hidden.split(",")), 2]
    params = []
    for k, rows, cols in zip(random.split(key, len(sizes) - 1), sizes, sizes[1:], strict=False):
        weights = random.uniform(k, (rows, cols), minval=-1) * rows**-0.5
        params.append({"w": weights, "b": jnp.zeros(cols)})
    if layer_norm:
        for layer in params[:-1]:
            layer.update(gain=jnp.ones_like(layer["b"]), shift=jnp.zeros_like(layer["b"]))
    return params


def q_values(params: Params, x: Array) -> Array:
    for layer in params[:-1]:
        x = x @ layer["w"] + layer["b"]
        if "gain" in layer:
            x = jax.nn.standardize(x) * layer["gain"] + layer["shift"]
        x = jax.nn.relu(x)
    return x @ params[-1]["w"] + params[-1]["b"]


def greedy(params: Params, obs: Array) -> Array:
    q = q_values(params, obs)
    return q[..., 1] > q[..., 0]


def pick(q: Array, right: Array) -> Array:
    return jnp.where(right, q[:, 1], q[:, 0])


def cartpole(obs: Array, push_right: Array) -> tuple[Array, Array]:
    """One Euler step; returns the next observation and whether the episode goes on."""
    _, speed, angle, spin = obs
    sin, cos = jnp.sin(angle), jnp.cos(angle)
    push = (jnp.where(push_right, 10.0, -10.0) + 0.05 * spin**2 * sin) / 1.1
    spin_rate = (9.8 * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
    after = obs + 0.02 * jnp.stack([speed, push - 0.05 * spin_rate * cos / 1.1, spin, spin_rate])
    return after, (jnp.abs(after[0]) <= 2.4) & (jnp.abs(after[2]) <= jnp.pi / 15)


def greedy_mean_return(params: Params, key: Array) -> float:
    def step(state: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], Array]:
        after, alive = cartpole(state[0], greedy(params, state[0]))
        return (after, state[1] & alive), state[1]

    def play(start: Array) -> Array:
        return lax.scan(step, (start, jnp.array(True)), length=TIME_LIMIT)[1].sum()

    return float(jax.vmap(play)(random.uniform(key, (20, 4), minval=-0.05, maxval=0.05)).mean())

"""Stochastic gradient descent over samples that are too large to stack."""

import time

import jax
import numpy as np
import optax


def descend(loss, weights, project, samples, rng, *, steps, batch, rate):
    """Minimise the mean loss with Adam, and `project` the weights after each step."""
    schedule = optax.warmup_cosine_decay_schedule(0, rate, 30, steps)
    adam = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=0.03))
    gradient = jax.jit(jax.value_and_grad(loss))

    @jax.jit
    def update(weights, state, gradients):
        mean = jax.tree.map(lambda *each: sum(each) / batch, *gradients)
        changes, state = adam.update(mean, state, weights)
        return project(optax.apply_updates(weights, changes)), state

    state, losses = adam.init(weights), []
    for step in range(1, steps + 1):
        found = [gradient(weights, samples[k]) for k in rng.integers(len(samples), size=batch)]
        weights, state = update(weights, state, [each for _, each in found])
        losses += [float(value) for value, _ in found]
        if step % (steps // 5) == 0:
            print(f"  step {step}: {np.mean(losses):.4f}, {time.process_time():.0f} s", flush=True)
            losses.clear()
    return jax.tree.map(np.asarray, weights)

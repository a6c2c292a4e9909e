"""Fit the weights that turn the object's cues into odds. It needs the extra `fit`.

    python scripts/fit/object.py --data DATA affinity saliency box marks box+ marks+ detail

DATA holds ecssd, weizmann, coco, grabcut, bsds and volumes/hippocampus. Each model builds on those
before it, and + is a last turn from the stored weights. A fifth of each set is held out, and
scripts/benchmarks/masks.py reports on that.
"""

import argparse
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from descent import descend
from object_samples import detail_sample, enclosure_sample, marks_sample
from object_sources import Sources
from store import store

from hncseg.image.costs.marks import MONOTONE_CUES
from hncseg.image.costs.meanfield import Context, infer, weights_of
from hncseg.image.features.affinities import Affinities
from hncseg.image.weights import fitted

HIDDEN, ROUNDS, CHANNELS = 24, 4, 2
RANGES = (0.3, 3.0, 10.0)  # how fast each affinity falls with distance, before the fit
# The columns of the descriptors that share a gain, so that no direction of colour is special.
GROUPS = np.repeat(np.arange(8), [1, 2, 3, 3, 1, 1, 1, 3])
POSITIVE = (*MONOTONE_CUES, "alike", "output")
STEADINESS = 0.7  # the price of disagreeing with oneself on a slightly changed picture


def gains_of(weights):
    """Return the affinities' gains: those being fitted, or else the stored ones."""
    if "log gains" in weights:
        return jnp.exp(4 * weights["log gains"])[:, GROUPS]  # they move faster than the rest
    return jnp.array(fitted("affinity"))


def odds_and_loss(weights, picture):
    """Return each case's odds, and the mean of its cross entropy, its shortfall in IoU, and a
    penalty for doing worse than before its last mark."""
    areas, truth = picture["areas"], picture["truth"]
    context = None
    if "alike" in weights:
        affinities = Affinities.of(picture["descriptors"], gains_of(weights), areas)
        context = Context(affinities, picture["offsets"])

    def of_case(cues, floor):
        odds = jnp.stack(infer(weights, cues, context))
        entropies = optax.sigmoid_binary_cross_entropy(odds, truth) @ areas
        entropy = (entropies[-1] + entropies.mean() / 5) / (2 * jnp.sqrt(truth @ areas + 0.02))
        found = jax.nn.sigmoid(1.5 * odds[-1]) * areas
        iou = found @ truth / (found @ (1 - truth) + areas @ truth + 1e-6)
        return odds[-1], entropy + 1 - iou + 2 * jax.nn.relu(floor - iou)

    odds, losses = jax.vmap(of_case)(picture["cues"], picture["floors"])
    return odds, losses.mean()


def loss_of(weights, picture):
    odds, loss = odds_and_loss(weights, picture)
    if "twin" not in picture:
        return loss
    twin_odds, twin_loss = odds_and_loss(weights, picture["twin"])
    first, second = (
        jax.nn.sigmoid(3 * (each[0][seen["probed"]] * seen["shares"]).sum(axis=1))
        for each, seen in ((odds, picture), (twin_odds, picture["twin"]))
    )
    disagreement = abs(first - second).sum() / (jnp.maximum(first, second).sum() + 5)
    return (loss + twin_loss) / 2 + STEADINESS * disagreement


def new_weights(rng, sizes, *, hidden=HIDDEN, rounds=ROUNDS, shape=True):
    channels = CHANNELS if rounds else 1
    shapes = {name: (size, hidden) for name, size in sizes.items()} | {"bias": (hidden,)}
    shapes |= {"output": (rounds + 1, hidden, channels), "output bias": (rounds + 1, channels)}
    if rounds:
        shapes["alike"] = rounds, (len(RANGES) + 1) * channels, hidden
        shapes["round bias"] = rounds, hidden
        shapes |= {"shape": (rounds, 3, hidden)} if shape else {}
    return {name: rng.normal(0, 0.12, each).astype(np.float32) for name, each in shapes.items()}


def sizes_of(samples):
    return {name: values.shape[-1] for name, values in samples[0]["cues"].items()}


def fit(weights, samples, rng, *, steps, batch, rate=0.01, positive=()):
    """Descend as if the cues were centred, and keep the weights that are named `positive`."""
    means = {
        name: np.mean([s["areas"] @ s["cues"][name].mean(axis=0) for s in samples[::5]], axis=0)
        for name in samples[0]["cues"]
    }

    def uncentred(weights, sign=1):
        shift = sum(mean @ weights[name] for name, mean in means.items())
        return weights | {"bias": weights["bias"] - sign * shift}

    def project(weights):
        return weights | {name: jnp.maximum(weights[name], 0) for name in positive}

    def loss(weights, picture):
        return loss_of(uncentred(weights), picture)

    start = project(uncentred(weights, -1))
    found = descend(loss, start, project, samples, rng, steps=steps, batch=batch, rate=rate)
    return uncentred(found)


def fit_affinity(sources, rng, effort):
    """Fit the gains inside a model of their own, which lacks the one cue that is made from them."""
    samples = [enclosure_sample(sources, model) for model in ("saliency", "box") * 400]
    for each in samples:
        del each["cues"]["likeness"]
    logs = np.log([[1] * GROUPS.max() + [reach] for reach in RANGES], dtype=np.float32) / 4
    weights = new_weights(rng, sizes_of(samples), rounds=3) | {"log gains": logs}
    return gains_of(fit(weights, samples, rng, steps=int(500 * effort), batch=4))


def fit_saliency(sources, rng, effort):
    samples = [enclosure_sample(sources, "saliency", twin=True) for _ in range(int(3200 * effort))]
    return fit(new_weights(rng, sizes_of(samples)), samples, rng, steps=int(3500 * effort), batch=6)


def fit_box(sources, rng, effort):
    samples = [enclosure_sample(sources, "box") for _ in range(int(4000 * effort))]
    return fit(new_weights(rng, sizes_of(samples)), samples, rng, steps=int(5000 * effort), batch=8)


def fit_marks(sources, rng, effort):
    """Fit in turns, since where a user clicks next depends on the fit so far."""
    samples, weights, n_naive = [], None, 0
    for count, steps in (200, 400), (600, 1000), (1200, 4000):
        fresh = [marks_sample(sources, weights) for _ in range(int(count * effort))]
        samples, n_naive = samples[n_naive:] + fresh, 0 if weights else len(fresh)
        weights = weights or new_weights(rng, sizes_of(samples), shape=False)
        descend_from = partial(fit, positive=POSITIVE, batch=4)
        weights = descend_from(weights, samples, rng, steps=int(steps * effort))
    return weights


def finish_box(sources, rng, effort):
    samples = [enclosure_sample(sources, "box", last=True) for _ in range(int(2000 * effort))]
    return fit(weights_of("box"), samples, rng, steps=int(2000 * effort), batch=8, rate=0.004)


def finish_marks(sources, rng, effort):
    weights = weights_of("marks")
    samples = [marks_sample(sources, weights, last=True) for _ in range(int(700 * effort))]
    steps = int(2000 * effort)
    return fit(weights, samples, rng, steps=steps, batch=4, rate=0.004, positive=POSITIVE)


def fit_detail(sources, rng, effort):
    samples = [detail_sample(sources) for _ in range(int(300 * effort))]
    weights = new_weights(rng, sizes_of(samples), hidden=12, rounds=0)
    weights = {name: abs(values) for name, values in weights.items()}
    positive = *sizes_of(samples), "output"
    return fit(
        weights, samples, rng, steps=int(900 * effort), batch=6, rate=0.02, positive=positive
    )


def main():
    fits = {"affinity": fit_affinity, "saliency": fit_saliency, "box": fit_box}
    fits |= {"marks": fit_marks, "box+": finish_box, "marks+": finish_marks, "detail": fit_detail}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="+", choices=fits)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--effort", type=float, default=1, help="scales the samples and steps")
    arguments = parser.parse_args()
    for model in arguments.models:
        print(model)
        rng = np.random.default_rng(model.count("+"))
        weights = fits[model](Sources(arguments.data, rng), rng, arguments.effort)
        store(
            model.rstrip("+"),
            jax.tree.map(lambda w: np.asarray(w, float).round(3).tolist(), weights),
        )
        weights_of.cache_clear()


if __name__ == "__main__":
    main()

"""A classifier of rows with one hidden layer, and its training.

Ours stays since scikit-learn is an extra, and since its first layer is applied level by level.
"""

from typing import NamedTuple, Self

import numpy as np

from hncseg.arrays import Floats, Integers

HIDDEN, STEPS, BATCH = 32, 500, 256
RATE, DECAY = 0.01, 5e-3
# Noise of this many units on every feature keeps it from leaning on any few. That
# is what carries over to pictures under other light.
NOISE = 0.7
# This share of the rows lose their later, coarser features, as in a picture of one class alone.
ERASED = 0.12


class Perceptron(NamedTuple):
    """The weights of both layers."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    @classmethod
    def trained(cls, rows: Floats, classes: Integers, chances: Floats, spreads: Floats) -> Self:
        """Fit classes from 0 with Adam, drawing each row by its chance. It is deterministic.

        Each feature is taken in units of its entry in `spreads`.
        """
        rng, means = np.random.default_rng(0), rows.mean(axis=0)
        n_features, n_classes = rows.shape[1], int(classes.max()) + 1
        rows, truths = (rows - means) / spreads, np.eye(n_classes, dtype=np.float32)[classes]
        hidden = HIDDEN + 2 * (n_classes - 2)
        weights = cls(*_layer(rng, n_features, hidden), *_layer(rng, hidden, n_classes))
        drifts, sizes = ([np.zeros_like(each) for each in weights] for _ in range(2))
        noise = NOISE * rng.standard_normal((17 * BATCH, n_features), np.float32)
        erased = np.zeros((BATCH, n_features), bool)
        for row in erased[: int(ERASED * BATCH)]:
            row[rng.integers(n_features // 5, 4 * n_features // 5) :] = True
        n_steps = STEPS + 20 * (n_classes - 2)
        batches = rng.choice(len(rows), (n_steps, BATCH), p=chances / chances.sum())
        for step, batch in enumerate(batches):
            some_noise = noise[rng.integers(16 * BATCH) :][:BATCH]
            drawn = np.where(erased, -means / spreads, rows[batch]) + some_noise
            slopes = weights._slopes(drawn, truths[batch])
            rate = RATE * (1 - step / n_steps) * (1 - 0.99 ** (step + 1)) ** 0.5
            for values, slope, drift, size in zip(weights, slopes, drifts, sizes, strict=True):
                drift += 0.1 * (slope - drift)
                size += 0.01 * (slope**2 - size)
                values -= rate * drift / (np.sqrt(size) + 1e-8)
        first = weights.first / spreads[:, None]
        return weights._replace(first=first, first_bias=weights.first_bias - means @ first)

    def scores(self, weighed: Floats) -> Floats:
        """Return log odds but for a constant, from rows times `first`, which are overwritten."""
        # max(x + b, 0) is max(x, −b) + b, which spares a pass over the largest array there is.
        np.maximum(weighed, -self.first_bias, out=weighed)
        return weighed @ self.second + (self.first_bias @ self.second + self.second_bias)

    def _slopes(self, rows: Floats, truths: Floats) -> tuple[Floats, ...]:
        active = np.maximum(rows @ self.first + self.first_bias, 0)
        errors = (beliefs_of(active @ self.second + self.second_bias) - truths) / len(rows)
        inner = errors @ self.second.T * (active > 0)
        return (
            rows.T @ inner + DECAY * self.first,
            inner.sum(axis=0),
            active.T @ errors + DECAY * self.second,
            errors.sum(axis=0),
        )


def beliefs_of(scores: Floats) -> Floats:
    """Return the probabilities of the classes on the last axis."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _layer(rng: np.random.Generator, n_in: int, n_out: int) -> tuple[Floats, Floats]:
    return rng.standard_normal((n_in, n_out), np.float32) / n_in**0.5, np.zeros(n_out, np.float32)

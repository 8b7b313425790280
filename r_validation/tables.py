"""Seeded tool-by-dataset tables with what real ones have: ties, infinities and gaps."""

import numpy as np


def pick(rng, *options):
    return options[rng.integers(len(options))]


def size(rng, least, most):
    """Log-uniform, with both ends likely enough to occur."""
    return int(np.clip(round(least * (most / least) ** rng.uniform(-0.05, 1.05)), least, most))


def complete(rng, most_tools=100, most_datasets=60, infinite=True):
    k, n = size(rng, 2, most_tools), size(rng, 2, most_datasets)
    scores = rng.normal(size=(k, n)) + pick(rng, 0, 0.3, 1) * rng.normal(size=(k, 1))
    scores = pick(rng, scores.round(5), scores.round(1), scores.round(), (scores > 0.8) * 1.0)
    if infinite and rng.random() < 0.25:
        scores[rng.random((k, n)) < 0.05] = np.inf
        scores[rng.random((k, n)) < 0.05] = -np.inf
    return scores


def gapped(rng, **limits):
    """0-60% gaps; sometimes an empty block, a one-score block, an idle tool or two islands."""
    scores = complete(rng, **limits)
    k, n = scores.shape
    scores[rng.random((k, n)) < pick(rng, 0, 0.05, 0.2, 0.4, 0.6)] = np.nan
    if rng.random() < 0.15:
        scores[:, rng.integers(n)] = np.nan
    if rng.random() < 0.15:
        scores[np.arange(k) != rng.integers(k), rng.integers(n)] = np.nan
    if rng.random() < 0.1:
        scores[rng.integers(k)] = np.nan
    if rng.random() < 0.15:
        scores[: k // 2, : n // 2] = scores[k // 2 :, n // 2 :] = np.nan
    return scores


def until(accept, draw):
    """The first draw that is accepted."""
    while not accept(value := draw()):
        pass
    return value


def has_variance(scores):
    """Whether some dataset has two different scores."""
    return bool((np.fmax.reduce(scores) > np.fmin.reduce(scores)).any())


# R source: `y` is the table as PMCMRplus wants it, with named blocks in rows.
BLOCKS_IN_ROWS = """
  y <- t(scores); n <- nrow(y); k <- ncol(y)
  dimnames(y) <- list(sprintf("d%04d", 1:n), sprintf("t%04d", 1:k))
"""

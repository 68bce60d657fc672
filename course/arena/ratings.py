"""Elo ratings, with 95% intervals, that fit a tournament's results by Bradley and Terry's model."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from course.arena.statistics import Z

# For two agents' numbers, the first one's share of each pair of games between them.
Results = Mapping[tuple[int, int], Sequence[float]]

RESAMPLES = 400
ELO = 400 / math.log(10)  # points in one unit of log odds
SPREAD = 400  # Elo points: a first guess at the standard deviation of the ratings
WIDEST = 800  # without a bound, results with no upsets would spread the ratings without end
GUESS_WEIGHT = 2  # that guess counts for as much as this many agents


def _bradley_terry(points: np.ndarray, games: np.ndarray) -> np.ndarray:
    """Fit Elo ratings [table, agent] to cross tables [table, agent, opponent].

    This is the Bradley-Terry model, solved by Zermelo's iteration.
    """
    strengths = np.ones(points.shape[:-1])
    for _ in range(10_000):
        sums = strengths[..., :, None] + strengths[..., None, :]
        before, strengths = strengths, points.sum(-1) / (games / sums).sum(-1)
        strengths /= np.exp(np.log(strengths).mean(-1, keepdims=True))
        if np.allclose(strengths, before, rtol=1e-7, atol=0):
            break
    return 400 * np.log10(strengths)


def round_robin_ratings(count: int, results: Results) -> np.ndarray:
    """Give [agent, (Elo, low, high)], where every two agents have met.

    The intervals come from a Bayesian bootstrap of the pairs. Half a won pair and half a lost pair
    are added to each match, so that a clean sweep has a finite rating.
    """
    rng, points = np.random.default_rng(0), np.zeros((1 + RESAMPLES, count, count))
    for (i, j), pairs in sorted(results.items()):
        shares, tallies = np.unique([*pairs, 0, 1], return_counts=True)
        counts = tallies - np.isin(shares, (0, 1)) / 2
        weights = np.vstack([counts, counts.sum() * rng.dirichlet(counts, RESAMPLES)])
        points[:, i, j], points[:, j, i] = weights @ shares, weights @ (1 - shares)
    fitted = _bradley_terry(points, points + points.swapaxes(1, 2))
    return np.vstack([fitted[0], np.percentile(fitted[1:], [2.5, 97.5], axis=0)]).T


def sparse_ratings(count: int, results: Results) -> np.ndarray:
    """Give [agent, (Elo, low, high)], where matches may be short and most agents have not met.

    Pairs added to each match would outweigh its games, so the ratings have a normal prior instead.
    Newton's method fits a normal to the posterior, which gives the intervals. The prior's spread is
    fitted too, by MacKay's rule, as too wide a one would stretch the ratings.
    """
    wins = np.zeros((count, count))
    for (i, j), pairs in results.items():
        wins[i, j] += 2 * sum(pairs)
        wins[j, i] += 2 * (len(pairs) - sum(pairs))
    games, ratings, prior = wins + wins.T, np.zeros(count), (ELO / SPREAD) ** 2
    doubt = np.zeros((count, count))  # the variance of each lead
    for _ in range(1000):
        # A lead that is uncertain promises less: this is the logistic curve's mean over a normal.
        scale = 1 / np.sqrt(1 + math.pi / 8 * doubt)
        expected = (1 + np.tanh(scale * (ratings[:, None] - ratings) / 2)) / 2
        weights = games * scale * expected * (1 - expected)
        covariance = np.linalg.inv(np.diag(weights.sum(1) + prior) - weights)
        step = covariance @ ((wins - games * expected).sum(1) - prior * ratings)
        ratings += step / max(1, abs(step).max())  # a full step from far away may overshoot
        # Kept exactly symmetric, and moved only part of the way, or the steps would not settle.
        half = covariance.diagonal() - covariance
        doubt += (half + half.T - doubt) / 4
        # The ratings are given about their mean, so what is unknown about the mean is taken out.
        variances = covariance.diagonal() - 1 / (prior * count)
        if abs(step).max() < 1e-6:
            break
        determined = count - prior * covariance.trace()  # how many ratings the games have fixed
        squares = ratings @ ratings + GUESS_WEIGHT * (SPREAD / ELO) ** 2
        prior = max((determined + GUESS_WEIGHT) / squares, (ELO / WIDEST) ** 2)
    return ELO * (ratings + Z * np.sqrt(variances.clip(0)) * np.array([[0], [-1], [1]])).T

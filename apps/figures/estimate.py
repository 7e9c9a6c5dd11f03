"""`estimated_density`: how many words are expected to be metaphorical, without the bias of a threshold."""

from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropes_apps.study.records import Filters, Provenance, Words

Sums = NDArray[np.float64]
"""Of some scored words: their number, their scores, what they are expected to count, and of those that pass the
filters and are not settled, their scores and the variance of their labels."""


class Estimate(NamedTuple):
    """Metaphorical words per 1,000, and the standard error of that. It has none if the model's own is not known."""

    density: float
    error: float | None


def terms(
    scores: NDArray[np.float64], passes: NDArray[np.bool_], settled: tuple[NDArray, NDArray] | None = None
) -> Sums:
    """Return each word's part in the `Sums`, `(5, words)`.

    Args:
        scores: NaN where no model has read a word.
        passes: Whether a word passes the filters other than the threshold.
        settled: The indices of the words whose label coders have given, and those labels.
    """
    is_scored = ~np.isnan(scores)
    parts = np.empty((5, len(scores)))
    parts[0], parts[1] = is_scored, np.where(is_scored, scores, 0)
    parts[2] = parts[3] = parts[1] * passes
    if settled:
        at, labels = settled
        parts[2, at], parts[3, at] = labels & passes[at] & is_scored[at], 0
    parts[4] = parts[3] * (1 - parts[3])
    return parts


def terms_of(words: Words) -> Sums:
    """Return the `terms` of a study's words."""
    settled = np.flatnonzero(words.ruled)
    return terms(words.score, words.eligible, (settled, words.label[settled]))


def estimate(sums: Sums, density_error: float | None) -> Estimate | None:
    """Combine the chance error of so many words with the model's own, or return `None` if no word is scored.

    The model's error was measured on whole, unchecked texts. Its variance is taken to shrink with the share of the
    scores that still enter. It is not taken to shrink with more documents, which may all mislead the model alike.
    """
    words, scores, expected, unsettled, variance = map(float, sums)
    if not words:
        return None
    if density_error is None and unsettled:
        return Estimate(1000 * expected / words, None)
    own = (density_error or 0) ** 2 * unsettled / scores if scores else 0
    return Estimate(1000 * expected / words, sqrt(own + variance * (1000 / words) ** 2))


def describe_estimate(filters: Filters, provenance: Provenance) -> str:
    """Say what the estimate and its error are."""
    which = "metaphorical words that pass the filters" if filters.narrowing() else "metaphorical words"
    said = (
        f"The estimated density is the expected number of {which} per 1,000 words: the sum of the model's calibrated "
        "scores, whatever the threshold, with each word of a phrase counted and a word that coders settled as 0 or 1."
    )
    if provenance.density_error is None:
        return f"{said} The model's error in it has not been measured."
    said += (
        f" Its standard error joins chance with the model's error between texts ({provenance.density_error:.1f}), and "
        "is about these documents alone."
    )
    return said + " The model's error was measured without filters, and is scaled to them." * bool(filters.narrowing())


def estimate_words(batches: Iterable[Words], density_error: float | None) -> Estimate | None:
    """Estimate the density of a study's words, under the filters that they were read with."""
    return estimate(sum((terms_of(words).sum(axis=1) for words in batches), np.zeros(5)), density_error)

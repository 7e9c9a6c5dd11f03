"""Makes the rows of the tables from a tally."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import nan

import numpy as np

from tropes_apps.figures.estimate import estimate
from tropes_apps.figures.jackknife import Sample, rate_difference, rate_interval, rate_slope
from tropes_apps.figures.measures import adjust, deviations_of_proportions, keyness, ranges
from tropes_apps.figures.ordering import Order
from tropes_apps.figures.tables import Difference, Frequency, Group, KeyItem, LazyRows, Point, Trend
from tropes_apps.figures.tally import Item, Rows, Tally

PER = 1000
ALPHA = 0.05
LEAST_COUNT = 5
"""How often an item must occur, in all groups together, to be tested for keyness."""

Groups = Mapping[str, Rows]
"""The documents of each group, as rows of a tally. Each has words."""


def densities(tally: Tally, groups: Groups, density_error: float | None) -> list[Group]:
    """Give each group's density with its interval, and its estimated density."""
    rows = []
    for name, sample in _samples(tally, groups).items():
        own, interval = groups[name], rate_interval(sample)
        low, high = (PER * end for end in interval) if interval else (None, None)
        sums = (len(own), int(sample.words), int(sample.counts[0]), PER * float(sample.counts[0]) / sample.words)
        unit = "sentences" if len(own) == 1 else "documents"
        if estimated := estimate(tally.sums[own].sum(axis=0), density_error):
            rows.append(Group(name, *sums, low, high, int(tally.checked[own].sum()), unit, *estimated))
    return rows


def differences(tally: Tally, groups: Groups) -> list[Difference]:
    """Test each pair of groups."""
    rows = []
    for (name, one), (other_name, other) in combinations(_samples(tally, groups).items(), 2):
        first, second, found = float(one.rates[0]), float(other.rates[0]), rate_difference(one, other)
        low, high, p = (PER * found.low, PER * found.high, found.p) if found else (None, None, None)
        ratio = first / second if second else None
        rows.append(Difference(name, other_name, PER * (first - second), low, high, ratio, p, None))
    adjusted = adjust(np.array([nan if row.p is None else row.p for row in rows]))
    return [row if row.p is None else row._replace(p_adjusted=float(p)) for row, p in zip(rows, adjusted, strict=True)]


def frequencies(tally: Tally, item: Item) -> Sequence[Frequency]:
    """Give each item's frequency and dispersion, the commonest first."""
    counts = tally.counts(item).at_least(1, tally.parts)
    if not counts.names.size:
        return []
    matrix, sizes = counts.matrix[tally.parts], counts.sizes[tally.parts]
    totals = matrix.sum(axis=0)
    columns = (totals.astype(int), PER * totals / sizes.sum(), ranges(matrix), deviations_of_proportions(matrix, sizes))
    order = np.argsort(-totals, kind="stable")
    return LazyRows(Frequency, [column[order] for column in (counts.names, *columns)])


def key_items(tally: Tally, groups: Groups, item: Item) -> Sequence[KeyItem]:
    """Test each item in each group against the rest, and correct for all of these tests together.

    An item is listed under a group that uses it more than the rest do, or significantly less. Of two groups each
    is the other's rest, so there is one test, and the item is listed once.
    """
    if len(groups) < 2:
        return []
    everything = np.concatenate(list(groups.values()))
    counts = tally.counts(item).at_least(LEAST_COUNT, everything)
    tests = {}
    for name, own in groups.items():
        one, rest = (counts.sample(tally.units(side)) for side in (own, np.setdiff1d(everything, own)))
        if one and rest:
            tests[name] = one, rest, keyness(one, rest)
    if not tests or not counts.names.size:
        return []
    # Two groups have each p-value twice, which changes nothing in this correction.
    adjusted = adjust(np.concatenate([key.p for _, _, key in tests.values()])).reshape(len(tests), -1)
    parts = []
    for place, (name, (one, rest, key)) in enumerate(tests.items()):
        is_listed = (one.rates > rest.rates) | ((adjusted[place] < ALPHA) & (len(tests) > 2))
        is_listed |= (one.rates == rest.rates) & (place == 0)
        order = np.lexsort((-key.log_likelihood, key.p))
        order = order[is_listed[order]]
        uses = (one.counts.astype(int), PER * one.rates, rest.counts.astype(int), PER * rest.rates)
        columns = (*uses, ranges(counts.matrix[groups[name]]), *key, adjusted[place])
        parts.append([np.full(len(order), name, object), *(column[order] for column in (counts.names, *columns))])
    return LazyRows(KeyItem, [np.concatenate(column) for column in zip(*parts, strict=True)])


def trend(tally: Tally, column: str, values: Groups, order: Order) -> list[Trend]:
    """Fit a line to the documents' densities. There is none if they are too few."""
    if not values:
        return []
    rows = np.concatenate(list(values.values()))
    positions = np.concatenate([np.full(len(own), order.positions[value]) for value, own in values.items()])
    metaphors, words = tally.metaphors[rows], tally.words[rows]
    if not (found := rate_slope(metaphors, words, positions)):
        return []
    slope = (PER * found.value, PER * found.low, PER * found.high, found.p)
    centre = (float(np.average(positions, weights=words)), PER * float(metaphors.sum() / words.sum()))
    return [Trend(column, len(rows), "year" if order.are_dates else "unit", *slope, *centre)]


def points(tally: Tally, values: Groups, order: Order) -> list[Point]:
    """Give the density at each value, in order."""
    rows = []
    for value, own in values.items():
        words, metaphors = int(tally.words[own].sum()), int(tally.metaphors[own].sum())
        rows.append(Point(value, order.positions[value], len(own), words, metaphors, PER * metaphors / words))
    return sorted(rows, key=lambda row: row.position)


def _samples(tally: Tally, groups: Groups) -> dict[str, Sample]:
    counts = tally.counts()
    return {name: sample for name, own in groups.items() if (sample := counts.sample(tally.units(own)))}

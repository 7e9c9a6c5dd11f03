"""Ranks a study's source domains and mappings, and finds its extended metaphors."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropes_apps.figures.images import NOTICEABLE, Extended, extended_metaphors
from tropes_apps.study.store import Study
from tropes_apps.web.page_data import Data, known, passage_around
from tropes_apps.workbench.messages import Rows, View
from tropes_apps.workbench.reading import mark_at
from tropes_apps.workbench.selection import Selection, select

_LEMMAS = 6


class _Mark(NamedTuple):
    """As much of a mark as a run is found by. It has its unit's span and lemma, and its word starts `at`."""

    document: int
    at: int
    start: int
    end: int
    lemma: int
    salience: float
    is_shown: bool
    source_domain: str | None
    unit: None = None


def tables(study: Study, view: View) -> Data:
    """Count the metaphors of each source domain and each mapping, with their commonest lemmas."""
    numbers: dict[str | None, int] = {None: 0}
    parts = [np.zeros(0, np.int64)]
    for words, _, metaphors, *_ in select(study, view):
        own = np.array([numbers.setdefault(name, len(numbers)) for name in words.domain_names], np.int64)
        at = np.flatnonzero(metaphors)
        parts.append(own[words.domain[at]] << 47 | own[words.target_domain[at]] << 32 | words.headword[at])
    keys, target = np.concatenate(parts), 0x7FFF << 32
    keys = keys[keys >> 47 > 0]
    groups = {"domains": keys & ~target, "mappings": keys[keys & target > 0]}
    return {name: _ranked(own, list(numbers), study.spellings()) for name, own in groups.items()}


def extended(study: Study, query: Rows) -> Data:
    """Return a page of the runs that have a mark in sight, those with the most lemmas first."""
    runs = [run for one in select(study, query) for run in _runs(one) if any(mark.is_shown for mark in run.marks)]
    runs.sort(key=lambda run: -len(run.lemmas))
    read, rows = cache(study.read), []
    for run in runs[query.offset : query.offset + query.limit]:
        reading = read(run.marks[0].document)
        start, end = passage_around(reading.text, run.start, run.end)
        passage = {"doc": reading.entry.id, "start": start, "end": end, "text": reading.text[start:end]}
        rows.append(passage | {"domain": run.domain, "words": [mark_at(reading, mark.at) for mark in run.marks]})
    return {"total": len(runs), "rows": rows}


def _ranked(keys: NDArray[np.int64], names: Sequence[str | None], spellings: Sequence[str]) -> list[Data]:
    """Each key holds a source domain, a target domain and a lemma."""
    keys, sizes = np.unique(keys, return_counts=True)
    rows = []
    for group in np.unique(keys >> 32).tolist():
        own = slice(*keys.searchsorted([group << 32, group + 1 << 32]))
        lemmas, uses = keys[own] & 0xFFFFFFFF, sizes[own]
        common = uses >= np.sort(uses)[-_LEMMAS:][0]
        pairs = zip(map(spellings.__getitem__, lemmas[common].tolist()), uses[common].tolist(), strict=True)
        best = sorted(pairs, key=lambda pair: (-pair[1], pair[0].lower()))[:_LEMMAS]
        mapping = known(domain=names[group >> 15], target=names[group & 0x7FFF])
        rows.append(mapping | {"metaphors": int(uses.sum()), "lemmas": best})
    return sorted(rows, key=lambda row: (-row["metaphors"], row.get("target", ""), row["domain"]))


def _runs(one: Selection) -> Iterator[Extended]:
    words = one.words
    at = np.flatnonzero(words.counted)
    at = at[(words.domain[at] > 0) & (words.salience[at] >= NOTICEABLE)]
    bounds = ((words.unit_start, words.start), (words.unit_end, words.end))
    spans = (np.where(words.unit_kind[at], of_unit[at], own[at]) for of_unit, own in bounds)
    columns: list[np.ndarray] = [
        words.document[at],
        words.start[at],
        *spans,
        words.headword[at],
        words.salience[at],
        one.metaphors[at],
    ]
    domains = map(words.domain_names.__getitem__, words.domain[at].tolist())
    for _, marks in groupby(map(_Mark, *(column.tolist() for column in columns), domains), lambda mark: mark.document):
        yield from extended_metaphors(marks)  # type: ignore[type-var]

"""Picks out the words that the page's filters show. `assets/page/filters.js` does the same to the words in sight."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropes_apps.study.labels import once_a_unit, refilter
from tropes_apps.study.records import Filters, Words
from tropes_apps.study.store import Study
from tropes_apps.workbench.messages import View

_READING = threading.Lock()


class Selection(NamedTuple):
    """Some documents' words, with masks over them.

    Attributes:
        passes: Those that pass all filters but the thresholds.
        metaphors: Those of them that are shown as metaphors, with one word of a unit.
        puns: The indices of those that are shown as puns, with their `pun_scores`.
    """

    words: Words
    passes: NDArray[np.bool_]
    metaphors: NDArray[np.bool_]
    puns: NDArray[np.intp]
    pun_scores: NDArray[np.float64]


class Batch(NamedTuple):
    """Some documents' words, with the indices and scores of their marked puns."""

    words: Words
    puns: NDArray[np.intp]
    pun_scores: NDArray[np.float64]


def select(study: Study, view: View, *, uses_of: str | None = None) -> Iterator[Selection]:
    """Go through the study a batch at a time. With `uses_of`, only the uses of that lemma or form pass."""
    batches = read(study, view.filters())
    start, matches = view.word.strip().lower(), np.zeros(0, bool)
    lemmas = None if uses_of is None else _lemmas_of(study, batches, uses_of)
    for words, puns, pun_scores in batches:
        spellings, passes = study.spellings(), words.eligible.copy()
        if start:
            more = [one.lower().startswith(start) for one in spellings[len(matches) :]]
            matches = np.concatenate([matches, np.array(more, bool)])
            passes &= matches[words.form] | matches[words.lemma] | matches[words.headword]
        if view.lemma:
            passes &= words.headword == _index(spellings, view.lemma)
        if lemmas is not None:
            passes &= np.isin(words.lemma, lemmas)
        if view.status == "disputed":
            passes &= np.isin(np.arange(len(passes)), [at for at, one in words.verdicts.items() if one.needs_settling])
        elif view.status:
            passes &= words.checked == (view.status == "checked")
        shown = passes[puns] & view.puns
        metaphors = once_a_unit(words, passes & words.label) if view.metaphors else np.zeros_like(passes)
        yield Selection(words, passes, metaphors, puns[shown], pun_scores[shown])


def version(study: Study) -> tuple[int, int]:
    """Return what differs after any change to a study, by this program or another."""
    return study.database.value("PRAGMA data_version"), study.database.value("SELECT total_changes()")


def read(study: Study, filters: Filters) -> list[Batch]:
    """Read words. All of them are kept until the study changes, since the page asks several things of each filter."""
    if filters.documents is not None:
        return _batches(study, study.words(filters), filters)
    with _READING:
        return _last_batches(study, filters, version(study))


def words_under(study: Study, filters: Filters) -> Iterable[Words]:
    """Read words without their puns, and leave what `read` has kept as it is."""
    if filters.documents is not None:
        return study.words(filters)
    with _READING:
        return (refilter(words, filters) for words in _last_words(study, version(study)))


@lru_cache(maxsize=1)
def _last_batches(study: Study, filters: Filters, version: tuple[int, int]) -> list[Batch]:
    return _batches(study, (refilter(words, filters) for words in _last_words(study, version)), filters)


@lru_cache(maxsize=1)
def _last_words(study: Study, version: tuple[int, int]) -> list[Words]:
    return list(study.words())


def _batches(study: Study, batches: Iterable[Words], filters: Filters) -> list[Batch]:
    puns = [pun for pun in study.puns(filters) if pun.marked]
    places = np.array([pun.document << 32 | pun.start for pun in puns], np.int64)
    scores = np.array([pun.score or 0.0 for pun in puns])
    return [Batch(words, at, scores[own]) for words in batches for own, at in [_find(words, places)]]


def _lemmas_of(study: Study, batches: list[Batch], typed: str) -> list[int]:
    """Return the lemma that is spelled so, or else the lemmas of that form."""
    spellings = study.spellings()
    wanted = [_index(spellings, one) for one in (typed, typed.lower()) if one]
    found: set[int] = set()
    for words, *_ in batches:
        found.update(words.lemma[np.isin(words.form, wanted) | np.isin(words.lemma, wanted)].tolist())
    return sorted(found.intersection(wanted) or found)


def _index(spellings: Sequence[str], spelling: str) -> int:
    try:
        return spellings.index(spelling)
    except ValueError:
        return len(spellings)


def _find(words: Words, places: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return which of some places are among the words, and at which indices."""
    if not len(places) or not len(words.start):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    keys = words.document << 32 | words.start
    at = keys.searchsorted(places).clip(max=len(keys) - 1)
    own = np.flatnonzero(keys[at] == places)
    return own, at[own]

"""Sorts a study's marks or words, and returns one page of them with the text on each side."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.study.labels import once_a_unit
from tropes_apps.study.schema import TAGS
from tropes_apps.study.store import Study
from tropes_apps.web.page_data import Data
from tropes_apps.workbench.messages import Rows
from tropes_apps.workbench.reading import mark_at
from tropes_apps.workbench.selection import Selection, select

_SIDE = 120
_SORTED_WORDS = 3


def rows(study: Study, query: Rows) -> Data:
    """Return a page of `rows`, and their `total`. Rows that sort the same keep the order of the text.

    A unit is one row. But a pun, a lemma's use and a disagreement are on a single word.
    """
    as_units = query.uses_of is None and not (query.every_word and query.status == "disputed")
    order, wanted = _Order(study, query), query.offset + query.limit
    total, places, keys = 0, np.zeros(0, np.int64), np.zeros(0)
    for one in select(study, query, uses_of=query.uses_of):
        puns = one.puns[:0] if query.every_word else one.puns
        listed = one.metaphors
        if query.every_word:
            listed = once_a_unit(one.words, one.passes) if as_units else one.passes
        indices = np.concatenate([np.flatnonzero(listed), puns])
        is_pun = np.zeros(len(indices), bool)
        is_pun[len(indices) - len(puns) :] = True
        total += len(indices)
        own_keys = order.keys(one, indices, is_pun) * (-1.0 if query.reversed else 1.0)
        if len(indices) > wanted:  # Only so many can reach the page, and choosing them is quicker than sorting.
            worst = keys[-1] if len(keys) == wanted else np.partition(own_keys, wanted - 1)[wanted - 1]
            best = np.flatnonzero(own_keys <= worst)
            indices, is_pun, own_keys = indices[best], is_pun[best], own_keys[best]
        own_places = one.words.document[indices] << 33 | one.words.start[indices].astype(np.int64) << 1 | is_pun
        places, keys = np.concatenate([places, own_places]), np.concatenate([keys, own_keys])
        first = np.lexsort((places, keys))[:wanted]
        places, keys = places[first], keys[first]
    read, found = cache(study.read), []
    for place in places[query.offset :].tolist():
        reading, start = read(place >> 33), place >> 1 & 0xFFFFFFFF
        word = mark_at(reading, start, as_unit=as_units and not place & 1)
        found.append(word | {"isPun": bool(place & 1)} | _sides(reading.text, word["start"], word["end"]))
    return {"total": total, "rows": found}


class _Order:
    """Gives each row a number to be sorted by."""

    def __init__(self, study: Study, query: Rows) -> None:
        self.sort = query.sort
        self.threshold = study.provenance.threshold if query.score is None else query.score
        self.ranks = np.zeros(0)
        if self.sort == "document":
            names = {entry.id: entry.name for entry in study.documents()}
            self.ranks = _ranks([_naturally(names.get(number, "")) for number in range(max(names, default=0) + 1)])
        elif self.sort == "pos":
            self.ranks = _ranks([*(PARTS_OF_SPEECH.get(tag or "", "") for tag in TAGS), "pun"])
        elif self.sort in ("left", "word", "right"):
            self.ranks = _ranks(study.spellings())
        targets = [name for analysis in study.analyses().values() for name in analysis.target_domains]
        domains = sorted({*study.domains(), *targets}) if self.sort == "domain" else []
        self.domains = {name: rank for rank, name in enumerate(domains, start=1)}

    def keys(self, one: Selection, indices: NDArray[np.intp], is_pun: NDArray[np.bool_]) -> NDArray[np.floating]:
        words = one.words
        match self.sort:
            case "document":
                return self.ranks.take(words.document[indices], mode="clip")
            case "position":
                return words.start[indices].astype(float)
            case "pos":
                return self.ranks[np.where(is_pun, len(TAGS), words.pos[indices])]
            case "word":
                return self.ranks.take(words.form[indices], mode="clip")
            case "left" | "right":  # As in any concordancer, by the words nearest to the row's own.
                keys = np.zeros(len(indices))
                for distance in range(1, _SORTED_WORDS + 1):
                    others = indices + (distance if self.sort == "right" else -distance)
                    within = others.clip(0, len(words.start) - 1)
                    is_there = (within == others) & (words.document[within] == words.document[indices])
                    keys = keys * len(self.ranks) + is_there * self.ranks.take(words.form[within], mode="clip")
                return keys
            case "score":
                scores = np.fmax(words.score[indices], 0)
                scores[is_pun] = one.pun_scores[: is_pun.sum()]
                return scores
            case "novelty":
                return np.fmax(words.novelty[indices], -2)
            case "salience":
                return np.where(is_pun, -1, np.fmax(words.salience[indices], -1))
            case "domain":  # By source and then by target, with the rows that have none last.
                ranks = np.array([self.domains.get(name or "", 0) for name in words.domain_names])
                size = len(self.domains) + 1
                sources = ranks[words.domain[indices]] * ~is_pun
                return np.where(sources, sources * size + ranks[words.target_domain[indices]], size**2).astype(float)
            case "doubt":
                return np.fmin(np.abs(words.score[indices] - self.threshold), 1)
        return (words.document[indices] << 32 | words.start[indices]).astype(float)


def _ranks(values: Sequence[str]) -> NDArray[np.float64]:
    return np.argsort(sorted(range(len(values)), key=values.__getitem__)).astype(float)


def _naturally(name: str) -> str:
    """Spell a name so that row 9 sorts before row 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.lower())


def _sides(text: str, start: int, end: int) -> Data:
    left, right = (re.sub(r"\s+", " ", side) for side in (text[max(0, start - _SIDE) : start], text[end : end + _SIDE]))
    return {
        "left": re.sub(r"^\S* (?=\S)", "", left) if start > _SIDE else left,
        "right": re.sub(r"(?<=\S) \S*$", "", right) if end + _SIDE < len(text) else right,
    }

"""Unpacks a study's words, and shows one document with its text and its labels."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tropes_apps.study.labels import label_words
from tropes_apps.study.ledger import Span
from tropes_apps.study.records import (
    UNCHECKED,
    UNIT_KINDS,
    CodedPun,
    CodedUnit,
    CodedWord,
    Decision,
    Entry,
    Evidence,
    Filters,
    Verdict,
    Words,
)
from tropes_apps.study.schema import DETAIL, KIND_NAMES, NO_DETAIL, TAGS, WORD

_AT_ONCE = 4096
_STORED = [name for name in Words._fields if name in CodedWord._fields or name.startswith("unit_")]

Packed = tuple[int, int, int, bytes | None, bytes]
"""A document's id, its text's and its analysis's, and the bytes of its details and of its words."""


def unpack(
    rows: Sequence[Packed],
    thresholds: Mapping[int, float],
    by_text: Mapping[int, Mapping[Span, Verdict]],
    domains: Sequence[str],
    filters: Filters,
) -> Words:
    """Label some documents' words, given each analysis's threshold, each text's verdicts and the domains' names."""
    documents, texts, analyses, details, packed = zip(*rows, strict=True)
    sizes = np.fromiter(map(len, packed), np.int64) // WORD.itemsize
    words = np.frombuffer(b"".join(packed), WORD)
    more = np.frombuffer(
        b"".join(own or NO_DETAIL * size for own, size in zip(details, sizes.tolist(), strict=True)), DETAIL
    )
    stored = {name: array[name] for array in (words, more) for name in array.dtype.names or ()}
    stored["unit_kind"] = stored["unit_kind"].copy()  # Every filter reads it, and a column of its own is quicker.
    stored["document"] = np.repeat(np.array(documents, np.int64), sizes)
    stored["predicted"] = words["score"] >= np.repeat(np.fromiter(map(thresholds.__getitem__, analyses), float), sizes)
    decided = [(number, by_text[text]) for number, text in zip(documents, texts, strict=True) if text in by_text]
    verdicts = {}
    if len(words) and (spans := [(number << 32 | start, end) for number, own in decided for start, end in own]):
        wanted, keys = np.array(spans), stored["document"] << 32 | words["start"]
        found = keys.searchsorted(wanted[:, 0]).clip(max=len(keys) - 1)
        fits = (keys[found] == wanted[:, 0]) & (words["end"][found] == wanted[:, 1])
        said = (verdict for _, own in decided for verdict in own.values())
        verdicts = {index: one for index, one, fit in zip(found.tolist(), said, fits.tolist(), strict=True) if fit}
    return label_words(stored, verdicts, domains, filters)


@dataclass(frozen=True)
class Reading:
    """A document as some filters show it.

    Attributes:
        sentences: Each one's `start` and `end`, as a structured array.
        punctuation: The same for each unit that is not a word.
        puns: In the order of the text, whether they are `marked` or not.
        explanations: By the word's start.
    """

    entry: Entry
    text: str
    words: Words
    sentences: NDArray[np.void]
    punctuation: NDArray[np.void]
    puns: list[CodedPun]
    explanations: dict[int, Evidence]
    spellings: Sequence[str]

    def units(self, sentence: int) -> list[tuple[int, int]]:
        """Return the spans of a sentence's words and punctuation, in order."""
        bounds = self.sentences[sentence].tolist()
        words = slice(*(bisect_left(self.words.start, bound) for bound in bounds))
        marks = slice(*(bisect_left(self.punctuation["start"], bound) for bound in bounds))
        spans = zip(self.words.start[words].tolist(), self.words.end[words].tolist(), strict=True)
        return sorted([*spans, *self.punctuation[marks].tolist()])

    def coded(self, which: NDArray[np.bool_] | NDArray[np.integer] | slice = slice(None)) -> Iterator[CodedWord]:
        """Go through all words, or those that a mask such as `words.marked`, some indices or a slice selects."""
        chosen = np.arange(len(self.words.start))[which]
        for first in range(0, len(chosen), _AT_ONCE):
            columns = self._columns(chosen[first : first + _AT_ONCE])
            yield from map(CodedWord, *(columns[name] for name in CodedWord._fields))

    def counted(self) -> Iterator[CodedWord]:
        """Go through the marks that count. The verdict on a unit has the decisions on all of its words."""
        words = self.words
        decisions: dict[int, list[Decision]] = {}
        for index, verdict in sorted(words.verdicts.items()):
            if words.unit_kind[index]:
                decisions.setdefault(int(words.unit_start[index]), []).extend(verdict.decisions)
        for word in self.coded(words.counted):
            own = decisions.get(word.unit.start) if word.unit else None
            yield word._replace(verdict=word.verdict._replace(decisions=tuple(own))) if own else word

    def paraphrase(self, start: int) -> str | None:
        """Return the best paraphrase of a word, if it was explained."""
        explanation = self.explanations.get(start)
        return next((one["word"] for one in explanation.get("paraphrases", ())), None) if explanation else None

    def _columns(self, at: NDArray[np.intp]) -> dict[str, list]:
        """Return each field of `CodedWord` for some words."""
        words, spellings, domains = self.words, self.spellings, self.words.domain_names
        cells = {name: getattr(words, name)[at].tolist() for name in _STORED}
        names = {"lemma": spellings, "pos": TAGS, "kind": KIND_NAMES, "model_kind": KIND_NAMES}
        for name, known in (names | dict.fromkeys(("domain", "model_domain", "target_domain"), domains)).items():
            cells[name] = list(map(known.__getitem__, cells[name]))
        for name in ("score", "novelty", "salience"):
            cells[name] = [value if value == value else None for value in cells[name]]
        units = zip(*(cells[f"unit_{name}"] for name in CodedUnit._fields), strict=True)
        return {
            **cells,
            "word": [self.text[start:end] for start, end in zip(cells["start"], cells["end"], strict=True)],
            "signal": [spellings[number] or None for number in cells["signal"]],
            "unit": [
                CodedUnit(UNIT_KINDS[kind - 1], spellings[lemma], start, end) if kind else None
                for kind, lemma, start, end in units
            ],
            "verdict": [words.verdicts.get(index, UNCHECKED) for index in at.tolist()],
        }

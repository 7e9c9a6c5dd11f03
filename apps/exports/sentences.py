"""A document as an annotated corpus has it: sentence by sentence, with its punctuation."""

import heapq
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tropes_apps.mistakes import one_line
from tropes_apps.study.reading import Reading
from tropes_apps.study.records import CodedPun, CodedWord

_PARAGRAPH = re.compile(r"\n\s*\n|\r\r|[\f\u2029]")


class Unit(NamedTuple):
    """A word, or else a mark, a symbol or a link. Its `form` has no white space. Its `pun` is marked or possible."""

    start: int
    end: int
    form: str
    has_space_after: bool
    word: CodedWord | None
    pun: CodedPun | None
    paraphrase: str | None

    @property
    def is_punctuation(self) -> bool:
        return all(unicodedata.category(character).startswith("P") for character in self.form)


class Sentence(NamedTuple):
    """A sentence, counted from 1."""

    number: int
    starts_paragraph: bool
    units: list[Unit]


def sentences(reading: Reading) -> Iterator[Sentence]:
    """Go through a document. Every character that is not white space is in one unit."""
    text, starts, last = reading.text, reading.sentences["start"].astype(int), None
    puns = {pun.start: pun for pun in reading.puns if pun.marked or pun.possible}
    words: Iterator[tuple[int, int, CodedWord | None]] = ((word.start, word.end, word) for word in reading.coded())
    marks = ((start, end, None) for start, end in map(np.void.item, reading.punctuation))
    units = (
        Unit(
            start,
            end,
            _form(text[start:end]),
            not text[end : end + 1].strip(),
            word,
            puns.get(start),
            reading.paraphrase(start),
        )
        for start, end, word in heapq.merge(words, marks, key=lambda span: span[0])
    )
    for number, group in groupby(units, lambda unit: int(starts.searchsorted(unit.start, "right"))):
        own = list(group)
        yield Sentence(number, last is None or bool(_PARAGRAPH.search(text, last, own[0].start)), own)
        last = own[-1].end


def _form(text: str) -> str:
    return text if text.isalnum() else one_line(text).replace(" ", "")

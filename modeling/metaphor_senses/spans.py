"""Finds the words that a caller names, or that a finding covers, among their sentence's."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from operator import attrgetter
from typing import Any

from ..text.document import Document
from ..text.findings import Metaphor, Unit
from ..text.words import Word, is_word, normalize, split_words

_FORMS = 'a text, {"text", "word"} or {"text", "start", "end"}'


Place = tuple[int, ...]
"""The numbers, within their sentence, of the words that are asked about."""


@dataclass(slots=True, kw_only=True)
class LiteralUse(Metaphor):
    """A word that the caller named, and that the detector did not report."""


def read_input(inputs: Any) -> tuple[str, tuple[int, int] | None]:
    """Return an input's text, and the span that it names, if any."""
    if isinstance(inputs, str):
        return inputs, None
    if not isinstance(inputs, Mapping):
        raise TypeError(f"Expected {_FORMS}, not {type(inputs).__name__}.")
    text, word, start, end = map(inputs.get, ("text", "word", "start", "end"))
    if isinstance(text, str) and (start is not None or end is not None):
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) < int(end) <= len(text)):
            raise ValueError(
                f"The span ({start!r}, {end!r}) is empty or outside the text: it must satisfy 0 <= start < end <= "
                f"{len(text)}. Pass character offsets, such as those that metaphor-detection returns."
            )
        found = text[int(start) : int(end)]
        if word not in (None, found):
            raise ValueError(f"The span ({start}, {end}) holds {found!r:.60}, not {word!r:.60}. Give one or the other.")
        return text, (int(start), int(end))
    if isinstance(text, str) and isinstance(word, str):
        return text, find_word(text, word)
    raise ValueError(f"Expected {_FORMS}, with the text and the word as strings. The keys given are {list(inputs)}.")


def find_word(text: str, word: str) -> tuple[int, int]:
    """Return the span of a word or phrase's first occurrence: in its own case if there is one, and else in any."""
    units, wanted = split_words(text), [normalize(one.text) for one in split_words(word)]
    for fold in (str, str.lower):
        forms, own = [fold(normalize(one.text)) for one in units], list(map(fold, wanted))
        for first in range(len(units) - len(own) + 1 if own else 0):
            if forms[first : first + len(own)] == own:
                return units[first].start, units[first + len(own) - 1].end
    raise ValueError(f"The word {word[:60]!r} is not in the text {text[:80]!r}. Give it whole, as it is written there.")


def place_of(document: Document, start: int, end: int, unit: Unit | None = None) -> tuple[list[Word], Place]:
    """Return a span's sentence, and its words there. Those of a phrasal verb leave out what stands between them.

    Raises:
        ValueError: The span holds no word, or words of several sentences.
    """

    def is_asked(word: Word) -> bool:
        return is_word(word.text) and is_word(document.text[max(start, word.start) : min(end, word.end)])

    runs = [run for run in document.sentences_within(range(start, end)) if any(map(is_asked, run))]
    if len(runs) != 1 and not (runs and unit):
        holds = "words of several sentences" if runs else "no word"
        raise ValueError(
            f"{document.text[start:end]!r:.60}, at ({start}, {end}), holds {holds}. Name a word or phrase."
        )
    sentences = document.sentences
    sentence = sentences[bisect_right(sentences, runs[0][0].start, key=lambda own: own[0].start) - 1]
    if runs[0][0].start < start or runs[0][-1].end > end:  # It is part of a word, such as "torn" in "war-torn".
        sentence = [part for word in sentence for part in _cut(word, start, end)]
    first, stop = (bisect_left(sentence, offset, key=lambda word: word.start) for offset in (start, end))
    numbers = [number for number in range(first, stop) if is_word(sentence[number].text)]
    numbers = list(range(numbers[0], numbers[-1] + 1))
    if unit and unit.kind == "phrasal verb":
        particles = unit.lemma.split()[1:]
        numbers[1:] = [number for number in numbers[1:] if sentence[number].text.lower() in particles]
    return sentence, tuple(numbers)


def named_finding(document: Document, start: int, end: int) -> Metaphor:
    """Make a finding of a span of a scored document, from its likeliest content word. That keeps a unit it lies in."""
    scored, found, by_start = document.scored_words, document.metaphors, attrgetter("start")
    words = scored[bisect_right(scored, start, key=attrgetter("end")) : bisect_left(scored, end, key=by_start)]
    best = max(words, key=lambda one: (one.has_content, one.score))
    unit = best.unit if all(one.unit == best.unit for one in (words[0], words[-1])) else None
    lemma = unit.lemma if unit and len(words) > 1 else " ".join(one.lemma for one in words)
    values = {field.name: getattr(best, field.name) for field in fields(Metaphor)}
    values |= {"word": document.text[start:end], "start": start, "end": end, "unit": unit, "lemma": lemma}
    number = bisect_left(found, best.start, key=by_start)
    is_metaphor = found[number : number + 1] == [best] or (unit and unit.kind == "idiom")
    return Metaphor(**values) if is_metaphor else LiteralUse(**values)


def _cut(word: Word, start: int, end: int) -> list[Word]:
    bounds = sorted({word.start, word.end, *(one for one in (start, end) if word.start < one < word.end)})
    return [
        Word(word.text[first - word.start : last - word.start], first, last)
        for first, last in zip(bounds, bounds[1:], strict=False)
    ]

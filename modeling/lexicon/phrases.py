"""Proposes the lexical units of several words in a text: idioms, phrasal verbs and compounds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..text.findings import UNIT_KINDS
from .idioms import GRAMMAR, Idiom, pattern_words, spellings
from .word_classes import NOUN_PHRASE, Sentence, read_sentences

_PHRASAL_VERB, _COMPOUND, _IDIOM = UNIT_KINDS
_BEFORE_PARTICLE = re.compile(f"(?P<object>{NOUN_PHRASE}(?:[fc]{NOUN_PHRASE})?d?)?r{{0,2}}")
_LONGEST_OBJECT = 7
_SELDOM_PREPOSITIONS = frozenset({"up", "out", "down", "off", "back", "away"})


class Proposal(NamedTuple):
    """Words that may form one unit.

    Attributes:
        kind: One of `UNIT_KINDS`.
        lemma: The unit's dictionary form.
        indices: Its own words, in order and without those in between. A hyphenated idiom may have only one.
        is_certain: Whether it is a unit wherever it occurs. If not, only its context can tell.
    """

    kind: str
    lemma: str
    indices: tuple[int, ...]
    is_certain: bool = False


class Inventory:
    """The listed units, indexed for search.

    Args:
        entries: Patterns for each of `UNIT_KINDS`. A compound or an inseparable phrasal verb is its plain words;
            `idioms.py` describes an idiom's. A verb with a particle needs no entry.
    """

    def __init__(self, entries: Mapping[str, Sequence[str]]) -> None:
        if unknown := sorted(set(entries) - set(UNIT_KINDS)):
            raise ValueError(f"The kinds of unit are {', '.join(UNIT_KINDS)}, but the inventory has {unknown}.")
        self._adjacent: dict[str, list[tuple[str, str, list[str]]]] = defaultdict(list)
        for kind in (_PHRASAL_VERB, _COMPOUND):
            for pattern in entries.get(kind, ()):
                if len(words := pattern_words(pattern)) < 2:
                    raise ValueError(f"The {kind} {pattern!r} must have two words or more.")
                self._adjacent[words[0]].append((kind, pattern, words))
        self._patterns = _by_rarest_word(entries.get(_IDIOM, ()))
        self._idioms: dict[str, list[Idiom]] = {}  # Compiled when their rarest word is first met.

    def propose(self, words: Sequence[str], lemmas: Sequence[str], tags: Sequence[str | None]) -> list[Proposal]:
        """Return every possible unit, the longest first. They may overlap, but none crosses a sentence's end.

        Args:
            words: A sentence or a passage as `split_words` divides it, with its punctuation.
            lemmas: Each word's lemma, in lower case.
            tags: Each word's universal part of speech.
        """
        if not len(words) == len(lemmas) == len(tags):
            raise ValueError(f"Each of {len(words)} words needs a lemma and a tag, not {len(lemmas)} and {len(tags)}.")
        found: dict[tuple[str, tuple[int, ...]], Proposal] = {}
        for sentence in read_sentences(words, lemmas, tags):
            for proposal in chain(self._listed(sentence), _verbs_with_particles(sentence, lemmas)):
                found.setdefault((proposal.kind, proposal.indices), proposal)
        return sorted(found.values(), key=lambda proposal: (-len(proposal.indices), proposal.indices))

    def _listed(self, sentence: Sentence) -> Iterator[Proposal]:
        present = set(chain.from_iterable([piece.bases for piece in sentence.pieces]))
        for position, piece in enumerate(sentence.pieces):
            for base in piece.bases if len(piece.bases) == 1 else sorted(piece.bases):
                for kind, lemma, words in self._adjacent.get(base, ()):
                    if words[-1] in present and (indices := _adjacent_unit(kind, words, sentence, position)):
                        yield Proposal(kind, lemma, indices, is_certain=True)
                if base not in self._patterns:
                    continue
                if base not in self._idioms:
                    self._idioms[base] = [Idiom(pattern) for pattern in self._patterns[base]]
                for idiom in self._idioms[base]:
                    if own := idiom.find(sentence, position, present):
                        yield Proposal(_IDIOM, idiom.lemma, tuple(dict.fromkeys(sentence.indices[i] for i in own)))


def _by_rarest_word(patterns: Sequence[str]) -> dict[str, list[str]]:
    required = [[word for word in pattern_words(pattern) if word[0] != "("] for pattern in patterns]
    counts = Counter(chain.from_iterable(required))
    counts.update(dict.fromkeys(GRAMMAR, len(patterns)))
    index = defaultdict(list)
    for pattern, words in zip(patterns, required, strict=True):
        if len(words) < 2:
            raise ValueError(f"The idiom {pattern!r} must have two words or more.")
        for form in spellings(min(words, key=counts.__getitem__)):
            index[form].append(pattern)
    return index


def _adjacent_unit(kind: str, words: list[str], sentence: Sentence, start: int) -> tuple[int, ...]:
    """The indices of a compound or an inseparable verb, if it starts here. No head checks these, so tags must."""
    end = start + len(words)
    pieces, indices, letters = sentence.pieces[start:end], sentence.indices[start:end], sentence.letters
    if len(pieces) < len(words) or indices != list(range(indices[0], indices[0] + len(words))):
        return ()
    inflected = 0 if kind == _PHRASAL_VERB else len(words) - 1
    for number, (word, piece) in enumerate(zip(words, pieces, strict=True)):
        if word != piece.form and not (number == inflected and word in piece.bases):
            return ()
    if kind == _COMPOUND:  # Not "the police force him", nor "she was drinking water".
        fits = letters[end - 1] not in "vgx" and (letters[start] not in "vg" or letters[start - 1] in "dpjs")
    elif words == ["take", "after"]:  # Not "it was taken after his death", nor "the road he took after the war".
        fits = pieces[0].form != "taken" and letters[end] in "pho"
    else:
        fits = pieces[0].tag == "VERB"
    return tuple(indices) if fits else ()


def _verbs_with_particles(sentence: Sentence, lemmas: Sequence[str]) -> Iterator[Proposal]:
    pieces, indices, letters = sentence
    for match in re.finditer("a", letters):
        position = match.start()
        particle = pieces[position]
        has_object = letters[position + 1] in "dphonjg" and particle.form not in _SELDOM_PREPOSITIONS
        is_adverbial = particle.tag in ("PART", "ADV") or not has_object
        for verb in range(position - 1, max(-1, position - 2 - _LONGEST_OBJECT), -1):
            # Right before a sure particle, a noun is often a verb that was tagged wrongly.
            is_bare = letters[verb] in "nj" and (letters[verb - 1] not in "dphjs" or pieces[verb].form.endswith("ing"))
            is_mistagged = is_bare and verb == position - 1 and particle.tag == "PART"
            if letters[verb] not in "vg" and not is_mistagged:
                continue
            between = _BEFORE_PARTICLE.fullmatch(letters, verb + 1, position)
            # After a noun, "in" and "on" are nearly always prepositions.
            if between and (
                is_adverbial or between["object"] in (None, "o", "h") or particle.form in _SELDOM_PREPOSITIONS
            ):
                lemma = min(pieces[verb].bases - {pieces[verb].form}, default=None) if is_mistagged else None
                own = (indices[verb], indices[position])
                yield Proposal(_PHRASAL_VERB, f"{lemma or lemmas[own[0]]} {particle.form}", own)
            if letters[verb] == "v" or (letters[verb] == "g" and letters[verb - 1] not in "dpj"):
                break

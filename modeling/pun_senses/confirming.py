"""What makes a pun: two meanings that are distinct, and that each have their own support in the text."""

import math
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

import torch
from torch import Tensor

from ..lexicon.inflection import stem
from ..pun_text import Unit, report_puns
from ..text.document import Document
from ..text.findings import Pun
from .candidates import Candidate

_ALIKE = 0.62
"""From this cosine of their glosses, two senses are nearly the same."""
_ALIKE_IF_DERIVED = 0.45
_HIDDEN_TRUST = 0.5
_IDIOM_BONUS = 4.0
_ALIKE_CHARGE = 30.0
_TOPICAL = 0.2
"""From this cosine with a gloss, a word calls its sense up."""
_LEAD = 0.03
_WORD_BASELINE = 0.17
"""Any two words are about so much nearer than a word and a gloss."""
_MOST_SUPPORT = 3
_PHRASE_REACH = 3


class Clues(NamedTuple):
    """What is known of a pun beside the pair head's features.

    Attributes:
        units: Its text.
        place: The place of its word.
        context: The places of the other content words, nearest first.
        by_gloss: The cosine of each candidate's gloss with each of those, `(candidates, context)`.
        by_word: The same for the word that the candidate is a sense of.
        likeness: The cosine of each two glosses, `(candidates, candidates)`.
        chances: The log chance of each hidden word, and under `""` of none, if the model has learned them.
    """

    units: Sequence[Unit]
    place: int
    context: list[int]
    by_gloss: Tensor
    by_word: Tensor
    likeness: Tensor
    chances: dict[str, float]


def keep_confirmed(document: Document) -> None:
    """Leave an explained document the puns with two supported meanings. The other proposals are possible puns.

    A near miss has to have two meanings as well, or it is dropped.
    """

    def is_confirmed(pun: Pun) -> bool:
        senses = pun.meaning.senses if pun.meaning else []
        return bool(senses) and all(sense.support for sense in senses)

    near = [*filterfalse(is_confirmed, document.puns), *filter(is_confirmed, document.possible_puns)]
    report_puns(document, list(filter(is_confirmed, document.puns)), possible=near)


def alike_senses(candidates: Sequence[Candidate], clues: Clues) -> Tensor:
    """Say which two senses are one meaning: near-synonyms, or a word's and its mere derivative's."""

    def limit(one: Candidate, other: Candidate) -> float:
        own, its = one.entry, other.entry
        if own.synset in its.kin | its.roots or its.synset in own.kin | own.roots:
            return -1
        is_derived = one.word != other.word and _is_derived(one.word, other.word)
        return _ALIKE_IF_DERIVED if is_derived or not own.kin.isdisjoint(its.kin) else _ALIKE

    return clues.likeness >= torch.tensor([[limit(one, other) for other in candidates] for one in candidates])


def leanings(word: str, candidates: Sequence[Candidate], clues: Clues) -> Tensor:
    """Return what to add to each two senses' score, for what the pair head never learned from its corpus."""
    is_idiom = torch.tensor([one.phrase_gap is not None and _is_idiom(one) for one in candidates])
    scores = _IDIOM_BONUS * (is_idiom[:, None] ^ is_idiom) - _ALIKE_CHARGE * alike_senses(candidates, clues)
    if not clues.chances:
        return scores
    hidden = torch.tensor([-math.inf if one.word == word else clues.chances[one.word] for one in candidates])
    readings = torch.maximum(hidden[:, None], hidden)
    return scores + _HIDDEN_TRUST * torch.where(readings.isinf(), clues.chances[""], readings).clamp(min=-10)


def find_support(candidates: Sequence[Candidate], chosen: Sequence[int], clues: Clues) -> list[list[Unit]]:
    """Return the words that speak for each of two senses. No word speaks for both.

    One meaning at least is called up by a word of its subject. The other may be the one that the sentence itself
    asks for, and then has the words of its phrase.
    """
    first, second = (candidates[number] for number in chosen)
    near = clues.by_gloss[list(chosen)]
    if first.word != second.word:
        near = torch.maximum(near, clues.by_word[list(chosen)] - _WORD_BASELINE)
    found = [_phrase_places(one, clues) for one in (first, second)]
    found[1] = [place for place in found[1] if place not in found[0]]
    for own, cosines, others in zip(found, near.tolist(), near.flip(0).tolist(), strict=True):
        ranked = sorted(zip(cosines, others, clues.context, strict=False), reverse=True)
        least = max(_TOPICAL, 0.75 * ranked[0][0]) if ranked else 0
        free = [one for one in ranked if one[2] not in found[0] + found[1]]
        own += [place for cosine, other, place in free if cosine >= max(least, other + _LEAD)]
    if bool(found[0]) != bool(found[1]):
        rest = [place for place in clues.context if place not in found[0] + found[1]]
        beside = [place for place in rest if abs(place - clues.place) <= _PHRASE_REACH]
        found = [own or beside[:2] or rest[:1] or _neighbours(clues, found[0] + found[1]) for own in found]
    return [[clues.units[place] for place in sorted(own[:_MOST_SUPPORT])] for own in found]


def _phrase_places(candidate: Candidate, clues: Clues) -> list[int]:
    """The other words of a multiword sense."""
    if candidate.phrase_gap is None:
        return []
    parts = {stem(part) for part in candidate.name.lower().replace("-", " ").split()}
    nearest = sorted(range(len(clues.units)), key=lambda place: abs(place - clues.place))[1 : 4 * len(parts)]
    places = {own: place for place in reversed(nearest) if (own := stem(clues.units[place].key)) in parts}
    return [place for place in places.values() if place in clues.context] or list(places.values())


def _neighbours(clues: Clues, taken: Sequence[int]) -> list[int]:
    places = (place for place in (clues.place - 1, clues.place + 1) if 0 <= place < len(clues.units))
    return [place for place in places if clues.units[place].is_word and place not in taken]


def _is_idiom(candidate: Candidate) -> bool:
    return not candidate.entry.is_listed or (candidate.name.count(" ") > 1 and (candidate.phrase_gap or 0) < 2)


def _is_derived(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > 2 and stem(short) in long

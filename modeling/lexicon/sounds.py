"""Finds the words that sound like a given one, by a weighted edit distance between phonemes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from .phonemes import PHONEMES, VOWELS, pronounce, pronunciations

_IDS = {phoneme: number for number, phoneme in enumerate(PHONEMES)}
_GAP = 0.75
"""The cost of a phoneme more or less. Unlike phonemes cost 1."""
_LONGEST_SPLIT = 9
_HALVES = 12

# Phonemes within a group are easily heard as one another, at the group's cost.
_ALIKE = {
    0.6: [" ".join(VOWELS), "P T K", "B D G", "F TH S SH HH", "V DH Z ZH", "L R W Y", "B V W M", "P F", "D N L",
          "D DH JH", "T TH CH"],
    0.4: ["P B", "T D", "K G", "F V", "TH DH", "S Z", "SH ZH CH JH", "M N NG", "ER R", "S SH", "TH F", "TH S"],
    0.3: ["AH IH EH", "AH AA AO", "IH IY", "UH UW", "AO OW", "EH AE", "EH EY", "AH ER", "AH UH", "AA AE"],
}  # fmt: skip


class Soundalike(NamedTuple):
    """A word that may be heard in another.

    Attributes:
        word: As it is spelt.
        distance: The cost of turning all of the written word into it.
        part_distance: The cost of turning the best part of the written word into it: `sheep` in `sheepishly`.
        length: Its number of phonemes.
        cost: The lesser of the two with a charge for what a part leaves over, eased for long words.
    """

    word: str
    distance: float
    part_distance: float
    length: int
    cost: float


def _substitution_costs() -> np.ndarray:
    costs = np.ones((len(PHONEMES), len(PHONEMES)), dtype=np.float32)
    for cost, groups in _ALIKE.items():
        for group in groups:
            members = [_IDS[phoneme] for phoneme in group.split()]
            costs[np.ix_(members, members)] = cost
    np.fill_diagonal(costs, 0)
    return costs


class SoundIndex:
    """Words with all their pronunciations, grouped by length so that each group is compared at once."""

    def __init__(self, words: Iterable[str]) -> None:
        groups = defaultdict(list)
        for word in words:
            for sounds in pronunciations(word):
                groups[len(sounds)].append((word, [_IDS[phoneme] for phoneme in sounds]))
        self._words = {length: [word for word, _ in group] for length, group in groups.items()}
        self._sounds = {length: np.array([ids for _, ids in group]).T for length, group in groups.items()}
        self._costs = _substitution_costs()

    def nearest(self, word: str, *, count: int, max_cost: float) -> list[Soundalike]:
        """Return up to `count` other words that cost at most `max_cost` in some way of saying one, nearest first."""
        found = [one for written in _ways_to_say(word) for one in self._near(written, count, max_cost)]
        return [one for one in _best_of_each(found) if one.word != word.replace("-", "")][:count]

    def nearest_pairs(self, word: str, *, count: int, max_cost: float) -> list[Soundalike]:
        """Return the pairs of words that one may be heard as, such as `let us` for `lettuce`, nearest first."""
        found = []
        for written in _ways_to_say(word)[:2]:
            for cut in range(1, min(len(written), _LONGEST_SPLIT)):
                halves = [self._like(written[:cut], max_cost), self._like(written[cut:], max_cost)]
                for (first, one), (second, other) in product(*halves):
                    if (cost := (one + other) / (max(len(written), 2) / 4) ** 0.5) <= max_cost:
                        found.append(Soundalike(f"{first} {second}", one + other, one + other, len(written), cost))
        return _best_of_each(found)[:count]

    def _near(self, written: list[int], count: int, max_cost: float) -> Iterator[Soundalike]:
        for length, sounds in self._sounds.items():
            if length <= len(written) + 3:
                whole, part = self._align(written, sounds)
                left_over = 0.5 + 0.12 * abs(len(written) - length) + 1.5 * (length < 3)
                costs = np.minimum(whole, part * 1.5 + left_over) / (max(length, 2) / 4) ** 0.5
                for row in np.argsort(costs, kind="stable")[:count]:
                    if costs[row] <= max_cost:
                        word = self._words[length][row]
                        yield Soundalike(word, float(whole[row]), float(part[row]), length, float(costs[row]))

    def _like(self, written: list[int], most: float) -> list[tuple[str, float]]:
        """The few words that sound most like the whole of some phonemes, with their distances."""
        found = [
            (self._words[length][row], float(whole[row]))
            for length, sounds in self._sounds.items()
            if 0 <= length - len(written) <= 1
            for whole in [self._align(written, sounds)[0]]
            for row in np.flatnonzero(whole <= most)
        ]
        return sorted(found, key=lambda one: one[1])[:_HALVES]

    def _align(self, written: list[int], sounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Edit distances to `(phonemes, words)`: from the whole written word, and from its best stretch."""
        length, words = sounds.shape
        # Row j holds the cost of making a word's first j phonemes, for the whole and for a stretch.
        table = np.broadcast_to(
            _GAP * np.arange(length + 1, dtype=np.float32)[:, None, None], (length + 1, 2, words)
        ).copy()
        part = table[-1, 1].copy()
        for phoneme in written:
            table[1:] = np.minimum(table[:-1] + self._costs[phoneme][sounds][:, None], table[1:] + _GAP)
            table[0, 0] += _GAP  # A stretch may start anywhere at no cost.
            for row in range(length):
                np.minimum(table[row + 1], table[row] + _GAP, out=table[row + 1])
            np.minimum(part, table[-1, 1], out=part)
        return table[-1, 0], part


def _ways_to_say(word: str) -> list[list[int]]:
    """A word with hyphens is said as one word, or part by part."""
    ways = pronunciations(word.replace("-", ""))
    if "-" in word:
        ways.append(tuple(chain.from_iterable(map(pronounce, word.split("-")))))
    return [[_IDS[phoneme] for phoneme in way] for way in dict.fromkeys(ways) if way]


def _best_of_each(found: Iterable[Soundalike]) -> list[Soundalike]:
    best: dict[str, Soundalike] = {}
    for one in sorted(found, key=lambda one: (one.cost, one.word)):
        best.setdefault(one.word, one)
    return list(best.values())

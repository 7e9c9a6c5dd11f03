"""Recovers the word that a pun on sound leaves unwritten, from its sound and its fit with the context."""

import math
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from ..lexicon.inflection import stem
from ..lexicon.phonemes import dictionary
from ..lexicon.sounds import Soundalike, SoundIndex
from .blank import Blank
from .candidates import GRAMMAR_WORDS, SenseInventory

HIDDEN_FEATURES = 10

_SOUNDALIKES = 300
_MAX_COST = 2.2
_MAX_PAIR_COST = 1.0
_MARGIN = 5.0
"""How far behind the best proposal another may be, by the rule of thumb."""
_SHORTLIST, _HELD, _PAIRS = 14, 6, 4
_LONGEST_SPELLING = 30
_LEAST_CHANCE = 0.005

Cues = dict[str, float]
"""What speaks for one reading of a word, by the names of the config's `hidden_weights`."""


class HiddenWord(NamedTuple):
    """A proposal, with `HIDDEN_FEATURES` numbers near 1 in size for the model. The last says how likely it is."""

    word: str
    features: list[float]


def no_hidden_word(chances: Mapping[str, float]) -> list[float]:
    """Return what the written word has in place of a proposal's features."""
    return [0.0] * (HIDDEN_FEATURES - 1) + [max(chances.get("", 0.0), -_MARGIN) / 2]


class _Heard(NamedTuple):
    """A word that may be heard in the written one, with its `score` by a rule of thumb."""

    sound: Soundalike
    fit: float
    frequency: float
    is_spelt_inside: bool
    score: float


class Listener:
    """Listens for other words in one word of a text.

    Args:
        word: The written word. A coinage may have hyphens.
        blank: The text without it.
        inventory: What knows the words.
        context: The text's other content words.
        embed: Gives words their unit vectors.
    """

    def __init__(
        self,
        word: str,
        blank: Blank,
        inventory: SenseInventory,
        context: Sequence[str],
        embed: Callable[[list[str]], Tensor],
    ) -> None:
        self.word, self.blank, self.inventory, self.context, self.embed = word, blank, inventory, context, embed
        self.letters = word.replace("-", "")

    def by_rule(self, count: int, *, written_senses: int) -> list[HiddenWord]:
        """Return the likeliest hidden words by the rule of thumb, for a model that has learned no weights."""
        near = [one for one in self._distinct(self._near)[:count] if one.score >= self._best_score - _MARGIN]
        # Every word has some far neighbour. Without a near one, a word with a single sense is simply no pun.
        is_credible = written_senses > 1 or any(
            one.sound.cost <= (0.9 if one.fit > -9 or self.word.startswith(one.sound.word) else 0.6) for one in near
        )
        behind = [min(max(one.score - self._best_score, -_MARGIN), 0) for one in near]
        return list(map(self._proposal, near, behind)) if is_credible else []

    def by_weights(self, count: int, weights: Mapping[str, float]) -> tuple[list[HiddenWord], dict[str, float]]:
        """Return the likeliest hidden words, and the log chance of each and, under `""`, that there is none."""
        cues = self.cues()
        scores = [sum(weights.get(name, 0.0) * value for name, value in own.items()) for own in cues.values()]
        chances = dict(zip(cues, torch.tensor(scores).log_softmax(dim=0).tolist(), strict=True))
        likely = [one for one in self._shortlist if chances[one.sound.word] >= math.log(_LEAST_CHANCE)]
        likely.sort(key=lambda one: -chances[one.sound.word])
        return [self._proposal(one, chances[one.sound.word]) for one in self._distinct(likely)[:count]], chances

    def held_word(self, hidden: str) -> str | None:
        """Return the word that a coinage spells out beside the one that it sounds like: `purr` in `purrfect`."""
        words = [word for word in self._spelt if word != hidden and stem(word) != stem(hidden)]
        scores = [
            topic + 0.02 * len(word) - 0.25 * (word in hidden) + 0.1 * (word in self.word.split("-"))
            for word, topic in zip(words, self._topics(words), strict=True)
        ]
        return max(zip(scores, words, strict=True), default=(0, None))[1]

    def cues(self) -> dict[str, Cues]:
        """Return what speaks for each hidden word, and under `""` for there being none."""
        words = [one.sound.word for one in self._shortlist]
        written_topic, *topics = self._topics([self.letters, *words])
        likenesses = (self.embed([self.letters, *words]) @ self.embed([self.letters])[0]).tolist()[1:]
        senses = sum(len(self.inventory.entries(*base)) for base in self.inventory.bases(self.letters))
        none = {"none": 1, "senses": math.log1p(senses), "one_sense": senses == 1, "coined": senses == 0}
        none |= {"written_fit": self._written_fit / 5 + 2, "written_topic": 5 * written_topic}
        none |= {"written_frequency": math.log1p(self.inventory.frequency(self.letters)) / 4}
        cues = {"": none}
        for one, topic, likeness in zip(self._shortlist, topics, likenesses, strict=True):
            word, distance, part_distance, length, cost = one.sound
            # A word that is a part of the written one is called up by the topic, and any other by its place.
            is_part, fit = part_distance + 1 < distance and senses > 0, one.fit / 5 + 2
            cues[word] = {
                "rule": one.score / 5,
                "cost": min(cost, 3),
                "exact": distance == 0,
                "length": length / 4,
                "spelling": 2 * SequenceMatcher(None, self.letters[:_LONGEST_SPELLING], word).ratio(),
                "frequency": one.frequency / 4,
                "likeness": 3 * likeness,
                "in_text": stem(word) in map(stem, self.context),
                "grammar": word in GRAMMAR_WORDS,
                "pair": " " in word,
                "coined_distance": min(distance, 5) / 2 * (senses == 0),
            } | (
                {"part": 1, "part_distance": part_distance, "part_topic": 5 * topic, "part_fit": fit}
                if is_part
                else {"distance": min(distance, 5) / 2, "topic": 5 * topic, "fit": fit, "good_fit": max(fit, 0)}
            )
        return cues

    @cached_property
    def _near(self) -> list[_Heard]:
        """The words with a sense that sound most like it, best first."""
        return self._heard(self.inventory.sounds.nearest(self.word, count=_SOUNDALIKES, max_cost=_MAX_COST))

    @cached_property
    def _shortlist(self) -> list[_Heard]:
        """The best of those, the words that it holds, the function words that it is like, and pairs of words."""
        common = self.inventory.common_sounds
        grammar = [one for one in common.nearest(self.word, count=40, max_cost=1.2) if one.word in GRAMMAR_WORDS]
        spelt = SoundIndex(self._spelt).nearest(self.word, count=_HELD, max_cost=math.inf)
        held = sorted((one for one in self._near if one.sound.part_distance + 1 < one.sound.distance), key=_by_part)
        pairs = common.nearest_pairs(self.word, count=60, max_cost=_MAX_PAIR_COST)
        found = [*self._near[:_SHORTLIST], *held[:_HELD], *self._heard(grammar)[:3], *self._heard(spelt)]
        found += self._heard(pairs, self.blank.pair_fits)[:_PAIRS]
        # A coinage with hyphens may stand for the very word that it spells.
        if "-" in self.word and self.letters in dictionary():
            found += self._heard([Soundalike(self.letters, 0, 0, len(self.letters), 0)])
        return list({one.sound.word: one for one in found if not self._is_own(one.sound.word, self._bases)}.values())

    @cached_property
    def _spelt(self) -> list[str]:
        """The words with a sense that it spells within itself."""
        letters = self.letters[:_LONGEST_SPELLING]
        parts = [letters[start:end] for start in range(len(letters)) for end in range(start + 3, len(letters) + 1)]
        known = [part for part in parts if part in dictionary() or len(part) > 3 or letters.startswith(part)]
        words = dict.fromkeys([*known, *self.word.split("-")])
        return [word for word in words if word != letters and word not in GRAMMAR_WORDS and self.inventory.bases(word)]

    @cached_property
    def _bases(self) -> set[str]:
        return {base for base, _ in self.inventory.bases(self.word)}

    @cached_property
    def _written_fit(self) -> float:
        return self.blank.best_fit([self.letters])

    @cached_property
    def _best_score(self) -> float:
        return next((one.score for one in self._near if not self._is_own(one.sound.word, self._bases)), 0.0)

    def _heard(
        self, sounds: Sequence[Soundalike], fits: Callable[[list[str]], list[float]] | None = None
    ) -> list[_Heard]:
        heard = []
        for one, fit in zip(sounds, (fits or self.blank.fits)([one.word for one in sounds]), strict=True):
            frequency = 6 if one.word in GRAMMAR_WORDS else math.log1p(self.inventory.frequency(one.word))
            is_inside = len(one.word) > 2 and one.word[:-1] in self.letters
            score = -4.5 * one.cost + 0.6 * fit + 0.15 * min(frequency, 4) + is_inside + 3 * (one.distance == 0)
            score += 1.5 * (len(one.word) > 2 and self.letters.startswith(one.word))
            heard.append(_Heard(one, fit, frequency, is_inside, score))
        return sorted(heard, key=lambda one: -one.score)

    def _is_own(self, word: str, taken: set[str]) -> bool:
        bases = {base for base, _ in self.inventory.bases(word)}
        return bool(bases) and bases <= taken

    def _distinct(self, heard: Sequence[_Heard]) -> list[_Heard]:
        """Leave out the other forms of the written word, and of a better proposal."""
        taken, kept = set(self._bases), []
        for one in heard:
            if not self._is_own(one.sound.word, taken):
                taken |= {base for base, _ in self.inventory.bases(one.sound.word)}
                kept.append(one)
        return kept

    def _topics(self, words: list[str]) -> list[float]:
        """How near each word is to the nearest of the text's."""
        return (self.embed(words) @ self.embed(list(self.context)).T).amax(dim=1).tolist() if words else []

    def _proposal(self, one: _Heard, standing: float) -> HiddenWord:
        word, distance, part_distance, length, cost = one.sound
        sound = [min(cost, _MAX_COST), min(distance, 4) / 2, part_distance, distance == 0, length / 4]
        fits = [one.fit / 5 + 2, (one.fit - self._written_fit) / 5]
        return HiddenWord(word, [*sound, one.is_spelt_inside, *fits, one.frequency / 4, standing / 2])


def _by_part(one: _Heard) -> float:
    return one.sound.part_distance - 0.2 * one.sound.length

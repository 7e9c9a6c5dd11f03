"""Which words could stand in a word's place, and the evidence for each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..lexicon.inflection import stem
from ..lexicon.sense_index import Sense, SenseIndex
from ..text.findings import Json
from ..text.function_words import FUNCTION_WORDS

PARAPHRASE_FEATURES = 30

_PROPOSED = 40
_SUGGESTED = 15
_SENSES_A_WORD = 12
_LIKENESS_WEIGHT = 8
_ENDINGS = ("ing", "s", "er", "est")
_NEGATIONS = ("un", "in", "im", "dis", "non", "il", "ir")


class Guesses(NamedTuple):
    """What the language model says of each word of the vocabulary.

    Attributes:
        masked: Its logit at the mask.
        shown: Its logit where the word itself stands.
        likeness: The cosine of its embedding and the word's.
    """

    masked: np.ndarray
    shown: np.ndarray
    likeness: np.ndarray


class Meaning(NamedTuple):
    """What a word or phrase means where it stands.

    Attributes:
        words: As it is written, in lower case.
        senses: Its senses, if it has any.
        chances: That of each.
        judge: Gives how well synsets fit there by definition and by usage, and how concrete they are, `(senses, 3)`.
    """

    words: Sequence[str]
    senses: Sequence[Sense]
    chances: np.ndarray
    judge: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class _Entry(NamedTuple):
    """A word's commonest senses, with the share of its uses, and the part of speech and inflection, of each."""

    synsets: np.ndarray
    fields: np.ndarray
    shares: np.ndarray
    forms: list[str]


class Vocabulary:
    """The words that may be a paraphrase: ordinary ones that are a single token.

    The lexicon has their `token_ids`, and as `words` the lemmas of each, such as `rose/n rise/v`.
    """

    def __init__(self, lexicon: Json, index: SenseIndex) -> None:
        self.index, self.token_ids = index, lexicon.get("token_ids", [])
        self.bases = {word: own.split() for word, own in lexicon.get("words", {}).items()}
        self.words = list(self.bases)
        self.is_function = np.array([word in FUNCTION_WORDS for word in self.words], dtype=bool)
        self._forms: dict[str, list[int]] = defaultdict(list)
        for number, bases in enumerate(self.bases.values()):
            for base in bases:
                self._forms[base].append(number)
        self._entry = lru_cache(maxsize=None)(self._look_up)

    def lemmas(self, word: str) -> set[str]:
        """What a word of the vocabulary may be a form of."""
        return {word, *(base[:-2] for base in self.bases[word])}

    def propose(self, guesses: Guesses, meaning: Meaning) -> list[int]:
        """Return the language model's best words and the senses' best synonyms, but no form or opposite of the word."""
        word = meaning.words[0]
        merit = guesses.masked + _LIKENESS_WEIGHT * guesses.likeness
        if len(meaning.words) == 1 and word in FUNCTION_WORDS and not meaning.senses:
            merit = merit + 100 * self.is_function
        best = np.argpartition(-merit, min(2 * _PROPOSED, len(merit) - 1))[: 2 * _PROPOSED].tolist()
        likely = [sense for sense, chance in zip(meaning.senses, meaning.chances, strict=True) if chance > 0.05]
        synsets = [one for sense in likely for one in (sense.synset, self.index.tables.hypernyms.item(sense.synset))]
        related = [f"{one.lemma}/{one.pos}" for synset in synsets for one in self.index.members(synset)]
        suggested = {number for base in related for number in self._forms.get(base, ())}
        own = {word, *(base for base, _ in self.index.bases(word))} if len(meaning.words) < 3 else set()
        barred = own.union(meaning.words, (one.lemma for sense in likely for one in self.index.antonyms(sense)))
        if len(meaning.words) > 1:  # In a whole phrase's place, the language model would be content with "is".
            barred.update(FUNCTION_WORDS)

        def allowed(numbers: Sequence[int] | set[int], count: int) -> list[int]:
            ranked = sorted(numbers, key=lambda number: (-merit[number], number))
            words = ((number, self.words[number]) for number in ranked)
            return [n for n, one in words if barred.isdisjoint(self.lemmas(one)) and not _is_variant(one, word)][:count]

        return list(dict.fromkeys(allowed(best, _PROPOSED) + allowed(suggested, _SUGGESTED)))

    def features(self, numbers: Sequence[int], guesses: Guesses, meaning: Meaning) -> np.ndarray:
        """Return `(candidates, PARAPHRASE_FEATURES)`. The last is how far a candidate is a metaphor itself there."""
        words = [self.words[number] for number in numbers]
        masked, shown, likeness = (column[list(numbers)] for column in guesses)
        columns = [
            *((logits - logits.max()) / 4 for logits in (masked, shown)),
            *(np.log1p(np.argsort(np.argsort(-column))) / 2 for column in (masked, shown, likeness)),
            (masked - guesses.masked.max()) / 4,
            4 * likeness,
            np.log([self.token_ids[number] for number in numbers]) / 2 - 4,  # A commoner word has a lower id.
            np.array([len(word) / 5 for word in words]),
            self.is_function[list(numbers)],
            np.array([word[:3] == meaning.words[0][:3] for word in words]),
            np.array([_ending(word) == _ending(meaning.words[0]) for word in words]),
        ]
        return np.column_stack([*columns, self._by_sense([self._entry(word) for word in words], meaning)]).astype("f")

    def _by_sense(self, entries: Sequence[_Entry], meaning: Meaning) -> np.ndarray:
        """Compare each sense of each candidate with each of the word's, and sum that up by candidate."""
        index, chances = self.index, meaning.chances
        synsets, fields, shares = (np.concatenate(column) for column in list(zip(*entries, strict=True))[:3])
        starts = np.cumsum([0, *(len(entry.synsets) for entry in entries[:-1])])
        is_sense = synsets >= 0
        own = np.array([sense.synset for sense in meaning.senses], dtype=int)
        vectors = index.synset_vectors(synsets) * is_sense[:, None]
        closeness = vectors @ index.synset_vectors(own).T  # (candidates' senses, the word's senses)
        by_gloss, by_usage, concreteness = (meaning.judge(vectors, synsets, fields) * is_sense[:, None]).T
        above, own_above = self._above(synsets), self._above(own)
        forms = [_form(meaning.words[0], sense.lemma.split()[0].lower(), sense.pos) for sense in meaning.senses]
        theirs = np.array([form for entry in entries for form in entry.forms])[:, None]
        same_form = (theirs == np.array(forms, dtype=str)) @ chances
        same_pos = (theirs.astype("U1") == np.array(forms, dtype="U1")) @ chances
        is_synonym = synsets[:, None] == own
        opposites = [self._opposites(one) for one in zip(own, own_above, self._above(own_above), strict=True)]
        lineage = np.stack([synsets, above, self._above(above)])
        is_opposite = np.array([np.isin(lineage, one).any(axis=0) for one in opposites]).reshape(-1, len(synsets)).T

        def most(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values, starts)

        def usual(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values * shares, starts)

        near, synonym = closeness @ chances, is_synonym @ chances
        fits = shares**0.3 * np.exp(8 * near) * (same_pos + 0.01)  # Which of its senses a candidate would have here.
        here = np.add.reduceat(fits * concreteness, starts) / np.add.reduceat(fits, starts)
        return np.column_stack(
            [
                most(synonym) ** 0.5,
                usual(synonym) ** 0.5,
                most(is_synonym.any(axis=1)),
                most((synsets[:, None] == own_above) @ chances * is_sense) ** 0.5,
                most((above[:, None] == own) @ chances) ** 0.5,
                most((above[:, None] == own_above) @ chances * (above >= 0)) ** 0.5,
                most(is_opposite @ chances) ** 0.5,
                3 * most(near),
                3 * usual(near),
                3 * usual(closeness.max(axis=1, initial=0)),
                3 * most(by_gloss),
                3 * usual(by_gloss),
                3 * most(by_usage),
                most(same_form),
                usual(same_pos),
                np.full(len(entries), float(bool(len(own)))),
                here,
                (most(np.where(shares > 0.1, concreteness, -3)) - here).clip(min=0),
            ]
        )

    def _above(self, synsets: np.ndarray) -> np.ndarray:
        return np.where(synsets >= 0, self.index.tables.hypernyms[synsets], -1)

    def _opposites(self, synsets: Sequence[int]) -> np.ndarray:
        pairs = self.index.tables.antonyms
        return np.concatenate([pairs[slice(*np.searchsorted(pairs[:, 0], [one, one + 1])), 1] for one in synsets])

    def _look_up(self, word: str) -> _Entry:
        senses = [one for base in self.bases[word] for one in self.index.senses(base[:-2], base[-1]) if not one.is_name]
        weights = prior(senses)
        kept = sorted(range(len(senses)), key=lambda number: -weights[number])[:_SENSES_A_WORD]
        if not kept:
            return _Entry(np.array([-1]), np.array([0]), np.ones(1), ["-"])
        synsets, fields = np.array([(senses[number].synset, senses[number].field) for number in kept]).T
        forms = [_form(word, senses[number].lemma, senses[number].pos) for number in kept]
        return _Entry(synsets, fields, weights[kept] / weights[kept].sum(), forms)


def prior(senses: Sequence[Sense]) -> np.ndarray:
    """The chance of each of a word's senses, from their counts and their order alone."""
    weights = np.array([sense.uses + 1 / (2 + rank) for rank, sense in enumerate(senses)])
    return weights / weights.sum() if len(senses) else weights


def _ending(word: str) -> str:
    return next((ending for ending in ("ing", "ed", "ly", "ss", "s") if word.endswith(ending)), "")


def _form(word: str, lemma: str, pos: str) -> str:
    """Name a part of speech with an inflection. All that are irregular count as one with the past."""
    return (
        pos
        if word == lemma
        else pos + next((one for one in _ENDINGS if word.endswith(one)), "s" if pos == "n" else "ed")
    )


def _is_variant(candidate: str, word: str) -> bool:
    """Whether one is the other, but for its spelling, an ending or a negation."""
    if any(prefix + one == other for one, other in ((word, candidate), (candidate, word)) for prefix in _NEGATIONS):
        return True
    if candidate[:2] != word[:2]:
        return False
    short, long = sorted((stem(candidate), stem(word)), key=len)
    return (len(short) > 3 and long.startswith(short)) or SequenceMatcher(None, short, long).ratio() > 0.85

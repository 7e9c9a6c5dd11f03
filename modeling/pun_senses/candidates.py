"""The senses that a pun word may have. They set the ceiling of any model that chooses among them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import regex

from ..lexicon.phonemes import dictionary
from ..lexicon.sense_index import SenseIndex
from ..lexicon.sounds import SoundIndex
from ..pun_text import Unit
from ..text.function_words import FUNCTION_WORDS
from .dictionaries import Entry, IndexDictionary, WordNetDictionary

_PHRASE_REACH = 4
_IDIOM_REACH = 8
_IDIOM_GAP = 4
_CONVERTED_SENSES = 8
_COMMON_USES = 4
_CACHED_WORDS = 20_000
_OPTIONAL_PARTS = frozenset({"a", "an", "the", "one's", "oneself", "someone's", "it"})
_IDIOM_SLOTS = _OPTIONAL_PARTS | {"one", "someone", "something", "their", "is"}
_LEADING_VERBS = frozenset({"get", "have", "keep"})
_PART_BREAK = regex.compile(r"[_-]")
_CONTRACTIONS = "can't won't don't isn't i'm i'll i'd i've you're you'll he'll he's she's it's we'll we're we've let's"
GRAMMAR_WORDS = frozenset({*FUNCTION_WORDS, *_CONTRACTIONS.split()} - {"ca", "wo", "sha", "ai", "na", "ta"})
"""Words that a pun may hide although WordNet lacks most of them."""

_Nearby = Sequence[tuple[int, set[str]]]
"""The forms and lemmas of the words around one, each with its offset from it."""


class Candidate(NamedTuple):
    """One sense of one word.

    Attributes:
        entry: The sense.
        word: The form that it is a sense of: the written word, or a hidden one.
        rank: Its place among the senses of its lemma and part of speech, from 0.
        phrase_gap: For a multiword entry, how far its words lie from standing together. Else `None`.
        is_converted: Whether the word cannot be a form of it: the noun "strike" for "striking".
    """

    entry: Entry
    word: str
    rank: int = 0
    phrase_gap: int | None = None
    is_converted: bool = False

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def gloss(self) -> str:
        return self.entry.gloss

    @property
    def uses(self) -> int:
        return self.entry.uses


class SenseInventory:
    """Looks a word up in every part of speech, through its inflections and in its phrases.

    Args:
        source: NLTK's reader of WordNet, or the sense index.
    """

    def __init__(self, source: Any) -> None:
        self.dictionary = IndexDictionary(source) if isinstance(source, SenseIndex) else WordNetDictionary(source)
        self.bases = lru_cache(_CACHED_WORDS)(self.dictionary.bases)
        self.entries = lru_cache(_CACHED_WORDS)(self.dictionary.entries)

    def senses(self, units: Sequence[Unit], index: int, word: str | None = None) -> list[Candidate]:
        """Return the senses of a text's word, or of another word in its place: phrases first, then by frequency."""
        word = word or units[index].key
        entries: dict[tuple[str, str], int | None] = dict.fromkeys(self.bases(word))
        nearby = self._nearby(units, index, _PHRASE_REACH)
        for head in self._forms(word):
            for phrase in self._phrases.get(head, ()):
                if (gap := _phrase_gap(_PART_BREAK.split(phrase), head, nearby, _OPTIONAL_PARTS)) is not None:
                    entries |= {(phrase, pos): gap for pos in "nvar"}
        found = {
            entry.key: Candidate(entry, word, rank, gap)
            for (name, pos), gap in entries.items()
            for rank, entry in enumerate(self.entries(name, pos))
        }
        return sorted(found.values(), key=lambda one: (one.phrase_gap is None, -one.uses, one.rank))

    def converted_senses(self, word: str) -> list[Candidate]:
        """Return the commonest senses of a word's lemmas in the parts of speech that its ending rules out."""
        own = self.bases(word)
        entries = dict.fromkeys((base, pos) for base, _ in own for pos in "nv" if (base, pos) not in own)
        return [
            Candidate(entry, word, rank, None, True)
            for name, pos in entries
            for rank, entry in enumerate(self.entries(name, pos)[:_CONVERTED_SENSES])
        ]

    def idiom_senses(self, units: Sequence[Unit], index: int, word: str, idioms: Mapping[str, str]) -> list[Candidate]:
        """Return the sense of the longest of some glossed idioms that a word in the text's place is part of."""
        nearby, heads, found = self._nearby(units, index, _IDIOM_REACH), self._forms(word), []
        for idiom, gloss in idioms.items():
            parts = idiom.split()
            for head in (head for head in heads if head in parts and head not in _IDIOM_SLOTS):
                if (gap := _idiom_gap(parts, head, nearby)) is not None:
                    pos = "n" if parts[0] in _OPTIONAL_PARTS else "r" if parts[0] in FUNCTION_WORDS else "v"
                    found.append(Candidate(Entry.unlisted(idiom, pos, gloss), word, phrase_gap=gap))
        return sorted(found, key=lambda one: (one.phrase_gap, -len(one.name)))[:1]

    def hidden_senses(self, units: Sequence[Unit], index: int, word: str) -> list[Candidate]:
        """Return the senses of a hidden word or phrase. One that is not listed, such as "let us", is its own gloss."""
        if word not in GRAMMAR_WORDS and (senses := self.senses(units, index, word.replace(" ", "_"))):
            return [one._replace(word=word) for one in senses]
        name = regex.sub(r"\bi\b", "I", word)
        return [Candidate(Entry.unlisted(name, "r", f'heard as "{name}"'), word)]

    def frequency(self, word: str) -> int:
        """How often WordNet's tagged texts use the commonest lemma that a word is a form of."""
        return max((self._frequencies[base] for base, _ in self.bases(word)), default=0)

    @cached_property
    def sounds(self) -> SoundIndex:
        """The words that have both a pronunciation and a sense."""
        return SoundIndex(
            word for word in dictionary() if len(word) > 1 and word.isalpha() and self.dictionary.has(word)
        )

    @cached_property
    def common_sounds(self) -> SoundIndex:
        """The words of which two may be heard in one."""
        common = {word for word, uses in self._frequencies.items() if uses >= _COMMON_USES and len(word) > 2}
        return SoundIndex(sorted(word for word in common | GRAMMAR_WORDS if word in dictionary() and word[0].isalpha()))

    def _forms(self, word: str) -> list[str]:
        return list(dict.fromkeys([word, *(base for base, _ in self.bases(word))]))

    def _nearby(self, units: Sequence[Unit], index: int, reach: int) -> _Nearby:
        return [
            (place - index, {unit.form, *self._forms(unit.key)})
            for place, unit in enumerate(units)
            if 0 < abs(place - index) <= reach and unit.is_word
        ]

    @cached_property
    def _frequencies(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for key, count in self.dictionary.tag_counts().items():
            totals[key.partition("%")[0]] += count
        return totals

    @cached_property
    def _phrases(self) -> dict[str, list[str]]:
        phrases = defaultdict(list)
        for name in self.dictionary.names():
            if "_" in name or "-" in name:
                for part in set(_PART_BREAK.split(name)):
                    phrases[part].append(name)
        return phrases


@lru_cache(maxsize=2)
def shared_inventory(source: Any) -> SenseInventory:
    """Return the one inventory of a WordNet reader or a sense index, whose own indexes take a second to build."""
    return SenseInventory(source)


def _phrase_gap(parts: Sequence[str], head: str, nearby: _Nearby, optional: frozenset[str]) -> int | None:
    """How far a phrase's other words lie from their places around its head, or `None` if one is absent."""
    gaps = []
    for place, part in enumerate(parts, start=-parts.index(head)):
        if place:
            distances = [abs(offset - place) for offset, forms in nearby if part in forms]
            if distances:
                gaps.append(min(distances))
            elif part not in optional:
                return None
    return sum(gaps) if gaps else None


def _idiom_gap(parts: Sequence[str], head: str, nearby: _Nearby) -> int | None:
    """The same for an idiom. The more words of its own it has, the more a pun may bend it."""
    content = [part for part in parts if part not in FUNCTION_WORDS and part not in _IDIOM_SLOTS]
    free = _IDIOM_SLOTS - {"a", "an", "the"} if len(content) < 2 else _IDIOM_SLOTS
    if len(content) > 2 and parts[0] in _LEADING_VERBS:  # "Cold feet" are as often had as got.
        free |= {parts[0]}
    gap = _phrase_gap(parts, head, [(offset, forms - free) for offset, forms in nearby], free)
    return gap if gap is not None and gap <= min(2 * len(content) - 2, len(parts) - 1, _IDIOM_GAP) else None

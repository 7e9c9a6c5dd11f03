"""The sense index: WordNet's senses without their definitions, small enough to travel with a model.

It is one NumPy archive. A sense is a row of the first group of `Tables`, and a synset one of the second. Rows are
decoded as they are asked for, so opening it builds no dictionary.
"""

import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from .inflection import regular_bases
from .two_bits import unpack

INDEX_FILE = "sense_index.npz"
POS_LETTERS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
"""A part of speech by the digit that a sense key has for it."""

_LABEL_WORDS = 3
_RELATIONS = {"n": "a kind of", "v": "a way to", "a": "akin to", "r": "akin to"}


class Sense(NamedTuple):
    """One sense of one lemma.

    Attributes:
        key: Its sense key.
        lemma: As it is written, with its capitals and spaces.
        pos: `n`, `v`, `a` or `r`.
        uses: How often WordNet's tagged texts use it.
        synset: A number that it shares with its synonyms.
        row: Its own number in the index.
    """

    key: str
    lemma: str
    pos: str
    uses: int
    synset: int
    row: int

    @property
    def is_name(self) -> bool:
        """Whether it is written with a capital, as people, places and genera are."""
        return self.lemma != self.lemma.lower()

    @property
    def field(self) -> int:
        """The number of its lexicographer file, such as 5 for animals or 38 for verbs of motion."""
        return int(self.key.split(":")[1])


class Tables(NamedTuple):
    """What the archive holds. A list of strings is kept as the bytes of its lines.

    Attributes:
        keys: Each sense's key, by lemma, then part of speech, and then the commonest first.
        spellings: Its lemma if that has capitals, and else an empty line.
        uses: Its count in the tagged texts.
        synsets: Its synset.
        places: Its place among that synset's words.
        hypernyms: For each synset, a broader one, or -1. An adjective or adverb has its nearest relative instead.
        vectors: For each synset, what its words and definition mean, at two bits a number.
        scales: The spread of each of those numbers.
        projection: Takes a vector of the sentence encoder to their space, `(its width + 1, width)`. The last row is
            added.
        antonyms: Pairs of synsets.
        irregular: Sorted lines of a form, a part of speech and a lemma.
    """

    keys: np.ndarray
    spellings: np.ndarray
    uses: np.ndarray
    synsets: np.ndarray
    places: np.ndarray
    hypernyms: np.ndarray
    vectors: np.ndarray
    scales: np.ndarray
    projection: np.ndarray
    antonyms: np.ndarray
    irregular: np.ndarray


class _Lines:
    """The lines of a text that stays in one piece."""

    def __init__(self, data: np.ndarray) -> None:
        self._data, self._starts = data.tobytes(), np.flatnonzero(np.r_[True, data == ord("\n")]).astype(np.int32)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        return self._data[self._starts.item(row) : self._starts.item(row + 1) - 1].decode()

    def starting(self, head: str, end: str) -> range:
        """The rows that are `head` up to the character `end`, by which they are sorted."""
        first = stop = bisect_left(self, head, key=lambda line: line.partition(end)[0])
        while stop < len(self) and self[stop].startswith(head + end):
            stop += 1
        return range(first, stop)


def as_lines(lines: Sequence[str]) -> np.ndarray:
    """Return strings as `Tables` keeps them."""
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), dtype=np.uint8)


class SenseIndex:
    """Looks up words and sense keys."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._keys, self._spellings, self._irregular = map(_Lines, (tables.keys, tables.spellings, tables.irregular))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read an index, or raise `ValueError` if the file is damaged."""
        try:
            with np.load(BytesIO(path.read_bytes())) as archive:
                return cls(Tables(*(archive[name] for name in Tables._fields)))
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"{path} is damaged. Copy or download the model again.") from error

    def save(self, path: Path) -> None:
        """Write the index. The same tables always give the same bytes."""
        np.savez_compressed(path, **self.tables._asdict())

    def __reduce__(self) -> tuple[type[Self], tuple[Tables]]:
        return type(self), (self.tables,)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, row: int) -> Sense:
        name, _, rest = (key := self._keys[row]).partition("%")
        lemma = (self._spellings[row] or name).replace("_", " ")
        return Sense(key, lemma, POS_LETTERS[rest[0]], self.tables.uses.item(row), self.tables.synsets.item(row), row)

    def senses(self, lemma: str, pos: str | None = None) -> list[Sense]:
        """Return a lemma's senses, in one part of speech or all, each in WordNet's order. Case does not matter."""
        senses = map(self.__getitem__, self._keys.starting(lemma.lower().replace(" ", "_"), "%"))
        return [sense for sense in senses if pos in (None, sense.pos)]

    def bases(self, word: str) -> list[tuple[str, str]]:
        """Return the lemmas that a lower-case word is a form of, each with its part of speech."""
        irregular = [self._irregular[row].split(" ") for row in self._irregular.starting(word, " ")]
        guesses = [(word, pos) for pos in "nvar"] + [(lemma, pos) for _, pos, lemma in irregular]
        # As in WordNet, a listed form is not also taken for a regular one: "bed" is no past of "be".
        listed = {pos for _, pos, _ in irregular}
        guesses += [
            (lemma, POS_LETTERS[digit]) for lemma, digit in regular_bases(word) if POS_LETTERS[digit] not in listed
        ]
        known = {lemma: {sense.pos for sense in self.senses(lemma)} for lemma in dict(guesses)}
        return sorted(
            (one for one in dict.fromkeys(guesses) if one[1] in known[one[0]]), key=lambda one: "nvar".index(one[1])
        )

    def find(self, key: str) -> Sense | None:
        """Return the sense of a key. Editions of WordNet differ in what they add to an adjective's, so that may too."""
        senses = self.senses(key.partition("%")[0])
        found = [sense for sense in senses if sense.key == key]
        found = found or [sense for sense in senses if _without_head(sense.key) == _without_head(key)]
        return found[0] if len(found) == 1 else None

    def lemmas(self) -> Iterator[str]:
        """Yield every lemma once, in lower case and with underscores for spaces."""
        return iter(dict.fromkeys(key.partition("%")[0] for key in self.tables.keys.tobytes().decode().split()))

    def members(self, synset: int) -> list[Sense]:
        """Return the senses of a synset, its usual word first."""
        rows, starts = self._by_synset
        return [self[row] for row in rows[starts[synset] : starts[synset + 1]].tolist()] if synset >= 0 else []

    def synonyms(self, sense: Sense) -> list[str]:
        """Return the other words for a sense."""
        return [other.lemma for other in self.members(sense.synset) if other.lemma.lower() != sense.lemma.lower()]

    def hypernym(self, sense: Sense) -> Sense | None:
        """Return the usual word for what a sense is a kind of. An adjective or adverb has its nearest relative."""
        return next(iter(self.members(self.tables.hypernyms.item(sense.synset))), None)

    def antonyms(self, sense: Sense) -> list[Sense]:
        """Return the senses that are the opposite of one."""
        pairs = self.tables.antonyms
        return [one for synset in pairs[pairs[:, 0] == sense.synset, 1].tolist() for one in self.members(synset)]

    def label(self, sense: Sense) -> str:
        """Describe a sense without its definition, such as `surge, zoom (a way to rise)`."""
        own = sense.lemma.lower()
        words = ", ".join(self.synonyms(sense)[:_LABEL_WORDS])
        synset = self.tables.hypernyms.item(sense.synset)
        for _ in range(2):  # The hypernym may have no other word than this one.
            if broader := [one.lemma for one in self.members(synset) if one.lemma.lower() != own]:
                kind = f"{_RELATIONS[sense.pos]} {' or '.join(broader[: 1 if words else 2])}"
                return f"{words} ({kind})" if words else kind
            synset = self.tables.hypernyms.item(synset) if synset >= 0 else synset
        opposites = self.antonyms(sense)
        return words or (f"the opposite of {opposites[0].lemma}" if opposites else sense.lemma)

    def vectors(self, senses: Sequence[Sense]) -> np.ndarray:
        """Return what senses mean as unit vectors, `(senses, width)`. Synonyms have the same."""
        return self.synset_vectors([sense.synset for sense in senses])

    def synset_vectors(self, synsets: Sequence[int] | np.ndarray) -> np.ndarray:
        """Like `vectors`, for an array of synsets of any shape."""
        return _unit(unpack(self.tables.vectors[np.asarray(synsets, dtype=int)]) * self.tables.scales)

    def project(self, embeddings: np.ndarray) -> np.ndarray:
        """Put texts among the `vectors`, given the mean of their tokens' states in the index's sentence encoder."""
        projection = self.tables.projection.astype(np.float32)
        return _unit(_unit(embeddings) @ projection[:-1] + projection[-1])

    @cached_property
    def _by_synset(self) -> tuple[np.ndarray, np.ndarray]:
        synsets = self.tables.synsets
        return np.argsort(synsets.astype(np.int64) * 256 + self.tables.places), np.r_[0, np.bincount(synsets).cumsum()]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def _without_head(key: str) -> list[str]:
    return key.replace("%5", "%3").split(":")[:3]

"""Where the explainer looks words up: in WordNet, or in the sense index on a machine that has none."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..lexicon.inflection import regular_bases
from ..lexicon.sense_index import Sense, SenseIndex
from ..lexicon.wordnet import definition

_SPREAD = 0.9
"""How far a definition's unit vector lies from the mean of all, within the index's components."""


class Entry(NamedTuple):
    """One sense of one lemma.

    Attributes:
        key: Its sense key. An idiom or a word that WordNet lacks has nothing after the `%`.
        name: The lemma, with its capitals and spaces.
        pos: `n`, `v`, `a` or `r`.
        gloss: Its definition, or without WordNet a label.
        synset: What it shares with its synonyms.
        words: The words of that synset, with underscores for spaces.
        uses: How often WordNet's tagged texts use it.
        examples: Sentences that use it.
        broader: The words for what it is a kind of.
        kin: The synsets next to it: broader, in its group of verbs, or of a derived word.
        roots: The synsets of the adjective or noun that it is merely formed from.
    """

    key: str
    name: str
    pos: str
    gloss: str
    synset: Hashable
    words: Sequence[str]
    uses: int = 0
    examples: Sequence[str] = ()
    broader: Sequence[str] = ()
    kin: frozenset[Hashable] = frozenset()
    roots: frozenset[Hashable] = frozenset()

    @classmethod
    def unlisted(cls, name: str, pos: str, gloss: str) -> "Entry":
        """Make the one sense of an idiom or a word that WordNet lacks."""
        joined = name.replace(" ", "_")
        return cls(f"{joined}%", name, pos, gloss, joined, [joined])

    @property
    def is_listed(self) -> bool:
        """Whether WordNet has it."""
        return not self.key.endswith("%")

    @property
    def field(self) -> str:
        """The number of its lexicographer file, if it has one."""
        return self.key.partition(":")[2][:2]


class WordNetDictionary:
    """WordNet, through NLTK's reader."""

    def __init__(self, wordnet: Any) -> None:
        self.wordnet = wordnet

    def names(self) -> Iterable[str]:
        """Every lemma, in lower case and with underscores."""
        return self.wordnet.all_lemma_names()

    def tag_counts(self) -> dict[str, int]:
        """How often the tagged texts use each sense key."""
        return self.wordnet.tag_counts

    def bases(self, word: str) -> list[tuple[str, str]]:
        """Return the lemmas that a lower-case word is a form of, each with its part of speech."""
        return [(base, pos) for pos in "nvar" for base in self.wordnet._morphy(word, pos)]

    def has(self, word: str) -> bool:
        """Whether a word is a form of any lemma."""
        return any(self.wordnet._morphy(word, pos) for pos in "nvar")

    def entries(self, name: str, pos: str) -> list[Entry]:
        """Return a lemma's senses in one part of speech, in WordNet's order."""
        offsets = self.wordnet._lemma_pos_offset_map.get(name, {}).get(pos, ())
        synsets = [self.wordnet.synset_from_pos_and_offset(pos, offset) for offset in offsets]
        return [self._entry(one, pos) for synset in synsets for one in synset.lemmas() if one.name().lower() == name]

    def _entry(self, lemma: Any, pos: str) -> Entry:
        synset = lemma.synset()
        derived = [other.synset() for other in lemma.derivationally_related_forms()]
        return Entry(
            key=lemma.key(),
            name=lemma.name().replace("_", " "),
            pos=pos,
            gloss=definition(synset),
            synset=synset.name(),
            words=synset.lemma_names(),
            uses=self.wordnet.tag_counts.get(lemma.key(), 0),
            examples=synset.examples(),
            broader=[one for other in synset.hypernyms() + synset.similar_tos() for one in other.lemma_names()],
            kin=frozenset(one.name() for one in (synset, *synset.hypernyms(), *synset.verb_groups(), *derived)),
            roots=frozenset(other.synset().name() for other in lemma.pertainyms()),
        )


class IndexDictionary:
    """The sense index, with the same methods. It has no definitions, examples or derived words."""

    def __init__(self, index: SenseIndex) -> None:
        self.index = index

    def names(self) -> Iterable[str]:
        return self.index.lemmas()

    def tag_counts(self) -> dict[str, int]:
        return {one.key: one.uses for one in map(self.index.__getitem__, self.index.tables.uses.nonzero()[0].tolist())}

    def bases(self, word: str) -> list[tuple[str, str]]:
        return self.index.bases(word)

    def has(self, word: str) -> bool:
        """Like `bases`, but fast enough for every word of CMUdict, since it ignores parts of speech."""
        return word in self._forms or any(base in self._forms for base, _ in regular_bases(word))

    def entries(self, name: str, pos: str) -> list[Entry]:
        return list(map(self._entry, self.index.senses(name, pos)))

    def embedding(self, entry: Entry) -> np.ndarray | None:
        """Return about what the index's sentence encoder made of a sense's definition, unless it is unlisted."""
        if not isinstance(entry.synset, int):
            return None
        projection = self._projection
        vector = (_SPREAD * self.index.synset_vectors([entry.synset])[0] - projection[-1]) @ projection[:-1].T
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    @cached_property
    def _projection(self) -> np.ndarray:
        return self.index.tables.projection.astype(np.float32)

    @cached_property
    def _forms(self) -> set[str]:
        irregular = self.index.tables.irregular.tobytes().decode().splitlines()
        return {*self.names(), *(line.partition(" ")[0] for line in irregular)}

    def _entry(self, sense: Sense) -> Entry:
        def words(synset: int) -> list[str]:
            return [one.lemma.replace(" ", "_") for one in self.index.members(synset)]

        above = self.index.tables.hypernyms.item(sense.synset)
        return Entry(
            key=sense.key,
            name=sense.lemma,
            pos=sense.pos,
            gloss=self.index.label(sense),
            synset=sense.synset,
            words=words(sense.synset),
            uses=sense.uses,
            broader=words(above),
            kin=frozenset({sense.synset, above} - {-1}),
        )

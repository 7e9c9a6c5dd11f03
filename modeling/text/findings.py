"""What the models find in a document. A finding becomes a plain dict only where it leaves the package."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from .function_words import is_content_word

CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")

KINDS = ("indirect", "direct", "personification")
UNIT_KINDS = ("phrasal verb", "compound", "idiom")

STRIKING = 0.5
"""The salience from which a metaphor is shown as an image, and not as a worn use."""

Json = dict[str, Any]
"""An object that `json.dumps` can write."""


class Contrast(NamedTuple):
    """What BasicBERT weighed of a word.

    Attributes:
        distance: One minus the cosine of the word in context and its basic meaning. `None` without BasicMIP.
        literal_uses: How often the training texts have this form of the word literally.
        metaphorical_uses: And how often as a metaphor.
    """

    distance: float | None
    literal_uses: int
    metaphorical_uses: int


@dataclass(frozen=True, slots=True)
class WordSense:
    """One of a word's senses in WordNet."""

    lemma: str
    sense_key: str
    gloss: str
    example: str | None
    tagged_uses: int


@dataclass(frozen=True, slots=True)
class Paraphrase:
    """A literal word that could stand in a metaphor's place, inflected to fit."""

    word: str
    score: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """The two senses that a metaphor contrasts, the `reason` if one is missing, and its `paraphrases`, best first."""

    basic_sense: WordSense | None = None
    contextual_sense: WordSense | None = None
    reason: str | None = None
    paraphrases: list[Paraphrase] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Unit:
    """Several words that are judged and counted as one. Others may stand between them, as in "give it up"."""

    kind: str
    lemma: str
    start: int
    end: int


class DomainScore(NamedTuple):
    """A source domain, and the chance that a word draws on it."""

    domain: str
    score: float


@dataclass(slots=True, kw_only=True)
class Metaphor:
    """A word as the metaphor model judges it. `docs/metaphors.md` explains the fields.

    `source_domains` are the few likeliest, best first, however unlikely they are. `pun_hint` is over 0 where the
    word is worth showing to a model of puns.
    """

    word: str
    start: int
    end: int
    score: float
    pos: str | None
    novelty: float | None
    lemma: str
    salience: float | None = None
    kind: str | None = None
    signal: str | None = None
    unit: Unit | None = None
    source_domain: str | None = None
    target_domain: str | None = None
    source_domains: Sequence[DomainScore] = ()
    contrast: Contrast | None = None
    explanation: Explanation | None = None
    pun_hint: float | None = None

    @property
    def has_content(self) -> bool:
        """Whether it is a noun, verb, adjective or adverb, and none such as "have" or "there"."""
        return self.pos in (*CONTENT_TAGS, None) and is_content_word(self.word)

    def to_json(self) -> Json:
        found: Json = {"entity_group": "METAPHOR", "word": self.word, "start": self.start, "end": self.end}
        found |= {"score": self.score, "pos": self.pos, "novelty": self.novelty, "lemma": self.lemma}
        found |= {"salience": self.salience, "kind": self.kind, "signal": self.signal}
        found |= {"unit": self.unit and asdict(self.unit)}
        found |= {"source_domain": self.source_domain, "target_domain": self.target_domain}
        if self.contrast and self.explanation:
            found["explanation"] = self.contrast._asdict() | asdict(self.explanation)
        return found


def once_a_unit(metaphors: Iterable[Metaphor]) -> list[Metaphor]:
    """Return the findings that count: each word on its own, and of a unit its first content word."""
    counted: dict[Unit | int, Metaphor] = {}
    for one in metaphors:
        first = counted.setdefault(one.unit or one.start, one)
        if one.has_content and not first.has_content:
            counted[one.unit or one.start] = one
    return list(counted.values())


@dataclass(frozen=True, slots=True)
class Support:
    """A word of the text that speaks for one meaning of a pun."""

    word: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class PunSense:
    """A sense that a pun may play on. Its `score` is its chance of being one of the two."""

    lemma: str
    sense_key: str
    gloss: str
    score: float
    support: list[Support] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class PunMeaning:
    """A pun's two `senses` and all `candidates`, best first, or else the `reason` why it has none."""

    kind: str | None = None
    senses: list[PunSense] = field(default_factory=list)
    candidates: list[PunSense] = field(default_factory=list)
    reason: str | None = None


class PunGate(NamedTuple):
    """Where a metaphor model suspects puns, by which logits, and whether the rest is to be read too."""

    cues: list[int]
    hints: list[float]
    is_open: bool


class Attention(NamedTuple):
    """DANN's weights over a word's sense keys and over its phonemes."""

    senses: list[tuple[str, float]]
    phonemes: list[tuple[str, float]]


@dataclass(slots=True, kw_only=True)
class Pun:
    """The word that a pun is on. Its `score` is the chance that its passage holds a pun."""

    word: str
    start: int
    end: int
    score: float
    meaning: PunMeaning | None = None
    attention: Attention | None = None

    def to_json(self) -> Json:
        found: Json = {"entity_group": "PUN", "word": self.word, "start": self.start, "end": self.end}
        found["score"] = self.score
        if self.attention:
            found["attention"] = {
                "senses": [{"sense_key": key, "weight": weight} for key, weight in self.attention.senses],
                "phonemes": [{"phoneme": phoneme, "weight": weight} for phoneme, weight in self.attention.phonemes],
            }
        if meaning := self.meaning:
            found |= {"kind": meaning.kind, "senses": list(map(asdict, meaning.senses)), "reason": meaning.reason}
        return found

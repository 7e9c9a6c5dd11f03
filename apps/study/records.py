"""What goes into a study and what comes out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from tropes_apps.analysis.criteria import Criteria

Figure = Literal["metaphor", "pun"]

FIGURES: tuple[Figure, ...] = ("metaphor", "pun")

# These three are those of `tropes.text.findings`, which cannot be imported without torch.
KINDS = ("indirect", "direct", "personification")
UNIT_KINDS = ("phrasal verb", "compound", "idiom")
STRIKING = 0.5


@dataclass(frozen=True, kw_only=True)
class Filters(Criteria):
    """Which of a study's words are marked, and in which documents.

    The thresholds stand in for the study's own, and give way to a coder's label. The other filters narrow the
    metaphors, whoever labelled them. `documents` holds ids, and `None` means all. A trope that is not in `find` has
    no marks.
    """

    documents: frozenset[int] | None = None


EVERYTHING = Filters()


class Model(NamedTuple):
    """A model's name, which is no path, and the digest of its config and weights."""

    name: str
    identity: str


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """How texts were analysed.

    Attributes:
        models: By role: `metaphors`, `puns` and `senses`. One that did not run is left out.
        threshold: From which score a word is a metaphor, unless `Filters` has another.
        pun_threshold: The same for puns.
        explained: For how many metaphors of a text a contextual sense was chosen. `None` without `--explain`.
        versions: Of tropes and the libraries that ran the models.
        source_domains: Those that a word could be given, as `target_domains` are. An older model has none.
        density_error: The metaphor model's measured error in a text's `estimated_density`.
        domains: The user's own source domains with their examples, if they took the place of the model's.
        possible_threshold: From which score a pun that falls under a raised threshold is still a possible one.
    """

    models: Mapping[str, Model] = field(default_factory=dict)
    threshold: float = 0.5
    pun_threshold: float = 0.5
    explained: int | None = None
    versions: Mapping[str, str] = field(default_factory=dict)
    source_domains: Sequence[str] = field(default_factory=list)
    target_domains: Sequence[str] = field(default_factory=list)
    density_error: float | None = None
    domains: dict[str, list[str]] | None = None
    possible_threshold: float | None = None

    @property
    def find(self) -> tuple[str, ...]:
        return tuple(name for name in ("metaphors", "puns") if name in self.models)

    def within(self, filters: Filters) -> "Provenance":
        """Leave out the models of a trope that is not asked for."""
        explainers = {"metaphors": "meanings", "puns": "senses"}
        roles = {*filters.find, *(explainers[trope] for trope in filters.find)}
        return replace(self, models={role: model for role, model in self.models.items() if role in roles})


class Entry(NamedTuple):
    """A document without its text.

    Attributes:
        id: Its number in this study, which is never given to another.
        name: What to call it. No other document has the same.
        source: Its file, from the folder that was given.
        source_id: The file's name, or the id of a table's row.
        text_id: Documents with the same text share it, and so their decisions.
    """

    id: int
    name: str
    source: str
    source_id: str
    is_extracted: bool
    metadata: dict[str, str]
    word_count: int
    characters: int
    text_id: int


class Choice(NamedTuple):
    """All that a coder now says of a word, or of a unit whose span it has.

    It replaces what they said before; with nothing set, it withdraws that.
    """

    document: int
    start: int
    end: int
    label: bool | None = None
    kind: str | None = None
    domain: str | None = None
    note: str | None = None
    figure: Figure = "metaphor"


class Decision(NamedTuple):
    """A stored choice. It `is_blind` if it was made without sight of the model's label."""

    id: int
    text_id: int
    figure: Figure
    start: int
    end: int
    is_final: bool
    is_blind: bool
    coder: str
    label: bool | None
    kind: str | None
    domain: str | None
    note: str | None


class Verdict(NamedTuple):
    """What the decisions on a word come to. Where `label` is `None`, the model's holds.

    It `is_disputed` if coders gave different labels, and no final decision settles it.
    """

    label: bool | None = None
    kind: str | None = None
    domain: str | None = None
    decisions: tuple[Decision, ...] = ()
    is_disputed: bool = False

    @property
    def checked_by(self) -> list[str]:
        """Those who gave a label."""
        return sorted({one.coder for one in self.decisions if one.label is not None})

    @property
    def needs_settling(self) -> bool:
        """Whether it is disputed, or is a metaphor to which coders gave different kinds or domains."""
        figurative = [one for one in self.decisions if one.label is not False]
        kinds, domains = any(one.kind for one in figurative), any(one.domain for one in figurative)
        return self.is_disputed or bool(self.label and (kinds != bool(self.kind) or domains != bool(self.domain)))

    @property
    def note(self) -> str:
        """Everyone's notes, each after its coder's name."""
        return "; ".join(dict.fromkeys(f"{one.coder}: {one.note}" for one in self.decisions if one.note))


UNCHECKED = Verdict()


class Words(NamedTuple):
    """The words of whole documents, in order, as arrays of one length. Punctuation is left out.

    Attributes:
        document: `Entry.id`.
        sentence: Counted from 0 in each document.
        form: The word in small letters, as an index into `Study.spellings()`.
        lemma: Another index into those, as `signal` and `unit_lemma` are. 0 is none.
        headword: What it is counted under: its unit's lemma, or else its own.
        pos: An index into `schema.TAGS`.
        score: NaN if no metaphor model ran, as `novelty` and `salience` may be too.
        kind: The coders', or else the `model_kind`, as an index into `schema.KIND_NAMES`.
        domain: The coders' source domain, or else the `model_domain`, as an index into `domain_names`.
        target_domain: The model's, as another index into those.
        unit_kind: An index into `schema.UNIT_NAMES`. The unit runs from `unit_start` to `unit_end`.
        predicted: The model's label, at the filters' threshold.
        label: The final decision, else the coders' where they agree, else `predicted`.
        ruled: Whether the label comes from coders, and so holds at any threshold.
        eligible: Whether the word passes the filters other than the threshold.
        marked: `label` and `eligible`. This is what exports show.
        counted: `marked`, but only one word of a unit. This is what figures count.
        checked: Whether someone gave it a label.
        verdicts: For the words that have a decision, by their index.
        domain_names: For these words alone. The first is `None`.
    """

    document: NDArray[np.int64]
    sentence: NDArray[np.uint32]
    start: NDArray[np.uint32]
    end: NDArray[np.uint32]
    form: NDArray[np.uint32]
    lemma: NDArray[np.uint32]
    headword: NDArray[np.uint32]
    pos: NDArray[np.uint8]
    has_content: NDArray[np.bool_]
    score: NDArray[np.float64]
    novelty: NDArray[np.float64]
    salience: NDArray[np.float64]
    kind: NDArray[np.uint8]
    model_kind: NDArray[np.uint8]
    signal: NDArray[np.uint32]
    domain: NDArray[np.uint32]
    model_domain: NDArray[np.uint16]
    target_domain: NDArray[np.uint16]
    unit_kind: NDArray[np.uint8]
    unit_lemma: NDArray[np.uint32]
    unit_start: NDArray[np.uint32]
    unit_end: NDArray[np.uint32]
    predicted: NDArray[np.bool_]
    label: NDArray[np.bool_]
    ruled: NDArray[np.bool_]
    eligible: NDArray[np.bool_]
    marked: NDArray[np.bool_]
    counted: NDArray[np.bool_]
    checked: NDArray[np.bool_]
    verdicts: dict[int, Verdict]
    domain_names: Sequence[str | None]


class CodedUnit(NamedTuple):
    """A phrasal verb, a compound or an idiom, from its first word to its last."""

    kind: str
    lemma: str
    start: int
    end: int


class CodedWord(NamedTuple):
    """One of `Words`, with its text. It has its kind and domains whether it is `marked` or not."""

    word: str
    start: int
    end: int
    sentence: int
    lemma: str
    pos: str | None
    has_content: bool
    score: float | None
    novelty: float | None
    predicted: bool
    label: bool
    marked: bool
    kind: str | None
    domain: str | None
    verdict: Verdict
    salience: float | None
    signal: str | None
    unit: CodedUnit | None
    target_domain: str | None
    model_kind: str | None
    model_domain: str | None
    ruled: bool
    counted: bool

    @property
    def source_domain(self) -> str | None:
        return self.domain

    @property
    def span(self) -> tuple[int, int]:
        """Where it is shown: over its unit, or else alone."""
        return (self.unit.start, self.unit.end) if self.unit else (self.start, self.end)


class SupportWord(TypedDict):
    word: str
    start: int
    end: int


class ScoredWord(TypedDict):
    word: str
    score: float


class Sense(TypedDict):
    """A sense of a pun, with its `score` and `support`, or of a metaphor, with its `example` and `tagged_uses`."""

    lemma: str
    sense_key: str
    gloss: str
    score: NotRequired[float]
    support: NotRequired[list[SupportWord]]
    example: NotRequired[str | None]
    tagged_uses: NotRequired[int]


class Meaning(TypedDict):
    """A pun's two senses, or the reason why it has none."""

    kind: str | None
    senses: list[Sense]
    reason: str | None


class Evidence(TypedDict):
    """A metaphor's `explanation`, as JSON lines have it."""

    distance: float | None
    literal_uses: int
    metaphorical_uses: int
    basic_sense: Sense | None
    contextual_sense: Sense | None
    reason: str | None
    paraphrases: NotRequired[list[ScoredWord]]


class CodedPun(NamedTuple):
    """A word that the model or a coder took for a pun. One that only a coder found has no `score`.

    It is `possible` if the model came close to marking it, and no coder has rejected it.
    """

    document: int
    start: int
    end: int
    score: float | None
    meaning: Meaning | None
    marked: bool
    verdict: Verdict
    possible: bool = False


class Coverage(NamedTuple):
    """How many `words` there are, and of how many the metaphor label was `checked`, `settled` or is `disputed`."""

    words: int
    checked: int
    settled: int
    disputed: int
    by_coder: dict[str, int]

"""What a run of `tropes analyze` looks for. It is light, so that a wrong option is reported at once."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tropes_apps.analysis.criteria import Criteria, not_learned

if TYPE_CHECKING:
    from tropes.files.filters import SheetFilters
    from tropes.text.findings import Metaphor

PARTS_OF_SPEECH = {
    "NOUN": "noun",
    "VERB": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
    "ADP": "preposition",
    "PART": "particle",
    "DET": "determiner",
    "PRON": "pronoun",
    "PROPN": "name",
    "CCONJ": "conjunction",
    "NUM": "number",
    "INTJ": "interjection",
    "SYM": "symbol",
    "PUNCT": "punctuation",
    "X": "other",
}
"""The model's tags, the commonest among metaphors first, with their names in plain words."""


@dataclass(frozen=True, kw_only=True)
class Settings(Criteria):
    """Everything that changes a document's result. `docs/command-line.md` describes each as an option."""

    striking: int | None = None
    explain: bool = False
    explain_limit: int = sys.maxsize
    all_words: bool = False
    model: str = "basicbert"
    sense_model: str = "metaphor-senses"
    pun_model: str = "dann"
    gloss_model: str = "pun-gloss"
    domains: dict[str, list[str]] | None = None
    wordnet: str | None = None
    dtype: str | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        scales = (
            ("threshold", self.threshold, 0),
            ("pun-threshold", self.pun_threshold, 0),
            ("min-novelty", self.min_novelty, -1),
            ("min-salience", self.min_salience, 0),
        )
        for name, value, least in scales:
            if value is not None and not least <= value <= 1:
                raise ValueError(f"--{name} must be a number from {least} to 1, not {value:g}.")
        if self.dtype not in (None, "float32", "bfloat16", "float16"):
            raise ValueError(f"--dtype must be float32, bfloat16 or float16, not {self.dtype!r}.")
        about_metaphors = {"explain": self.explain, "all-words": self.all_words, "striking": self.striking}
        for option, is_set in (about_metaphors | {"domains": self.domains}).items():
            if is_set and "metaphors" not in self.find:
                raise ValueError(f"--{option} is about metaphors, so leave out --find puns.")
        if self.all_words and self.explain:
            raise ValueError("--explain does not go with --all-words. Leave one out.")

    @cached_property
    def sheet_filters(self) -> "SheetFilters":
        """The filters as they act on a model's words. Their class lies with the models, for `tropes evaluate`."""
        from tropes.files.filters import SheetFilters

        return SheetFilters(self.threshold, **self.narrowing())

    def keeps(self, metaphor: "Metaphor") -> bool:
        """Whether a metaphor passes the filters other than the threshold, or `ValueError` if the model cannot say."""
        for option in self.sheet_filters.unserved(metaphor):
            raise not_learned(option)
        if self.striking and metaphor.salience is None:
            raise not_learned("--striking")
        return self.sheet_filters.keeps(metaphor)

    def describe_filters(self) -> str:
        """Say in words which metaphors are kept, or nothing if all are."""
        filters = {
            f"a score of {self.threshold} or more": self.threshold is not None,
            **dict.fromkeys(self.qualities(), True),
            "content words": self.content_words,
            " or ".join(PARTS_OF_SPEECH[tag] for tag in self.pos): bool(self.pos),
        }
        return "; ".join(words for words, is_set in filters.items() if is_set)


def read_find(option: str) -> tuple[str, ...]:
    """Read `--find`."""
    names = {name.removesuffix("s") + "s" for name in option.lower().replace(",", " ").split()}
    if not names or not names <= set(Settings.find):
        raise ValueError(f"--find takes metaphors, puns or metaphors,puns, not {option!r}.")
    return tuple(name for name in Settings.find if name in names)


def read_pos(option: str) -> tuple[str, ...]:
    """Read `--pos`, which takes tags or their names: `VERB,nouns`."""
    tags = {key: tag for tag, name in PARTS_OF_SPEECH.items() for key in (tag.lower(), name, f"{name}s")}
    names = option.lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in tags]:
        raise ValueError(f"--pos knows no {unknown[0]!r}. Choose from: {', '.join(PARTS_OF_SPEECH.values())}.")
    return tuple(dict.fromkeys(tags[name] for name in names))

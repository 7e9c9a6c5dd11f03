"""The one object that a reader makes, each model annotates and a writer shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from pathlib import PurePath
from typing import Self

from .findings import Json, Metaphor, Pun, PunGate
from .sentences import count_line_breaks, split_sentences
from .words import Word, is_word, split_words


@dataclass
class Document:
    """A text with its findings. It is split once, when its `sentences` are first asked for.

    Attributes:
        text: What all offsets index.
        id: A file's name, or a table row's id.
        source: The file's path.
        is_extracted: Whether the text was taken out of markup, so that the user has no copy of it.
        metadata: The other cells of a table's row, by their columns' names.
        items: Where each item lies in the text, if it was given as a list of words.
        scored_words: Every word as the metaphor model judges it, a metaphor or not.
        metaphors: Those of them that are reported.
        puns: The puns that are reported.
        possible_puns: Those that came close. They are shown faintly, and never counted.
        pun_gate: Where puns are sought. With `None`, everywhere.
    """

    text: str
    id: str = ""
    source: str = ""
    is_extracted: bool = False
    metadata: dict[str, str] = field(default_factory=dict)
    items: list[Word] | None = None
    scored_words: list[Metaphor] = field(default_factory=list, repr=False)
    metaphors: list[Metaphor] = field(default_factory=list)
    puns: list[Pun] = field(default_factory=list)
    possible_puns: list[Pun] = field(default_factory=list)
    pun_gate: PunGate | None = field(default=None, repr=False)

    @classmethod
    def from_words(cls, items: Sequence[str]) -> Self:
        """Make a document of words that were split already. An item such as `don't` or `soared.` is split again."""
        plain = [" ".join(item.split()) for item in items]
        starts = accumulate((len(item) + 1 for item in plain), initial=0)
        spans = [Word(item, start, start + len(own)) for item, own, start in zip(items, plain, starts, strict=False)]
        return cls(" ".join(plain), items=spans)

    @property
    def label(self) -> str:
        """Names it in a message: by its file, and a row also by its id."""
        if self.source.startswith("<"):
            return "The text"
        return self.source if PurePath(self.source).name == self.id else f"{self.source}, {self.id}"

    @cached_property
    def item_words(self) -> list[list[Word]]:
        """The units of each of `items`, with their offsets in the text. An empty item has one empty unit."""
        return [
            [Word(unit, start + first, start + last) for unit, first, last in split_words(self.text[start:end])]
            or [Word("", start, start)]
            for _, start, end in self.items or ()
        ]

    @cached_property
    def sentences(self) -> list[list[Word]]:
        """Every word and punctuation mark, by sentence."""
        return list(split_sentences(self.text))

    @cached_property
    def word_count(self) -> int:
        """How many units have a letter or a digit. Links and handles are none."""
        return sum(is_word(word.text) for sentence in self.sentences for word in sentence)

    @property
    def findings(self) -> list[Metaphor | Pun]:
        """The metaphors and puns, in the order of the text."""
        return sorted([*self.metaphors, *self.puns], key=attrgetter("start"))

    def sentences_within(self, span: range) -> list[list[Word]]:
        """Return the sentences that overlap some offsets, cut down to the units that do."""
        first = bisect_right(self.sentences, span.start, key=lambda sentence: sentence[-1].end)
        stop = bisect_left(self.sentences, span.stop, key=lambda sentence: sentence[0].start)
        end, start = attrgetter("end"), attrgetter("start")
        return [
            units[bisect_right(units, span.start, key=end) : bisect_left(units, span.stop, key=start)]
            for units in self.sentences[first:stop]
        ]

    def passages(self, *, words: int) -> Iterator[list[list[Word]]]:
        """Group a paragraph's sentences into passages of up to so many units. A longer sentence stands alone."""
        passage: list[list[Word]] = []
        size = 0
        for sentence in self.sentences:
            size += len(sentence)
            if passage and (size > words or count_line_breaks(self.text[passage[-1][-1].end : sentence[0].start]) > 1):
                yield passage
                passage, size = [], len(sentence)
            passage.append(sentence)
        if passage:
            yield passage

    def to_json(self) -> Json:
        """Return the number of `words`, and the `metaphors`, `puns` and `possible_puns`."""
        names = ("metaphors", "puns", "possible_puns")
        return {"words": self.word_count} | {name: [one.to_json() for one in getattr(self, name)] for name in names}


def as_document(text: str | Document) -> Document:
    """Return a document as it is, or make one of a text."""
    if not isinstance(text, str | Document):
        hint = " For a list of words, pass is_split_into_words=True." if isinstance(text, list | tuple) else ""
        raise TypeError(f"Expected a text, not {type(text).__name__}.{hint}")
    return Document(text) if isinstance(text, str) else text

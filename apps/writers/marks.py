"""Metaphors as a reader is shown them: a unit as one mark, and an image apart from a worn use."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from tropes_apps.figures import images
from tropes_apps.study.records import STRIKING

if TYPE_CHECKING:
    from tropes.text.findings import Metaphor

_SIGNAL_REACH = 300
"""How many characters may lie between a direct metaphor and its signal."""


class Mark(NamedTuple):
    """The span of a word, or of a whole unit, and the finding that it is counted as."""

    start: int
    end: int
    metaphor: "Metaphor"

    @property
    def strength(self) -> str | None:
        """`image` or `worn`, or `None` if the model gives no salience."""
        salience = self.metaphor.salience
        return None if salience is None else "image" if salience >= STRIKING else "worn"

    @property
    def mapping(self) -> str:
        """Such as `ECONOMY as WAR`, or the source domain alone, or nothing."""
        source, target = self.metaphor.source_domain, self.metaphor.target_domain
        return f"{target} as {source}" if source and target else source or ""

    def paraphrases(self, most: int) -> list[str]:
        explanation = self.metaphor.explanation
        return [one.word for one in explanation.paraphrases[:most]] if explanation else []


def marks_of(metaphors: Iterable["Metaphor"]) -> list[Mark]:
    """Return a mark for each finding that counts, in order. One may lie within another's unit."""
    from tropes.text.findings import once_a_unit

    marks = (Mark(*images.span_of(one), one) for one in once_a_unit(metaphors))
    return sorted(marks, key=lambda mark: (mark.start, -mark.end))


def most_striking(marks: Iterable[Mark], most: int) -> list[Mark]:
    return [Mark(*images.span_of(one), one) for one in images.most_striking((mark.metaphor for mark in marks), most)]


def find_signal(text: str, signal: str | None, start: int) -> tuple[int, int] | None:
    """Return the span of a direct metaphor's signal: the last before its word, or else the first after it."""
    if not signal:
        return None
    words = re.compile(r"\b" + r"\s+".join(map(re.escape, signal.split())) + r"\b", re.IGNORECASE)
    before = list(words.finditer(text, max(0, start - _SIGNAL_REACH), start))
    found = before[-1] if before else words.search(text, start, start + _SIGNAL_REACH)
    return found and found.span()

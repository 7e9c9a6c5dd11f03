"""The metaphors that a reader notices: the most striking ones, and extended ones.

Each function takes the marks of one document, once a unit and in the order of the text.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from tropes_apps.study.records import STRIKING, CodedWord

if TYPE_CHECKING:
    from tropes.text.findings import Metaphor

Mark = TypeVar("Mark", bound="Metaphor | CodedWord")

NOTICEABLE = 0.3
"""The salience from which a word may take part in an extended metaphor."""
GAP_CHARACTERS = 300
LEAST_LEMMAS, LEAST_STRIKING = 3, 2
RULE = (
    f"An extended metaphor is a run of marks from one source domain, each with a salience of {NOTICEABLE} or more and "
    f"within {GAP_CHARACTERS} characters of the last, with at least {LEAST_LEMMAS} different lemmas, {LEAST_STRIKING} "
    f"of which have a salience of {STRIKING} or more."
)


@dataclass(frozen=True)
class Extended(Generic[Mark]):
    """A run of nearby `marks` from one source `domain`."""

    domain: str
    marks: list[Mark]

    @property
    def start(self) -> int:
        return min(span_of(mark)[0] for mark in self.marks)

    @property
    def end(self) -> int:
        return max(span_of(mark)[1] for mark in self.marks)

    @property
    def lemmas(self) -> list[str]:
        return list(dict.fromkeys(map(lemma_of, self.marks)))

    def to_json(self) -> dict[str, object]:
        """Return it as JSON lines have it. `metaphors` holds the `start` of each of its findings."""
        found = {"source_domain": self.domain, "start": self.start, "end": self.end, "lemmas": self.lemmas}
        return {**found, "metaphors": [mark.start for mark in self.marks]}


def extended_metaphors(marks: Iterable[Mark]) -> list[Extended[Mark]]:
    """Find the runs that `RULE` describes, by their starts. Those of different domains may overlap."""
    runs: list[Extended[Mark]] = []
    latest: dict[str, Extended[Mark]] = {}
    for mark in marks:
        if (domain := mark.source_domain) and (mark.salience or 0) >= NOTICEABLE:
            if domain not in latest or span_of(mark)[0] - span_of(latest[domain].marks[-1])[1] > GAP_CHARACTERS:
                latest[domain] = Extended(domain, [])
                runs.append(latest[domain])
            latest[domain].marks.append(mark)
    return [
        run
        for run in runs
        if len(run.lemmas) >= LEAST_LEMMAS and len(set(map(lemma_of, filter(_strikes, run.marks)))) >= LEAST_STRIKING
    ]


def most_striking(marks: Iterable[Mark], number: int) -> list[Mark]:
    """Return up to so many of the marks that a reader would notice, the most salient first."""
    return sorted(filter(_strikes, marks), key=lambda mark: -(mark.salience or 0))[:number]


def span_of(mark: "Metaphor | CodedWord") -> tuple[int, int]:
    """Return where a mark is shown: over its unit, or else its word."""
    whole = mark.unit or mark
    return whole.start, whole.end


def lemma_of(mark: "Metaphor | CodedWord") -> str:
    """Return what a mark is counted under: its unit's lemma, or else its own."""
    return (mark.unit or mark).lemma


def _strikes(mark: "Metaphor | CodedWord") -> bool:
    return (mark.salience or 0) >= STRIKING

"""Says what a figure rests on: which marks it counts, and how many of them people have checked."""

from collections.abc import Sequence
from typing import NamedTuple

from tropes_apps.analysis.settings import PARTS_OF_SPEECH
from tropes_apps.study.records import Filters


class Checking(NamedTuple):
    """How many of the `words` were `checked`, and how many of the `marks`. `disputed` words are not yet settled."""

    words: int
    checked: int
    marks: int
    checked_marks: int
    disputed: int
    by_coder: dict[str, int]

    @property
    def sentence(self) -> str:
        """The same in words."""
        if not self.checked:
            return "All marks are model-labelled: no word has been checked."
        coders = listed([f"{coder} ({count:,})" for coder, count in self.by_coder.items()])
        if self.checked == self.words:
            said = f"All {self.words:,} words were checked, by {coders}."
        else:
            said = (
                f"{self.checked:,} of {self.words:,} words, with {self.checked_marks:,} of the {self.marks:,} marks, "
                f"were checked by {coders}; the rest are model-labelled."
            )
        disputed = f" The model's label stands on {counted(self.disputed, 'word')} on which coders disagree."
        return said + disputed * bool(self.disputed)


def describe_filters(filters: Filters, threshold: float) -> str:
    """Say in a sentence which marks count. `threshold` is the study's own."""
    limits = {
        "content words": filters.content_words,
        listed([f"{PARTS_OF_SPEECH.get(tag, tag)}s" for tag in filters.pos]): bool(filters.pos),
        f"words with {listed(filters.qualities())}": bool(filters.qualities()),
    }
    only = ", and only ".join(words for words, is_set in limits.items() if is_set)
    used = threshold if filters.threshold is None else filters.threshold
    return f"The model marks words that score {used:g} or more" + (f"; only {only} are counted." if only else ".")


def listed(parts: Sequence[str]) -> str:
    """Join as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(number: int, noun: str) -> str:
    """Write `1 word` or `1,200 words`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"

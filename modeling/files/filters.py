"""The filters of `tropes analyze` on a model's words, and how a sheet's column `filters` records them."""

import re
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from ..text.findings import Metaphor

_NUMBER, _NAMES = r"(-?[0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?)", "([^;]+)"
_PARTS = (
    *(f"threshold {_NUMBER}", "pos ([A-Z ]+)", "(content-words)", f"min-novelty {_NUMBER}", f"min-salience {_NUMBER}"),
    *(f"kind {_NAMES}", f"domain {_NAMES}", f"target-domain {_NAMES}"),
)
_CELL = re.compile("".join(f"(?:{part}; )?" for part in _PARTS))


class SheetFilters(NamedTuple):
    """The options of `tropes analyze` that decide which words get the label 1."""

    threshold: float | None = None
    pos: tuple[str, ...] = ()
    content_words: bool = False
    min_novelty: float | None = None
    min_salience: float | None = None
    kind: tuple[str, ...] = ()
    domain: tuple[str, ...] = ()
    target_domain: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = []
        for name, value in self._asdict().items():
            if value != self._field_defaults[name]:
                values = map(quote, value) if isinstance(value, tuple) else [] if value is True else [str(value)]
                parts.append(" ".join([name.replace("_", "-"), *values]))
        return "; ".join(parts)

    @classmethod
    def from_cell(cls, text: str, place: str) -> Self:
        """Undo `str`."""
        if not (found := _CELL.fullmatch(f"{text}; " if text else "")):
            raise ValueError(f"{place} has the filters {text[:60]!r}. Keep the column filters as it was exported.")
        threshold, novelty, salience = (float(number) if number else None for number in found.group(1, 4, 5))
        pos, kind, domain, target = (tuple(map(unquote, (names or "").split())) for names in found.group(2, 6, 7, 8))
        return cls(threshold, pos, bool(found[3]), novelty, salience, kind, domain, target)

    def unserved(self, word: Metaphor) -> list[str]:
        """Name the options that need what the model has not given a word."""
        needs = {
            "--pos": self.pos and word.pos is None,
            "--min-novelty": self.min_novelty is not None and word.novelty is None,
            "--min-salience": self.min_salience is not None and word.salience is None,
            "--kind": self.kind and word.kind is None,
        }
        return [option for option, is_lacking in needs.items() if is_lacking]

    def keeps(self, word: Metaphor) -> bool:
        """Whether a word passes all but the threshold."""
        return (
            (not self.pos or word.pos in self.pos)
            and (not self.content_words or word.has_content)
            and (self.min_novelty is None or (word.novelty is not None and word.novelty >= self.min_novelty))
            and (self.min_salience is None or (word.salience is not None and word.salience >= self.min_salience))
            and (not self.kind or word.kind in self.kind)
            and (not self.domain or word.source_domain in self.domain)
            and (not self.target_domain or word.target_domain in self.target_domain)
        )

    def marks(self, word: Metaphor, *, saved_threshold: float) -> bool:
        """Whether a model's word gets the label 1, or `ValueError` if the model lacks what a filter needs."""
        # Any word may have no domain, so a model without domains is known by having no salience either.
        says_little = word.salience is None and word.source_domain is None
        if self.unserved(word) or (says_little and (self.domain or self.target_domain)):
            raise ValueError(
                f"The sheet was made with filters ({self}), and this model has not learned what they need."
            )
        return word.score >= (saved_threshold if self.threshold is None else self.threshold) and self.keeps(word)

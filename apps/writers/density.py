"""Counts a document's metaphors against its words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tropes.text.document import Document
from tropes.text.findings import once_a_unit
from tropes_apps.analysis.settings import PARTS_OF_SPEECH, Settings
from tropes_apps.figures.estimate import Estimate, estimate, terms


@dataclass
class StudiedDocument(Document):
    """A study's document. Its `estimate` comes with it, since that follows the coders too."""

    estimate: Estimate | None = None


@dataclass(frozen=True)
class Estimator:
    """Estimates a document's density under a run's filters, given the model's `density_error`."""

    settings: Settings = Settings()
    density_error: float | None = None

    def __call__(self, document: Document) -> Estimate | None:
        if isinstance(document, StudiedDocument):
            return document.estimate
        scores = np.array([word.score for word in document.scored_words], float)
        passes = np.array(list(map(self.settings.sheet_filters.keeps, document.scored_words)), bool)
        return estimate(terms(scores, passes).sum(axis=1), self.density_error)

    def cells(self, document: Document) -> dict[str, float | None]:
        """Return the keys of JSON lines and the columns of `--density`."""
        values = (None if value is None else round(value, 2) for value in self(document) or (None, None))
        return dict(zip(("estimated_density", "estimated_density_error"), values, strict=True))


def density(document: Document) -> dict[str, float]:
    """Count metaphors per 1,000 words, a unit once: `all`, and those of each part of speech that has any."""
    counts = Counter(one.pos for one in once_a_unit(document.metaphors))
    shown = {"all": counts.total()} | {tag: counts[tag] for tag in PARTS_OF_SPEECH if counts[tag]}
    return {name: round(1000 * count / max(document.word_count, 1), 2) for name, count in shown.items()}

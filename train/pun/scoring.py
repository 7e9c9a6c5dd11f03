"""Asks a saved DANN about corpus texts and prose, through the pipeline that users run."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from tropes.core.loading import load_pipeline
from tropes.eval.semeval import Row
from tropes.train.engine.calibration import best_threshold
from tropes.train.engine.loop import processes
from tropes.train.pun.data import Passage, PunText
from tropes.train.written import WrittenPun

_LOWEST_THRESHOLD = 0.5


class FalsePuns(TypedDict):
    """The `scores`, highest first, of the false puns that any threshold could report in so many `sentences`."""

    sentences: int
    scores: list[float]


class Judge:
    """A saved model's answers, before any threshold."""

    def __init__(self, checkpoint: str | Path) -> None:
        self.pipeline = load_pipeline(checkpoint, "dann", device=processes().device)
        self.pipeline.model.config.threshold = 0.0

    def answer(self, rows: Sequence[Row]) -> dict[str, tuple[float, str]]:
        """Return each corpus text's chance of holding a pun, and the id of its best word."""
        found = self.pipeline([row["words"] for row in rows], is_split_into_words=True, assume_pun=True)
        return {
            row["id"]: (best[0]["score"], row["word_ids"][best[0]["index"]]) if best else (0.0, "")
            for row, best in zip(rows, found, strict=True)
        }

    def score_texts(self, texts: Sequence[PunText]) -> list[float]:
        """Return each text's chance of holding a pun."""
        found = self.pipeline([text.as_text() for text in texts], assume_pun=True)
        return [best[0]["score"] if best else 0.0 for best in found]

    def joke_threshold(self, pairs: Sequence[WrittenPun]) -> float:
        """Return the threshold with the best F1 among puns and as many look-alikes."""
        found = self.pipeline([text for one in pairs for text in (one.text, one.look_alike)], assume_pun=True)
        return best_threshold([best[0]["score"] for best in found], [1, 0] * len(pairs))[0]

    def read_prose(self, passages: Sequence[Passage]) -> FalsePuns:
        """Read half of the passages as paragraphs and half a sentence a line, as users' files are."""
        texts = [("\n\n" if number % 2 else " ").join(passage) for number, passage in enumerate(passages)]
        scores = [finding["score"] for findings in self.pipeline(texts) for finding in findings]
        likely = sorted((score for score in scores if score >= _LOWEST_THRESHOLD), reverse=True)
        return {"sentences": sum(map(len, passages)), "scores": likely}


def prose_threshold(prose: FalsePuns, *, rate: float) -> float:
    """The lowest threshold, from 0.5 up, that gives at most `rate` false puns a sentence."""
    allowed = int(rate * prose["sentences"])
    scores = prose["scores"]
    return min(scores[allowed] + 1e-6, 1.0) if allowed < len(scores) else _LOWEST_THRESHOLD

"""Scores a metaphor pipeline on labelled sentences."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import spearmanr

from tropes.core.layers import IGNORED
from tropes.core.pipeline import Progress
from tropes.eval.machine import describe_machine
from tropes.eval.metaphor_corpora import READERS, RUNNING_TEXTS, Row, join_sentences
from tropes.eval.metaphor_corpora.vuamc import Lexical, has_vuamc, read_vuamc
from tropes.eval.metrics import LabelScores, score_labels
from tropes.eval.scoring.lexical import Compared, score_lexical, score_salience
from tropes.text.document import Document
from tropes.text.findings import Json, Metaphor
from tropes.text.words import is_word

_CALIBRATION_BINS = 10


class _Judged(NamedTuple):
    """A labelled word, and the pipeline's finding for it."""

    row: Row
    position: int
    finding: Metaphor
    predicted: int

    def gold(self, column: str) -> Any:
        return self.row[column][self.position]  # type: ignore[literal-required]


def evaluate_corpus(
    pipeline: Any, dataset: str, data: Path, *, progress: Progress | None = None, by_sentence: bool = False
) -> Json:
    """Score a pipeline on the test split of one of `READERS`.

    A model that reads passages gets a corpus of running text in passages, unless `by_sentence` is set.
    """
    words = 0 if by_sentence or dataset not in RUNNING_TEXTS else pipeline.model.config.passage_words
    rows = read_test_rows(dataset, data)
    lexical = list(chain.from_iterable(read_vuamc(data, rows))) if dataset == "vua20" and has_vuamc(data) else []
    results = evaluate_rows(pipeline, join_sentences(rows, words=words), progress=progress, lexical=lexical)
    return results | ({"note": f"VUA's texts were read in passages of up to {words} words."} if words else {})


def read_test_rows(dataset: str, data: Path) -> list[Row]:
    """Read the test split of one of `READERS`."""
    splits = READERS[dataset](data)
    if "test" not in splits:
        raise FileNotFoundError(f"{data} has no test file of {dataset}. docs/data.md says where to get it.")
    return splits["test"].to_list()


def evaluate_rows(
    pipeline: Any,
    rows: Sequence[Row],
    *,
    progress: Progress | None = None,
    is_marked: Callable[[int, int, Metaphor], bool] | None = None,
    lexical: Sequence[Lexical | None] = (),
) -> Json:
    """Score the rows' targets at the model's saved threshold, overall and in groups.

    Where the rows have them, novelty ratings and whole texts give the novelty head's rank correlation and the
    error in metaphors per 1,000 words. Those two and the calibration cover all labelled words.

    `is_marked` replaces the threshold. It is given a row's index, a word's position in it, and the word's finding.
    `lexical` has an entry for each word of all rows.
    """
    threshold = pipeline.model.config.threshold
    documents = [Document.from_words(row["words"]) for row in rows]
    pipeline.annotate(documents, threshold=0.0, progress=progress)
    marks = is_marked or (lambda index, position, finding: finding.score >= threshold)
    words = [
        _Judged(row, position, finding, int(is_word(row["words"][position]) and marks(index, position, finding)))
        for index, (row, document) in enumerate(zip(rows, documents, strict=True))
        for position, finding in enumerate(document.metaphors)
        if row["labels"][position] != IGNORED
    ]
    if not (targets := [word for word in words if word.gold("targets")]):
        raise ValueError("There is nothing to score: no word has a label.")
    literal = pipeline.model.word_counts[:, 0].tolist()
    processor = pipeline.processor
    has_literal = [literal[processor.word_rows.get(processor.row_key(word.gold("words")), 0)] > 0 for word in targets]
    results: Json = {
        **_score(targets),
        "threshold": threshold,
        "by_pos": _score_groups(targets, (word.gold("pos") for word in targets)),
        "by_genre": _score_groups(targets, (word.row["genre"] for word in targets)),
        "by_literal_example": _score_groups(targets, ("has literal" if has else "no literal" for has in has_literal)),
        "calibration": _calibration(words),
    }
    if (
        len(rated := [word for word in words if word.gold("novelty") != IGNORED]) > 2
        and pipeline.model.config.has_novelty
    ):
        correlation = spearmanr([word.finding.novelty for word in rated], [word.gold("novelty") for word in rated])
        results["novelty"] = {"spearman": float(correlation.statistic), "rated": len(rated)}
    if rated and words[0].finding.salience is not None:
        results["salience"] = score_salience([word.finding for word in words], [word.gold("novelty") for word in words])
    if any(lexical) and len(lexical) == len(words):
        pairs = zip(words, lexical, strict=True)
        results |= score_lexical(
            [Compared(one.finding, bool(one.predicted), one.row["text_id"], own) for one, own in pairs]
        )
    if len(words) == sum(len(row["words"]) for row in rows):
        results["density"] = _density(words)
    return results | {"hardware": describe_machine(pipeline.device)}


def _score(words: Sequence[_Judged]) -> LabelScores:
    return score_labels([word.predicted for word in words], [word.gold("labels") for word in words])


def _group(words: Sequence[_Judged], names: Iterable[Any]) -> dict[Any, list[_Judged]]:
    groups = defaultdict(list)
    for word, name in zip(words, names, strict=True):
        groups[name].append(word)
    return dict(sorted(groups.items()))


def _score_groups(words: Sequence[_Judged], names: Iterable[str]) -> dict[str, LabelScores]:
    groups = _group(words, (name or "unknown" for name in names))
    return {name: _score(group) for name, group in groups.items()} if groups.keys() != {"unknown"} else {}


def _calibration(words: Sequence[_Judged]) -> list[dict[str, float]]:
    """For each tenth of the scale: its number of words, their mean score, and the share that are metaphors."""
    bins = (min(int(word.finding.score * _CALIBRATION_BINS), _CALIBRATION_BINS - 1) for word in words)
    return [
        {
            "words": len(group),
            "score": float(np.mean([word.finding.score for word in group])),
            "metaphors": float(np.mean([word.gold("labels") for word in group])),
        }
        for group in _group(words, bins).values()
    ]


def _density(words: Sequence[_Judged]) -> Json:
    """Compare the metaphors per 1,000 words that the model and the labels give each text."""
    counted = [word for word in words if is_word(word.gold("words"))] or words
    texts = _group(counted, (word.row["text_id"] for word in counted)).values()
    means = [
        np.mean([(one.predicted, one.finding.score, one.gold("labels")) for one in text], axis=0) for text in texts
    ]
    found, estimated, gold = 1000 * np.array(means).T
    return {
        "texts": len(gold),
        "gold_mean": float(gold.mean()),
        "mean_error": float((found - gold).mean()),
        "mean_absolute_error": float(np.abs(found - gold).mean()),
        "estimate_mean_error": float((estimated - gold).mean()),
        "estimate_mean_absolute_error": float(np.abs(estimated - gold).mean()),
        "correlation": float(np.corrcoef(found, gold)[0, 1]) if found.std() and gold.std() else None,
    }

"""Sets a trained BasicBERT's calibration and threshold on its dev data."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from tropes.core.layers import IGNORED
from tropes.eval.metaphor_corpora import Row
from tropes.metaphor.examples import make_examples
from tropes.metaphor.modeling import BasicBertForMetaphorDetection
from tropes.text.words import is_word
from tropes.train.engine.calibration import best_threshold, fit_calibration
from tropes.train.engine.loop import processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.run_folder import update_config
from tropes.train.metaphor.task import score_examples

logger = logging.getLogger(__name__)

_ENOUGH_DEV_METAPHORS = 30
_ENOUGH_TEXTS, _LONG_TEXT = 5, 300


def calibrate(folder: Path, dev: Sequence[Row]) -> Outcome:
    """Fit the saved model's calibration on all dev words, and its threshold on the dev targets."""
    model = BasicBertForMetaphorDetection.from_pretrained(folder).to(processes().device).tuned()
    examples = make_examples(model.processor, dev)
    logits, labels, targets = score_examples(model, examples)
    if min(labels[targets].sum(), (labels == 0).sum()) < _ENOUGH_DEV_METAPHORS:
        logger.warning("The dev data is too small to set a threshold, which stays at %s.", model.config.threshold)
        return {"threshold": model.config.threshold}
    slope, intercept = fit_calibration(logits, labels)
    threshold, f1 = best_threshold(expit(slope * logits[targets] + intercept), labels[targets])
    texts = [one.text_id for one in examples for label in one.labels if label != IGNORED]
    error = _density_error(dev, texts, expit(slope * logits + intercept) - labels)
    update_config(folder, calibration=[slope, intercept], threshold=threshold, density_error=error)
    return {"threshold": threshold, "dev_f1": f1}


def _density_error(dev: Sequence[Row], texts: Sequence[str], excess: np.ndarray) -> float | None:
    """The root mean square, over texts, of the excess of scores over labels in 1,000 words."""
    sizes: Counter[str] = Counter()
    for row in dev:
        sizes[row["text_id"]] += sum(
            is_word(word) and label != IGNORED for word, label in zip(row["words"], row["labels"], strict=True)
        )
    errors = [1000 * excess[np.array(texts) == text].sum() / size for text, size in sizes.items() if size >= _LONG_TEXT]
    return round(float(np.sqrt(np.mean(np.square(errors)))), 1) if len(errors) >= _ENOUGH_TEXTS else None

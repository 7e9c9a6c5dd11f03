"""Sets a trained BasicBERT's calibration and threshold on its dev data."""

import logging
from collections.abc import Sequence
from pathlib import Path

from scipy.special import expit

from tropes.eval.metaphor_corpora import Row
from tropes.metaphor.examples import make_examples
from tropes.metaphor.modeling import BasicBertForMetaphorDetection
from tropes.train.engine.calibration import best_threshold, fit_calibration
from tropes.train.engine.loop import processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.run_folder import update_config
from tropes.train.metaphor.task import score_examples

logger = logging.getLogger(__name__)

_ENOUGH_DEV_METAPHORS = 30


def calibrate(folder: Path, dev: Sequence[Row]) -> Outcome:
    """Fit the saved model's calibration on all dev words, and its threshold on the dev targets."""
    model = BasicBertForMetaphorDetection.from_pretrained(folder).to(processes().device).tuned()
    logits, labels, targets = score_examples(model, make_examples(model.processor, dev))
    if min(labels[targets].sum(), (labels == 0).sum()) < _ENOUGH_DEV_METAPHORS:
        logger.warning("The dev data is too small to set a threshold, which stays at %s.", model.config.threshold)
        return {"threshold": model.config.threshold}
    slope, intercept = fit_calibration(logits, labels)
    threshold, f1 = best_threshold(expit(slope * logits[targets] + intercept), labels[targets])
    update_config(folder, calibration=[slope, intercept], threshold=threshold)
    return {"threshold": threshold, "dev_f1": f1}

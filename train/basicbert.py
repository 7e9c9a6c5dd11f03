"""`tropes train basicbert`."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from transformers import set_seed

from tropes.eval.metaphor_corpora import Row, read_vua18, read_vua20
from tropes.layers import IGNORED
from tropes.modeling_basicbert import BasicBertForMetaphorDetection
from tropes.train.adapters import start_model, update_config
from tropes.train.basicbert_task import BasicBertTask, make_examples, score_examples
from tropes.train.calibration import best_threshold, fit_calibration
from tropes.train.loop import fit, processes
from tropes.train.recipe import Recipe, section
from tropes.train.run_folder import close_run, fingerprint_data, open_run
from tropes.train.teaching import taught_rows

logger = logging.getLogger(__name__)

_ENOUGH_DEV_METAPHORS = 30
_ENOUGH_TEXTS = 10


@dataclass(frozen=True)
class MetaphorData:
    """The `data` section of a BasicBERT recipe.

    Attributes:
        corpus: What to read from a data folder: `vua20`, or `vua18` with its own validation file as dev data.
        dev_share: The share of each genre's words that is held out, in whole texts.
        teacher: A metaphor model to distil: a bundled name, a folder or a Hub id. A run that continues a
            trained model leaves it out.
        taught_sentences: How many sentences of SemCor the teacher labels. Each is read in one epoch only.
    """

    corpus: str = "vua20"
    dev_share: float = 0.1
    teacher: str = ""
    taught_sentences: int = 12_000


def train_basicbert(recipe: Recipe, data: Path, output: Path) -> dict[str, Any]:
    """Train or resume BasicBERT on a folder of corpora or one labelled file, and return the run's record."""
    settings = MetaphorData(**section(recipe, "data", MetaphorData))
    train, dev = load_rows(data, settings)
    name = data.name if data.is_file() else settings.corpus
    record = open_run(output, recipe, data=name, data_fingerprint=fingerprint_data([*train, *dev]))
    if "outcome" in record:
        return record
    taught: list[Row] = []
    if settings.teacher and not recipe.start_from:
        taught = taught_rows(settings.teacher, output / "prepared" / "taught", sentences=settings.taught_sentences)
    set_seed(recipe.seed)
    model = start_model(BasicBertForMetaphorDetection, recipe)
    task = BasicBertTask(model, train, dev, taught=[taught[epoch :: recipe.epochs] for epoch in range(recipe.epochs)])
    outcome = fit(task, recipe, output)
    if processes().is_main_process:
        outcome |= calibrate(output, dev) | {"dev_texts": sorted({row["text_id"] for row in dev})}
    return close_run(output, record, outcome)


def load_rows(data: Path, settings: MetaphorData) -> tuple[list[Row], list[Row]]:
    """Return the training rows and the dev rows. No test file is among them."""
    if data.is_file():
        from tropes.eval.labelled_words import read_labelled_words

        return hold_out(read_labelled_words(data).to_list(), share=settings.dev_share)
    if settings.corpus == "vua18":
        splits = read_vua18(data)
        return splits["train"].to_list(), splits["validation"].to_list()
    if settings.corpus != "vua20":
        raise ValueError(f"The recipe's data.corpus must be vua20 or vua18, not {settings.corpus!r}.")
    splits = read_vua20(data)
    if "train" not in splits:
        raise FileNotFoundError(f"{data} has neither vuamc_corpus_train.csv nor train.tsv. See docs/data.md.")
    return hold_out(splits["train"].to_list(), share=settings.dev_share)


def hold_out(rows: Sequence[Row], *, share: float) -> tuple[list[Row], list[Row]]:
    """Set whole texts aside, from each genre alike. The choice is the same for every seed.

    With only a few texts, runs of 20 sentences stand in for texts, here and in the tables.
    """
    if not 0 <= share < 1:
        raise ValueError(f"The recipe's data.dev_share must be at least 0 and under 1, not {share}.")
    if not any(label != IGNORED for row in rows for label in row["labels"]):
        raise ValueError("There is nothing to train on: no word has a label.")
    if len({row["text_id"] for row in rows}) < _ENOUGH_TEXTS:
        rows = [row | {"text_id": f"{row['text_id']}/{number // 20}"} for number, row in enumerate(rows)]
    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        sizes[row["genre"]][row["text_id"]] += sum(label != IGNORED for label in row["labels"])
    held = set()
    for texts in sizes.values():
        room = share * texts.total()
        for text in random.Random(0).sample(sorted(texts), len(texts)):
            # Take a text if that brings the total nearer to the share, and it is not all there is.
            if 0 < texts[text] < min(2 * room, texts.total()):
                held.add(text)
                room -= texts[text]
    return [row for row in rows if row["text_id"] not in held], [row for row in rows if row["text_id"] in held]


def calibrate(folder: Path, dev: Sequence[Row]) -> dict[str, Any]:
    """Fit the saved model's calibration on all dev words, and its threshold on the dev targets."""
    model = BasicBertForMetaphorDetection.from_pretrained(folder).to(processes().device)
    logits, labels, targets = score_examples(model, make_examples(model.processor, dev))
    if min(labels[targets].sum(), (labels == 0).sum()) < _ENOUGH_DEV_METAPHORS:
        logger.warning("The dev data is too small to set a threshold, which stays at %s.", model.config.threshold)
        return {"threshold": model.config.threshold}
    slope, intercept = fit_calibration(logits, labels)
    threshold, f1 = best_threshold(1 / (1 + np.exp(-slope * logits[targets] - intercept)), labels[targets])
    update_config(folder, calibration=[slope, intercept], threshold=threshold)
    return {"threshold": threshold, "dev_f1": f1}

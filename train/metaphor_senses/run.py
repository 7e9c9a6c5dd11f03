"""`tropes train metaphor-senses`: the sense index, and then each head on what the frozen encoder gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import set_seed

from tropes.core.bundled import locate
from tropes.eval.labelled.sources import is_own_data
from tropes.eval.meaning_corpora import Link, Paraphrased, read_chainnet, read_concreteness, read_munch
from tropes.eval.semcor import read_semcor
from tropes.lexicon.wordnet import load_wordnet
from tropes.metaphor_senses.configuration import DETECTOR
from tropes.metaphor_senses.interpreter import Interpreter
from tropes.metaphor_senses.modeling import MetaphorSensesForInterpretation
from tropes.train.engine.adapters import save_model, start_model
from tropes.train.engine.loop import processes
from tropes.train.engine.outcome import Outcome
from tropes.train.engine.recipe import Recipe, section
from tropes.train.engine.run_folder import RunRecord, run_once
from tropes.train.metaphor_senses.basic import fit_basic, fit_concreteness, from_chainnet, from_labels
from tropes.train.metaphor_senses.cache import in_chunks
from tropes.train.metaphor_senses.index import build_index, embed_glosses, kept_synsets
from tropes.train.metaphor_senses.paraphrases import adopt_vocabulary, fit_paraphrases, gather_cases
from tropes.train.metaphor_senses.senses import fit_senses
from tropes.train.metaphor_senses.uses import Tagged, from_examples, from_semcor, most_telling


@dataclass(frozen=True, kw_only=True)
class SensesData:
    """The recipe's `data`.

    Attributes:
        detector: The metaphor model that the result holds. No head learns from it.
        matcher: The sentence encoder that gives the index its vectors.
        semcor_words: How many words of SemCor to encode, the most telling sentences first.
        example_words: And how many of WordNet's examples.
    """

    detector: str = "basicbert"
    matcher: str = "sentence-transformers/all-MiniLM-L6-v2"
    semcor_words: int = 170_000
    example_words: int = 90_000


def train(recipe: Recipe, data: Path, output: Path) -> RunRecord:
    """Train or resume the interpreter on a folder of corpora, and return the run's record."""
    if recipe.start_from or is_own_data(data):
        raise ValueError(
            "The metaphor interpreter is made afresh, from the public corpora alone. "
            "Run `tropes train metaphor-senses` with the folder that `tropes data` fills."
        )
    if processes().num_processes > 1:
        raise ValueError("The metaphor interpreter trains only small heads, in one process. Run it without a launcher.")
    settings = section(recipe, "data", SensesData)
    locate(settings.detector)
    items, ratings = read_munch(data, test=False), read_concreteness(data)
    links = [link for link in read_chainnet(data) if not link.is_held_out]

    def work() -> Outcome:
        with torch.no_grad():
            return _fit(recipe, settings, output, items=items, links=links, ratings=ratings)

    return run_once(output, recipe, work, data="munch", rows=[*items, *links])


def _fit(
    recipe: Recipe,
    settings: SensesData,
    output: Path,
    *,
    items: Sequence[Paraphrased],
    links: Sequence[Link],
    ratings: dict[str, float],
) -> Outcome:
    set_seed(recipe.seed)
    cache, wordnet, semcor = output / "checkpoints", load_wordnet(), read_semcor()
    model = start_model(MetaphorSensesForInterpretation, recipe).eval()
    synsets = kept_synsets(wordnet)
    embeddings = embed_glosses(synsets, settings.matcher, cache / "glosses")
    index = model.processor.own_index = build_index(wordnet, synsets, embeddings, width=model.config.gloss_width)
    adopt_vocabulary(model, recipe.encoder)
    interpreter = Interpreter(model if recipe.precision == "fp32" else model.tuned())

    tagged = from_semcor(semcor, index)
    chosen = most_telling(tagged, index, words=settings.semcor_words)
    examples = from_examples(wordnet, index, chosen, words=settings.example_words)
    states = [
        in_chunks(cache / name, own, lambda chunk: _encode(interpreter, chunk), size=size)
        for name, own, size in (("semcor", chosen, 500), ("examples", examples, 1500))
        if own
    ]
    accuracy = fit_senses(model, chosen + examples, torch.from_numpy(np.concatenate(states)).float(), tagged, recipe)

    fit_concreteness(model, ratings)
    fit_basic(model, list((from_chainnet(links, index) | from_labels(index)).values()))
    rank = fit_paraphrases(model, gather_cases(interpreter, items, cache))

    model.attach(DETECTOR, model.load_part(DETECTOR, locate(settings.detector)))
    save_model(model, recipe, output)
    return Outcome(dev_scores=[accuracy, rank])


def _encode(interpreter: Interpreter, sentences: Sequence[Tagged]) -> Any:
    processor, readings = interpreter.processor, []
    for sentence in sentences:
        places = [tuple(range(use.first, use.stop)) for use in sentence.uses]
        readings += processor.read(processor.spell(processor.recase(sentence.words)), places)
    return interpreter.read(readings).numpy()

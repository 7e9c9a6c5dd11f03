"""Scores the metaphor interpreter: paraphrases on MUNCH, senses in context, and basic senses on ChainNet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from tropes.core.loading import load_pipeline
from tropes.core.pipeline import Progress
from tropes.eval.machine import describe_machine
from tropes.eval.meaning_corpora import Link, read_chainnet, read_munch, read_wsd
from tropes.lexicon.sense_index import Sense
from tropes.metaphor_senses.contrast import read_family
from tropes.metaphor_senses.spans import place_of
from tropes.text.document import Document
from tropes.text.findings import Json

Outcomes = Mapping[str, Sequence[float]]
"""What each item scored, by the name of the measure. The main one comes first."""


def evaluate_meanings(model: str, dataset: str, data: Path, *, dtype: str | None, progress: Progress | None) -> Json:
    """Score a model on one of `MEANING_CORPORA`. Only paraphrases depend on its detector, which finds their units."""
    if not data.is_dir():
        raise ValueError(f"{model} is scored on public corpora, and {data} is no folder. Get them with `tropes data`.")
    pipeline = load_pipeline(model, "metaphor-senses", dtype=dtype, with_parts=dataset == "munch")
    outcomes = MEANING_CORPORA[dataset](pipeline, data, progress)
    if not any(outcomes.values()):
        raise ValueError(f"The {dataset} in {data} has no item that training left out.")
    shares = {name: {"share": fmean(own), "items": len(own)} for name, own in outcomes.items() if own}
    return {"shares": shares, "hardware": describe_machine(pipeline.device)}


def reciprocal_rank(words: Iterable[str], answers: Sequence[str]) -> float:
    """One over the place of the first word that is an answer, or 0."""
    return next((1 / place for place, word in enumerate(words, start=1) if word.lower() in answers), 0.0)


def score_links(model: Any, links: Iterable[Link]) -> Outcomes:
    """Ask for the basic sense of each extension. The baseline is the noun's first other sense that is no name."""
    index, sources = model.processor.index, defaultdict[Sense, set[Sense]](set)
    for link in links:
        source, extension = index.find(link.source), index.find(link.extension)
        if source and extension:
            sources[extension].add(source)
    best, given, right, first = [], [], [], []
    for extension, wanted in sources.items():
        senses = index.senses(extension.lemma, extension.pos)
        family, number = read_family(model, senses), senses.index(extension)
        basic = family.basic_of(number, least=model.config.basic_threshold)
        best.append(family.senses[family.sources[number].argmax()] in wanted)
        given.append(basic is not None)
        right.append(basic in wanted)
        first.append(min((one for one in senses if one != extension), key=lambda one: one.is_name) in wanted)
    return {
        "the likeliest basic sense right": best,
        "the first other sense right": first,
        "a basic sense sure and concrete enough to be given": given,
        "basic sense right where one is given": list(compress(right, given)),
    }


def _munch(pipeline: Any, data: Path, progress: Progress | None) -> Outcomes:
    items = read_munch(data, test=True)
    results = pipeline([{"text": one.text, "start": one.start, "end": one.end} for one in items], progress=progress)
    ranks = [
        reciprocal_rank((one["word"] for one in result["paraphrases"]), item.answers)
        for item, result in zip(items, results, strict=True)
    ]
    return {
        "mean reciprocal rank": ranks,
        "a person's answer first": [rank == 1 for rank in ranks],
        "a person's answer among the ten": [rank > 0 for rank in ranks],
    }


@torch.inference_mode()
def _wsd(pipeline: Any, data: Path, progress: Progress | None) -> Outcomes:
    """As in the literature, the main figure takes each word's lemma and part of speech from the corpus."""
    items, interpreter, index = read_wsd(data), pipeline.interpreter, pipeline.processor.index
    documents = {item.text: Document(item.text) for item in items}
    places = (place_of(documents[item.text], item.start, item.end) for item in items)
    questions = [interpreter.ask(sentence, [(place, None)])[0] for sentence, place in places]
    states = interpreter.read([question.reading for question in questions])
    right = defaultdict(list)
    for number, (item, question, state) in enumerate(zip(items, questions, states, strict=True), start=1):
        wanted, listed = set(map(index.find, item.keys)), index.senses(item.lemma, item.pos)
        for name, senses in (("sense right", listed), ("sense right from the text alone", question.senses)):
            chances = interpreter.understand(question._replace(senses=senses), state).chances
            right[name].append(bool(senses) and senses[chances.argmax()] in wanted)
        right["the commonest sense right"].append(bool(listed) and listed[0] in wanted)
        if progress:
            progress(number / len(items))
    return right


def _chainnet(pipeline: Any, data: Path, progress: Progress | None) -> Outcomes:
    """A word counts if training left it out of ChainNet, and had no other label for any of its senses."""
    index, marks = pipeline.processor.index, pipeline.model.basic_head.marks
    held_out = [link for link in read_chainnet(data) if link.is_held_out]
    unseen = [link for link in held_out if not any(marks[sense.row] for sense in index.senses(link.word))]
    return score_links(pipeline.runner, unseen)


MEANING_CORPORA = {"munch": _munch, "wsd": _wsd, "chainnet": _chainnet}

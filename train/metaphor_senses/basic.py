"""Fits the head that says which senses are metaphors, and which sense each draws on."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tropes.core.layers import MASKED
from tropes.core.sense_head import FIELDS
from tropes.eval.meaning_corpora import Link
from tropes.lexicon.sense_index import Sense, SenseIndex
from tropes.metaphor_senses.candidates import source_senses
from tropes.metaphor_senses.contrast import family_inputs
from tropes.metaphor_senses.heads import EXTENDED, LITERAL, SOURCE
from tropes.metaphor_senses.paraphrases import prior
from tropes.runtime.batching import pad
from tropes.train.metaphor_senses.fitting import by_size, minimise, reset, ridge

# ChainNet has only nouns, and ten times as many words.
_LABELLED_WEIGHT = 4.0
_FORGETTING = 0.7
"""How often training hides a word's marks, so that the head also serves the words that have none."""


class Chains(NamedTuple):
    """A word's senses with all that they may draw on, the `sources` of each extension, and the `literal` ones."""

    senses: list[Sense]
    sources: Mapping[Sense, Sequence[Sense]]
    literal: Sequence[Sense]
    weight: float = 1.0


def from_chainnet(links: Iterable[Link], index: SenseIndex) -> dict[tuple[str, str], Chains]:
    """Group the links by noun. ChainNet annotates all of a word's senses, so one that extends none is literal."""
    by_word: dict[str, dict[Sense, list[Sense]]] = defaultdict(lambda: defaultdict(list))
    for link in links:
        source, extension = index.find(link.source), index.find(link.extension)
        if source and extension and not (source.is_name or extension.is_name):
            by_word[extension.lemma][extension].append(source)
    return {
        (word, "n"): Chains(senses, sources, [one for one in senses if one.pos == "n" and one not in sources])
        for word, sources in by_word.items()
        for senses in [source_senses(index, word, "n")]
    }


def from_labels(index: SenseIndex) -> dict[tuple[str, str], Chains]:
    """Read the model-labelled senses of words that are often metaphors, mostly verbs and adjectives."""
    lines = files("tropes.train").joinpath("examples/basic_senses.tsv").read_text(encoding="utf-8").splitlines()
    chains = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        senses = source_senses(index, row["lemma"], row["pos"])
        basic, literal, extended = (
            [one for one in senses if one.key.partition("%")[2].rstrip(":") in row[column].split()]
            for column in ("basic", "literal", "extended")
        )
        if basic or literal:
            sources = dict.fromkeys(extended if basic else (), basic)
            chains[row["lemma"], row["pos"]] = Chains(senses, sources, basic + literal, _LABELLED_WEIGHT)
    return chains


def fit_concreteness(model: Any, ratings: Mapping[str, float]) -> None:
    """Learn a sense's concreteness from words' ratings, each taken for the mean of its senses by their frequency."""
    index, inputs, targets = model.processor.index, [], []
    for word, rating in ratings.items():
        if senses := [sense for sense in index.senses(word) if not sense.is_name]:
            shares = prior(senses)
            fields = np.bincount([sense.field for sense in senses], shares, minlength=FIELDS)
            inputs.append(np.r_[shares @ index.vectors(senses), fields])
            targets.append([rating - 3])
    weights = ridge(torch.tensor(np.array(inputs)).float(), torch.tensor(targets), penalty=1)
    model.basic_head.concreteness_weights = weights[:, 0].contiguous()


def fit_basic(model: Any, words: Sequence[Chains], *, epochs: int = 12) -> None:
    """Fit the model's basic head, and leave it a mark on each sense that it learned from."""
    head = model.basic_head
    head.marks = torch.zeros(len(model.processor.index), dtype=torch.uint8)
    model.config.index_senses = len(head.marks)
    for word in words:
        sources = [one for own in word.sources.values() for one in own]
        for bit, senses in ((SOURCE, sources), (EXTENDED, word.sources), (LITERAL, word.literal)):
            head.marks[[one.row for one in senses]] |= bit
    groups = by_size([len(word.senses) for word in words], items=32)
    batches = [_collate(model, [words[number] for number in group]) for group in groups]

    def loss(batch: tuple[dict[str, Tensor], Tensor, Tensor, Tensor]) -> Tensor:
        inputs, labels, is_source, weights = batch
        marks = inputs["marks"] * (torch.rand(len(labels), 1) > _FORGETTING)
        figurative, sources = head(**inputs | {"marks": marks})
        told = F.binary_cross_entropy_with_logits(figurative, labels.clamp(min=0), reduction="none") * (labels >= 0)
        found = -sources.log_softmax(dim=-1).masked_fill(~is_source, MASKED).logsumexp(dim=-1) * (labels > 0)
        # A word counts by the root of its senses, or "run" would outweigh a dozen others.
        return ((told + found).sum(dim=1) / (labels >= 0).sum(dim=1).sqrt() * weights).mean()

    reset(head)
    minimise(loss, head.parameters(), batches, epochs=epochs, rate=0.005, decay=0.1)


def _collate(model: Any, words: Sequence[Chains]) -> tuple[dict[str, Tensor], Tensor, Tensor, Tensor]:
    inputs = family_inputs(model.processor, model.basic_head.marks, [word.senses for word in words])
    labels = [[1 if one in word.sources else 0 if one in word.literal else -1 for one in word.senses] for word in words]
    is_source = torch.zeros(*inputs["marks"].shape, inputs["marks"].shape[1], dtype=torch.bool)
    for own, word in zip(is_source, words, strict=True):
        for extension, sources in word.sources.items():
            own[word.senses.index(extension), list(map(word.senses.index, sources))] = True
    return inputs, pad(labels, -1, np.float32), is_source, torch.tensor([word.weight for word in words])

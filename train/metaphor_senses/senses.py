"""Fits the head that chooses a word's sense in its sentence.

Its three views of a word learn from most uses. How much to trust each, beside a sense's frequency, is then learned
on texts that they did not see. Throughout, a use is compared only with uses from other texts, as a new one will be.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from tropes.core.layers import MASKED
from tropes.lexicon.sense_index import Sense
from tropes.lexicon.two_bits import pack
from tropes.runtime.batching import pad
from tropes.train.engine.recipe import Recipe
from tropes.train.metaphor_senses.fitting import by_size, minimise, reset, ridge
from tropes.train.metaphor_senses.uses import Tagged

_HELD_OUT_ONE_IN = 6
_SHRINKAGE = 0.3
_SHARPNESS = 12


class _Usage:
    """The sum of the vectors of each synset's uses, in all and within each source."""

    def __init__(self, vectors: Tensor, synsets: Tensor, sources: Tensor, *, size: int) -> None:
        self.size, counted = size, F.pad(vectors, (0, 1), value=1)
        self.totals = torch.zeros(size, counted.shape[1]).index_add_(0, synsets, counted)
        self.pairs, numbers = (sources * size + synsets).unique(return_inverse=True)
        self.within = torch.zeros(len(self.pairs), counted.shape[1]).index_add_(0, numbers, counted)

    def elsewhere(self, synsets: Tensor, sources: Tensor) -> tuple[Tensor, Tensor]:
        """Return the unit vectors and counts of `(uses, candidates)` synsets, without each use's own source."""
        pairs = sources[:, None] * self.size + synsets
        rows = torch.searchsorted(self.pairs, pairs).clamp(max=len(self.pairs) - 1)
        sums = self.totals[synsets] - self.within[rows] * (self.pairs[rows] == pairs)[..., None]
        return F.normalize(sums[..., :-1], dim=-1) * (sums[..., -1:] > 0), sums[..., -1]


def fit_senses(
    model: Any, sentences: Sequence[Tagged], states: Tensor, semcor: Sequence[Tagged], recipe: Recipe
) -> float:
    """Fit the model's sense head, and return its accuracy on the texts that weighed its views.

    Args:
        model: With its index.
        sentences: From SemCor and from WordNet's examples.
        states: The encoder's, for each of their uses.
        semcor: All of SemCor, from which WordNet's counts come.
        recipe: For its epochs, rate and decay.
    """
    head, index = model.sense_head, model.processor.index
    uses = [(sentence, use) for sentence in sentences for use in sentence.uses]
    sense_at = cache(index.__getitem__)
    senses = [sense_at(use.row) for _, use in uses]
    texts = {sentence.source for sentence in semcor}
    held_out = {text for text in texts if zlib.crc32(text.encode()) % _HELD_OUT_ONE_IN == 0} or texts
    is_held_out = torch.tensor([sentence.source in held_out for sentence, _ in uses])
    synsets, sources = torch.tensor([one.synset for one in senses]), _numbered([one.source for one, _ in uses])

    head.centre, head.spread = states.mean(dim=0), states.std(dim=0).clamp(min=1e-6)
    states = (states - head.centre) / head.spread
    reset(head)
    lemmas, rows = _numbered([one.lemma for one in senses]), torch.tensor([one.row for one in senses])
    axes = _telling_axes(states[~is_held_out], rows[~is_held_out], lemmas[~is_held_out], model.config.usage_width)
    usage = _Usage(F.normalize(states @ axes), synsets, sources, size=len(index.tables.vectors))
    glosses = torch.from_numpy(index.vectors(senses))
    for layer, weight in (
        (head.usage, axes),
        (head.gloss, ridge(states[~is_held_out], glosses[~is_held_out], penalty=1000)),
    ):
        layer.weight.copy_(weight.T / weight.square().mean().sqrt() * 0.02)
        layer.bias.zero_()
    learned = (~is_held_out).nonzero()[:, 0].tolist()
    _fit_views(model, [senses[one] for one in learned], states[learned], sources[learned], usage, recipe)

    in_text = Counter((sentence.source, use.row) for sentence in semcor for use in sentence.uses)
    written = cache(model.processor.senses)
    cases = []
    for number in is_held_out.nonzero()[:, 0].tolist():
        sentence, (first, stop, row) = uses[number]
        own = written(tuple(word if first else word.lower() for word in sentence.words[first:stop]))
        if len(own) > 1 and senses[number] in own:
            fresh = [one._replace(uses=max(one.uses - in_text[sentence.source, one.row], 0)) for one in own]
            cases.append((number, fresh, own.index(senses[number])))
    accuracy = _weigh_views(model, cases, states, sources, usage)
    _keep_usage(model, usage)
    return accuracy


def _telling_axes(states: Tensor, senses: Tensor, lemmas: Tensor, width: int) -> Tensor:
    """Find the directions in which a lemma's senses differ most, against how much the uses of one sense do."""

    def apart(groups: Tensor) -> Tensor:
        numbers = groups.unique(return_inverse=True)[1]
        sums = torch.zeros(int(numbers.max()) + 1, states.shape[1]).index_add_(0, numbers, states)
        rest = states - (sums / numbers.bincount()[:, None])[numbers]
        return rest.T @ rest / len(states)

    within = apart(senses)
    ease = _SHRINKAGE * within.diagonal().mean() + 1e-6
    whiten = torch.linalg.inv(torch.linalg.cholesky(within + ease * torch.eye(len(within))))
    return whiten.T @ torch.linalg.eigh(whiten @ (apart(lemmas) - within) @ whiten.T)[1][:, -width:]


def _fit_views(
    model: Any, senses: Sequence[Sense], states: Tensor, sources: Tensor, usage: _Usage, recipe: Recipe
) -> None:
    head, index = model.sense_head, model.processor.index
    rivals_of = cache(lambda lemma: [one.synset for one in index.senses(lemma)])
    rivals = [rivals_of(one.lemma) for one in senses]
    vectors = torch.from_numpy(index.synset_vectors(range(len(index.tables.vectors))))
    batches = [
        (
            torch.tensor(numbers),
            pad([rivals[one] for one in numbers], -1),
            torch.tensor([(rivals[one].index(senses[one].synset), senses[one].field) for one in numbers]).T,
        )
        for numbers in by_size(list(map(len, rivals)), items=256)
    ]

    def loss(batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        numbers, synsets, (labels, fields) = batch
        context = head.project(F.dropout(states[numbers], recipe.dropout))
        used, counts = usage.elsewhere(synsets.clamp(min=0), sources[numbers])
        is_known = (counts > 0) & (synsets >= 0)
        glosses = vectors[synsets]
        by_gloss = (_SHARPNESS * glosses @ context.gloss[..., None])[..., 0].masked_fill(synsets < 0, MASKED)
        by_usage = (_SHARPNESS * used @ context.usage[..., None])[..., 0].masked_fill(~is_known, MASKED)
        own = torch.arange(len(numbers))
        # Against other words' senses too, or a definition would be learned only as far as its rivals demand.
        among_all = F.cross_entropy(_SHARPNESS * context.gloss @ glosses[own, labels].T, own)
        usage_loss = (F.cross_entropy(by_usage, labels, reduction="none") * is_known[own, labels]).mean()
        return F.cross_entropy(by_gloss, labels) + among_all / 3 + usage_loss + F.nll_loss(context.fields, fields)

    weights = [weight for layer in (head.gloss, head.usage, head.fields) for weight in layer.parameters()]
    minimise(loss, weights, batches, epochs=recipe.epochs, rate=recipe.head_learning_rate, decay=recipe.weight_decay)


def _weigh_views(
    model: Any, cases: Sequence[tuple[int, list[Sense], int]], states: Tensor, sources: Tensor, usage: _Usage
) -> float:
    head, batches = model.sense_head, []
    for group in by_size([len(own) for _, own, _ in cases], items=256):
        numbers, candidates, labels = map(list, zip(*(cases[one] for one in group), strict=True))
        inputs = model.processor.collate_senses(candidates)
        recalled = usage.elsewhere(inputs["synsets"], sources[numbers])
        features = head.evidence(head.project(states[numbers]), recalled, inputs)
        batches.append((features, inputs["candidate_mask"], torch.tensor(labels)))

    def loss(batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        return F.cross_entropy(head.weigh(*batch[:2]), batch[2])

    minimise(loss, [*head.linear.parameters(), *head.network.parameters()], batches, epochs=20, rate=0.01, decay=0.1)
    return sum(int((head.weigh(*batch[:2]).argmax(dim=1) == batch[2]).sum()) for batch in batches) / max(len(cases), 1)


def _keep_usage(model: Any, usage: _Usage) -> None:
    head, synsets = model.sense_head, usage.totals[:, -1].nonzero()[:, 0]
    packed, scales = pack(F.normalize(usage.totals[synsets, :-1]).numpy())
    head.usage_synsets = F.pad(synsets, (1, 0), value=-1).int()
    head.usage_vectors, head.usage_scales = F.pad(torch.from_numpy(packed), (0, 0, 1, 0)), torch.from_numpy(scales)
    head.usage_counts = F.pad(usage.totals[synsets, -1].clamp(max=255), (1, 0)).to(torch.uint8)
    model.config.usage_rows = len(synsets)


def _numbered(names: Sequence[str]) -> Tensor:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return torch.tensor([numbers[name] for name in names])

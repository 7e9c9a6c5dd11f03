"""Says which of its senses a word has in a sentence. The interpreters of metaphors and of puns both ask."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from ..lexicon.sense_index import Sense, SenseIndex
from ..lexicon.two_bits import unpack
from ..runtime.batching import pad
from ..runtime.tuned_encoder import PackedEncoder
from .layers import MASKED

FIELDS = 45
"""How many lexicographer files WordNet has."""
SENSE_FEATURES = 7
SIZES = ("sense_layer", "gloss_width", "usage_width", "usage_rows", "head_width")
"""The settings of a `SenseHead`."""


def small_network(inputs: int, width: int) -> nn.Sequential:
    """Weighs features into one number."""
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, 1))


class Context(NamedTuple):
    """What a word in its sentence is expected to mean, to be used like, and to be filed under."""

    gloss: Tensor
    usage: Tensor
    fields: Tensor


class SenseHead(nn.Module):
    """Scores senses by their definitions, by the uses of their synsets that training met, and by their frequency."""

    centre: Tensor
    spread: Tensor
    usage_synsets: Tensor
    usage_vectors: Tensor
    usage_scales: Tensor
    usage_counts: Tensor

    def __init__(
        self, width: int, *, sense_layer: int, gloss_width: int, usage_width: int, usage_rows: int, head_width: int
    ) -> None:
        super().__init__()
        self.depth, rows = sense_layer, usage_rows
        self.gloss = nn.Linear(width, gloss_width)
        self.usage = nn.Linear(width, usage_width)
        self.fields = nn.Linear(width, FIELDS)
        self.linear = nn.Linear(SENSE_FEATURES + 5, 1)
        self.network = small_network(SENSE_FEATURES + 5, head_width)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        # Sorted, after one row of zeros that stands for every synset without uses.
        self.register_buffer("usage_synsets", torch.full((rows + 1,), -1, dtype=torch.int32))
        self.register_buffer("usage_vectors", torch.zeros(rows + 1, usage_width // 4, dtype=torch.uint8))
        self.register_buffer("usage_scales", torch.ones(usage_width))
        self.register_buffer("usage_counts", torch.zeros(rows + 1, dtype=torch.uint8))

    def states(self, encoder: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """Return an encoder's `(batch, tokens, width)` states at the head's depth. The tuned path goes no higher."""
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
        if not isinstance(encoder, PackedEncoder):
            return encoder(**inputs, output_hidden_states=True).hidden_states[: self.depth + 1][-1]
        lower = copy.copy(encoder)
        lower.layers = encoder.layers[: self.depth]
        return lower(**inputs).last_hidden_state

    def context(self, states: Tensor) -> Context:
        """Read `(words, width)` states of the encoder."""
        return self.project((states.to(self.centre.dtype) - self.centre) / self.spread)

    def project(self, standard: Tensor) -> Context:
        """Read states that are centred and scaled already."""
        gloss, usage = (F.normalize(layer(standard), dim=-1) for layer in (self.gloss, self.usage))
        return Context(gloss, usage, self.fields(standard).log_softmax(dim=-1))

    def recall(self, synsets: Tensor) -> tuple[Tensor, Tensor]:
        """Return the unit usage vectors of synsets, and of how many uses each is the mean."""
        rows = torch.searchsorted(self.usage_synsets, synsets.int()).clamp(max=len(self.usage_synsets) - 1)
        counts = self.usage_counts[rows] * (self.usage_synsets[rows] == synsets)
        vectors = torch.from_numpy(unpack(self.usage_vectors[rows].cpu().numpy())).to(self.usage_scales)
        return F.normalize(vectors * self.usage_scales, dim=-1), counts

    def forward(self, context: Context, *, candidate_mask: Tensor, **senses: Tensor) -> Tensor:
        """Return `(words, candidates)` logits, given what `collate_senses` does."""
        return self.weigh(self.evidence(context, self.recall(senses["synsets"]), senses), candidate_mask)

    def evidence(self, context: Context, recalled: tuple[Tensor, Tensor], senses: Mapping[str, Tensor]) -> Tensor:
        """Return `(words, candidates, features)`. Training gives what is `recalled` without the word's own text."""
        (usage, counts), dtype = recalled, context.gloss.dtype
        is_known = (counts > 0).to(dtype)
        columns = [
            8 * (senses["sense_vectors"].to(dtype) @ context.gloss[..., None])[..., 0],
            8 * (usage @ context.usage[..., None])[..., 0] * is_known,
            context.fields.gather(1, senses["fields"]) / 2,
            is_known,
            counts.to(dtype).log1p() / 2,
        ]
        return torch.cat([torch.stack(columns, dim=-1), senses["sense_features"].to(dtype)], dim=-1)

    def weigh(self, evidence: Tensor, candidate_mask: Tensor) -> Tensor:
        """Turn evidence into logits."""
        return (self.linear(evidence) + self.network(evidence))[..., 0].masked_fill(~candidate_mask, MASKED)


def collate_senses(index: SenseIndex, candidates: Sequence[Sequence[Sense]]) -> dict[str, Tensor]:
    """Pad the senses of several words into the arguments of a `SenseHead`."""
    vectors = [torch.from_numpy(index.vectors(own)) for own in candidates]
    return {
        "candidate_mask": pad([[True] * len(own) for own in candidates], dtype=bool),
        "sense_vectors": pad_sequence(vectors, batch_first=True),
        "sense_features": pad_sequence([torch.tensor(sense_features(own)) for own in candidates], batch_first=True),
        "synsets": pad([[sense.synset for sense in own] for own in candidates]),
        "fields": pad([[sense.field for sense in own] for own in candidates]),
    }


def sense_features(senses: Sequence[Sense]) -> list[list[float]]:
    """Say how common each of a word's senses is, among those of its lemma and part of speech and among all."""
    totals: Counter[tuple[str, str]] = Counter()
    entries = [(sense.key.partition("%")[0], sense.pos) for sense in senses]
    ranks, counts = [], Counter[tuple[str, str]]()
    for sense, entry in zip(senses, entries, strict=True):
        ranks.append(counts[entry])
        counts[entry] += 1
        totals[entry] += sense.uses
    everything = totals.total() + len(totals) / 2
    return [
        [
            log((sense.uses + 0.5) / (totals[entry] + counts[entry] / 2)) / 2,
            log((totals[entry] + 0.5) / everything) / 2,
            log1p(sense.uses) / 2,
            log1p(totals[entry]) / 4,
            log1p(rank),
            float(rank == 0),
            float(sense.is_name),
        ]
        for sense, entry, rank in zip(senses, entries, ranks, strict=True)
    ]

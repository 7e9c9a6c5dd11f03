"""The small layers that choose among a word's senses, and among the senses that one of them may come from."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..core.layers import MASKED, VectorTable
from ..lexicon.two_bits import unpack
from .configuration import MetaphorSensesConfig
from .processing import SENSE_FEATURES

FIELDS = 45
"""How many lexicographer files WordNet has."""

SOURCE, EXTENDED, LITERAL = 1, 2, 4
"""The bits of a sense's mark: training had it as the source of a metaphor, as a metaphor, or as no metaphor."""

_SKETCH = 8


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

    def __init__(self, config: MetaphorSensesConfig) -> None:
        super().__init__()
        width, rows = config.encoder_config.hidden_size, config.usage_rows
        self.gloss = nn.Linear(width, config.gloss_width)
        self.usage = nn.Linear(width, config.usage_width)
        self.fields = nn.Linear(width, FIELDS)
        self.linear = nn.Linear(SENSE_FEATURES + 5, 1)
        self.network = small_network(SENSE_FEATURES + 5, config.head_width)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        # Sorted, after one row of zeros that stands for every synset without uses.
        self.register_buffer("usage_synsets", torch.full((rows + 1,), -1, dtype=torch.int32))
        self.register_buffer("usage_vectors", torch.zeros(rows + 1, config.usage_width // 4, dtype=torch.uint8))
        self.register_buffer("usage_scales", torch.ones(config.usage_width))
        self.register_buffer("usage_counts", torch.zeros(rows + 1, dtype=torch.uint8))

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
        """Return `(words, candidates)` logits, given what the processor's `collate_senses` does."""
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


class BasicHead(nn.Module):
    """Says of a word's senses which are metaphors, and which sense each would draw on."""

    marks: Tensor
    concreteness_weights: Tensor

    def __init__(self, config: MetaphorSensesConfig) -> None:
        super().__init__()
        single = SENSE_FEATURES + _SKETCH + 7
        self.sketch = nn.Linear(config.gloss_width, _SKETCH, bias=False)
        self.field_sketches = nn.Embedding(FIELDS, _SKETCH)
        self.figurative = small_network(single + 2, config.head_width)
        self.source = small_network(2 * single + _SKETCH + 8, 2 * config.head_width)
        self.register_buffer("marks", torch.zeros(config.index_senses, dtype=torch.uint8))
        self.register_buffer("concreteness_weights", torch.zeros(config.gloss_width + FIELDS))

    def concreteness(self, sense_vectors: Tensor, fields: Tensor) -> Tensor:
        """Estimate people's ratings of senses, from 1 for the most abstract to 5, less 3."""
        by_vector, by_field = self.concreteness_weights.float().split([sense_vectors.shape[-1], FIELDS])
        return sense_vectors @ by_vector + by_field[fields]

    def forward(
        self,
        *,
        candidate_mask: Tensor,
        sense_vectors: Tensor,
        sense_features: Tensor,
        synsets: Tensor,
        fields: Tensor,
        entries: Tensor,
        marks: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Take the senses of words, `(words, senses)`. Those of one lemma and part of speech share an entry.

        Returns:
            The logit of each being a metaphor, and `(words, senses, senses)` logits of the sense that it draws on.
        """
        dtype = self.sketch.weight.dtype
        same_entry = (entries[:, :, None] == entries[:, None]) & candidate_mask[:, None]
        concreteness = self.concreteness(sense_vectors, fields)
        most = concreteness[:, None].masked_fill(~same_entry, -3).amax(dim=-1)
        is_marked = (same_entry & (marks[:, None] > 0)).any(dim=-1)
        is_other = candidate_mask[:, None] & (synsets[:, :, None] != synsets[:, None])
        likeness = 3 * sense_vectors @ sense_vectors.mT
        facts = [
            (likeness * is_other).sum(dim=-1) / is_other.sum(dim=-1).clamp(min=1),  # The hub of a word's senses.
            concreteness,
            concreteness - most,
            is_marked,
            *(marks & bit > 0 for bit in (SOURCE, EXTENDED, LITERAL)),
        ]
        sketches = self.sketch(sense_vectors.to(dtype)) + self.field_sketches(fields)
        single = torch.cat([sense_features, torch.stack(facts, dim=-1), sketches], dim=-1)
        order = torch.arange(fields.shape[1], device=fields.device)
        relations = [
            likeness,
            likeness - likeness.masked_fill(~(is_other & same_entry), -1).amax(dim=-1, keepdim=True),
            same_entry * (order - order[:, None]).abs().log1p(),
            sense_features[:, None, :, 2] - sense_features[:, :, None, 2],
            concreteness[:, None] - concreteness[:, :, None],
            same_entry,
            fields[:, :, None] == fields[:, None],
            same_entry & (order < order[:, None]),
        ]
        sides = torch.broadcast_tensors(single[:, :, None], single[:, None])
        pairs = torch.cat([*sides, sketches[:, :, None] * sketches[:, None], torch.stack(relations, dim=-1)], dim=-1)
        alone = torch.stack([same_entry.sum(dim=-1).log1p(), most], dim=-1)
        return (
            self.figurative(torch.cat([single, alone], dim=-1).to(dtype))[..., 0].float(),
            self.source(pairs.to(dtype))[..., 0].float().masked_fill(~is_other, MASKED),
        )


class WordHead(nn.Module):
    """The encoder's own masked-language head, for the words of the vocabulary alone."""

    bias: Tensor
    dense_bias: Tensor

    def __init__(self, config: MetaphorSensesConfig) -> None:
        super().__init__()
        width = config.encoder_config.hidden_size
        self.dense = VectorTable(width, width)
        self.norm = nn.LayerNorm(width, eps=getattr(config.encoder_config, "layer_norm_eps", 1e-5))
        self.register_buffer("dense_bias", torch.zeros(width))
        self.register_buffer("bias", torch.zeros(config.vocabulary_words))

    def forward(self, states: Tensor, embeddings: Tensor) -> Tensor:
        """Turn `(..., width)` states into logits of the words whose `(words, width)` embeddings are given."""
        hidden = F.linear(states.to(self.bias.dtype), self.dense.values * self.dense.scales, self.dense_bias)
        return F.linear(self.norm(F.gelu(hidden)), embeddings.to(self.bias.dtype), self.bias).float()

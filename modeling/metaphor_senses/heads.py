"""The small layers that choose the sense that another draws on, and the words that may fill a blank."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..core.layers import MASKED, VectorTable
from ..core.sense_head import FIELDS, SENSE_FEATURES, small_network
from .configuration import MetaphorSensesConfig

SOURCE, EXTENDED, LITERAL = 1, 2, 4
"""The bits of a sense's mark: training had it as the source of a metaphor, as a metaphor, or as no metaphor."""

_SKETCH = 8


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

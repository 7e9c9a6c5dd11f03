"""DANN: Liu et al. (2021), "A Dual-Attention Neural Network for Pun Location"."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.utils import ModelOutput

from .configuration_dann import DannConfig
from .layers import IGNORED, MASKED, VectorTable, mean_loss, pool_words
from .modeling_base import TropesPreTrainedModel
from .phonemes import PHONEMES
from .pipeline_pun_location import PunLocationPipeline
from .processing_dann import DannProcessor

NO_PUN = -1
"""The label of a text without a pun."""


@dataclass
class PunLocationOutput(ModelOutput):
    """What DANN says of each text.

    Attributes:
        loss: If labels were given.
        logits: Each word's score as the pun, `(batch, words)`; very low for marks and padding.
        pun_logits: The log odds that the text holds a pun, `(batch,)`.
        sense_weights: The attention over each word's senses, `(batch, words, senses)`.
        phoneme_weights: The attention over its phonemes, `(batch, words, phonemes)`.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pun_logits: Tensor | None = None
    sense_weights: Tensor | None = None
    phoneme_weights: Tensor | None = None


class WordAttention(nn.Module):
    """Equations 1 to 3: weighs a word's senses or phonemes, and sums them.

    The paper's query is one learned vector, which weighs a word's senses alike in every sentence. Here that
    vector is the bias of a query that also reads the word in context.
    """

    def __init__(self, context_width: int, width: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, width)
        self.query = nn.Linear(context_width, width)

    def forward(self, contextual: Tensor, items: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Attend over `(batch, words, items, width)`. A word without items gets zeros, and no weights."""
        scores = (self.key(items).tanh() @ self.query(contextual)[..., None]).squeeze(-1)
        weights = scores.masked_fill(~mask, MASKED).softmax(dim=-1) * mask
        return (weights[..., None, :] @ items).squeeze(-2), weights


class DannForPunLocation(TropesPreTrainedModel):
    """Says whether a short text holds a pun, and on which word."""

    config_class = DannConfig
    processor_class = DannProcessor
    pipeline_class = PunLocationPipeline

    def __init__(self, config: DannConfig) -> None:
        super().__init__(config)
        joined = width = config.encoder_config.hidden_size
        if config.use_senses:
            self.sense_table = VectorTable(config.num_synsets, config.sense_width)
            self.sense_attention = WordAttention(width, config.sense_width)
            joined += config.sense_width + 1
        if config.use_phonemes:
            self.phoneme_embeddings = nn.Embedding(len(PHONEMES) + 1, config.phoneme_width)
            self.phoneme_attention = WordAttention(width, config.phoneme_width)
            joined += config.phoneme_width
        self.dropout = nn.Dropout(config.head_dropout)
        self.dense = nn.Linear(joined, config.head_width)
        self.classifier = nn.Linear(config.head_width, 1)
        if config.head == "choice":
            self.no_pun = nn.Linear(width, 1)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_mask: Tensor,
        candidate_mask: Tensor,
        sense_rows: Tensor,
        phoneme_ids: Tensor,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
    ) -> PunLocationOutput:
        """Score a batch from `DannProcessor`.

        Args:
            input_ids: `(batch, tokens)`.
            attention_mask: `(batch, tokens)`.
            word_mask: True where a token belongs to a word, `(batch, words, tokens)`.
            candidate_mask: True for words, false for marks and padding, `(batch, words)`.
            sense_rows: Rows of the gloss table, padded with 0, `(batch, words, senses)`.
            phoneme_ids: Padded with 0, `(batch, words, phonemes)`.
            labels: The pun word's index, -1 for no pun or -100 for no label, `(batch,)`.
            num_items_in_batch: The number of labels on all devices, from `Trainer`.
        """
        hidden = self.dropout(self.encode(input_ids, attention_mask))
        contextual = pool_words(hidden, word_mask)
        parts, sense_weights, phoneme_weights = [contextual], None, None
        if self.config.use_senses:
            rows = sense_rows[..., : self.config.max_senses]
            glosses = self.sense_table(rows).to(hidden.dtype) * self.config.sense_width**0.5
            senses, sense_weights = self.sense_attention(contextual, glosses, rows > 0)
            # A weighted mean hides how many senses there were, which says much about a word's chances.
            parts += [senses, (rows > 0).sum(dim=-1, keepdim=True).log1p().to(hidden.dtype)]
        if self.config.use_phonemes:
            embedded = F.layer_norm(self.phoneme_embeddings(phoneme_ids), (self.config.phoneme_width,))
            sounds, phoneme_weights = self.phoneme_attention(contextual, embedded, phoneme_ids > 0)
            parts.append(sounds)
        joined = F.gelu(self.dense(torch.cat(parts, dim=-1)))
        logits = self.classifier(joined).squeeze(-1).float().masked_fill(~candidate_mask, MASKED)

        if self.config.head == "choice":
            no_pun = self.no_pun(hidden[:, 0]).float()  # (batch, 1)
            pun_logits = logits.logsumexp(dim=-1) - no_pun[:, 0]
        else:
            no_pun, pun_logits = None, logits.amax(dim=-1)
        loss = None
        if labels is not None:
            loss = mean_loss(_summed_loss(logits, no_pun, candidate_mask, labels), labels, num_items_in_batch)
        return PunLocationOutput(loss, logits, pun_logits, sense_weights, phoneme_weights)


def _summed_loss(logits: Tensor, no_pun: Tensor | None, candidate_mask: Tensor, labels: Tensor) -> Tensor:
    known = labels != IGNORED
    if no_pun is not None:
        return F.cross_entropy(torch.cat([no_pun, logits], dim=1)[known], labels[known] - NO_PUN, reduction="sum")
    tags = torch.arange(logits.shape[1], device=logits.device) == labels[:, None]
    scored = candidate_mask & known[:, None]
    return F.binary_cross_entropy_with_logits(logits[scored], tags[scored].float(), reduction="sum")

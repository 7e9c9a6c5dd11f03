"""The pun-gloss classifier of Liu et al. (2021), section 3.2, with a head that chooses two senses as a pair."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, AutoModelForMaskedLM
from transformers.utils import ModelOutput, can_return_tuple

from ..core.hub_files import encoder_options
from ..core.layers import IGNORED, MASKED, mean_loss, pool_words
from ..core.modeling import EncoderStates, TropesPreTrainedModel
from ..core.sense_head import SenseHead
from ..runtime.tuned_encoder import tune_encoder, with_modules
from .configuration import FIRST_MEANING, LANGUAGE_MODEL, MATCHER, SECOND_MEANING, PunGlossConfig
from .evidence import PAIR_FEATURES, SENSE_FEATURES
from .memory import MEMORY_FEATURES
from .pipeline import PunInterpretationPipeline
from .processing import PunGlossProcessor
from .readings import READING_FEATURES


@dataclass
class PunInterpretationOutput(ModelOutput):
    """What the classifier says of each pun's candidates.

    Attributes:
        loss: If labels were given.
        logits: The cross-encoder's score of each (pun, gloss) pair, `(puns, candidates)`.
        pair_logits: The score of each two senses as the answer, `(puns, candidates, candidates)`, if the
            evidence was given. It is symmetric, and very low for what cannot be an answer.
        hidden_states: The encoder's, if they were asked for.
        attentions: Likewise.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pair_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class PairHead(nn.Module):
    """Scores two senses together, since the two best on their own are often near-synonyms."""

    def __init__(self, config: PunGlossConfig) -> None:
        super().__init__()
        width, readings = config.head_width, READING_FEATURES * bool(config.sense_head)
        self.sense = nn.Sequential(
            nn.Linear(SENSE_FEATURES + readings + MEMORY_FEATURES + 2, 2 * width),
            nn.GELU(),
            nn.Dropout(config.head_dropout),
            nn.Linear(2 * width, width + 1),
        )
        self.relation = nn.Linear(PAIR_FEATURES + 1, width + 1)
        self.pair = nn.Linear(width, 1)

    def forward(self, senses: Tensor, first: Tensor, second: Tensor, relations: Tensor) -> Tensor:
        """Score the pairs whose senses are the rows `first` and `second` of `(senses, features)`."""
        vectors = self.sense(senses)
        joined = vectors[first] + vectors[second] + self.relation(relations)  # (pairs, width + 1)
        return joined[:, 0] + self.pair(F.gelu(joined[:, 1:]))[:, 0]


class PunGlossForPunInterpretation(TropesPreTrainedModel):
    """Chooses a pun's two WordNet senses.

    A cross-encoder scores each (pun, gloss) pair. Two frozen encoders, the `matcher` and the
    `language_model`, serve `evidence`, whose features the pair head weighs together with those scores.
    """

    config_class = PunGlossConfig
    processor_class = PunGlossProcessor
    pipeline_class = PunInterpretationPipeline
    companion_classes = {"matcher": AutoModel, "language_model": AutoModelForMaskedLM}

    def __init__(self, config: PunGlossConfig) -> None:
        super().__init__(config)
        self.matcher = AutoModel.from_config(config.matcher_config, **encoder_options(config.matcher_config))
        self.language_model = AutoModelForMaskedLM.from_config(config.language_model_config)
        self.classifier = nn.Linear(config.encoder_config.hidden_size, 1)
        self.word_classifier = nn.Linear(config.encoder_config.hidden_size, 1, bias=False)
        self.pair_heads = nn.ModuleList(PairHead(config) for _ in range(config.head_members))
        if config.sense_head:
            self.sense_head = SenseHead(config.language_model_config.hidden_size, **config.sense_head)
        self.post_init()

    @classmethod
    def from_encoder(
        cls,
        name: str,
        rows: Iterable[Mapping[str, Any]] = (),
        *,
        matcher: str = MATCHER,
        language_model: str = LANGUAGE_MODEL,
        **settings: Any,
    ) -> Self:
        """Make a model to train, with any loop, on rows of a `text`, its pun `word` and its two `senses`.

        It decodes as the paper does, by the two best glosses of the written word, since only `tropes train` gathers
        the evidence that the pair head learns from.

        Args:
            name: A BERT-like encoder's Hub id or folder.
            rows: The training rows, which are only checked.
            matcher: The frozen sentence encoder.
            language_model: The frozen masked language model.
            **settings: Arguments of `PunGlossConfig`, and `layers` to keep only the encoder's lowest.
        """
        companions = {"matcher": matcher, "language_model": language_model}
        model = cls.with_new_heads(name, companions=companions, decoding="top_two", hidden_words=0, **settings)
        for unused in (model.matcher, model.language_model, model.pair_heads, model.word_classifier):
            unused.requires_grad_(False)
        return model._fit_for(rows)

    @can_return_tuple
    def forward(
        self,
        candidate_mask: Tensor,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        word_mask: Tensor | None = None,
        logits: Tensor | None = None,
        features: Tensor | None = None,
        pair_features: Tensor | None = None,
        pair_mask: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        text: None = None,
        word: None = None,
        senses: None = None,
        **options: Any,
    ) -> PunInterpretationOutput:
        """Score a batch from `PunGlossProcessor`, with or without the evidence.

        Args:
            candidate_mask: True for each pun's real candidates, `(puns, candidates)`.
            input_ids: A row for each of them, `(pairs, tokens)`.
            attention_mask: `(pairs, tokens)`.
            token_type_ids: 1 on the gloss, `(pairs, tokens)`.
            word_mask: True on the pun word, `(pairs, tokens)`.
            logits: The cross-encoder's scores if they are known already, instead of the four above.
            features: Of the evidence and then the memory, `(puns, candidates, features)`.
            pair_features: Likewise, `(puns, candidates, candidates, features)`.
            pair_mask: Which two candidates may be the answer, `(puns, candidates, candidates)`.
            labels: 0 for a wrong sense, 1 and 2 for the two meanings, -100 for none, `(puns, candidates)`.
                Without the evidence, or under `top_two`, they train the cross-encoder alone.
            num_items_in_batch: The number of labels on all devices, from `Trainer`.
            text: Never given. `Trainer` hands its collator only the columns that are named here.
            word: Likewise.
            senses: Likewise.
            **options: Those of `run_encoder`.
        """
        inner = EncoderStates()
        if logits is None:
            if input_ids is None or attention_mask is None or word_mask is None:
                raise ValueError(
                    "The model needs input_ids, attention_mask and word_mask, as its processor gives them."
                )
            hidden, inner = self.run_encoder(input_ids, attention_mask, token_type_ids=token_type_ids, **options)
            scores = self._score_pairs(hidden, word_mask)
            logits = scores.new_full(candidate_mask.shape, MASKED).masked_scatter(candidate_mask, scores)
        members = pair_logits = loss = None
        if pair_mask is not None and self.config.decoding == "top_two":
            pair_logits = (logits[:, :, None] + logits[:, None]).masked_fill(~pair_mask, MASKED)
        elif features is not None and pair_features is not None and pair_mask is not None:
            members = self._score_together(logits, features, pair_features, pair_mask)
            pair_logits = members.mean(dim=0)
        if labels is not None:
            loss = mean_loss(self._summed_loss(logits, members, labels), labels, num_items_in_batch)
        return PunInterpretationOutput(loss, logits, pair_logits, **inner)

    def _score_pairs(self, hidden: Tensor, word_mask: Tensor) -> Tensor:
        """Return the cross-encoder's `(pairs,)` logits."""
        scores = self.classifier(hidden[:, 0])
        if self.config.decoding == "pair":
            # The paper reads the first token alone. The pun word's own vector learns the task much sooner.
            scores = scores + self.word_classifier(pool_words(hidden, word_mask[:, None])[:, 0])
        return scores[:, 0].float()

    def tuned(self, *, cached: bool = False) -> Self:
        def tune(name: str) -> nn.Module:
            companion = getattr(self.processor, "companions", {}).get(name)
            key = [self.stored_as, name] if cached and self.stored_as else None
            return tune_encoder(self.get_submodule(name).base_model, companion and companion.tokenizer, key=key)

        base = {self.language_model.base_model_prefix: tune("language_model")}
        language_model = with_modules(self.language_model, **base)
        return with_modules(super().tuned(cached=cached), matcher=tune("matcher"), language_model=language_model)

    def _score_together(self, logits: Tensor, features: Tensor, pair_features: Tensor, pair_mask: Tensor) -> Tensor:
        """Return each head's `(puns, candidates, candidates)` scores. Only possible pairs are computed, once each."""
        fit = torch.stack([logits, logits.log_softmax(dim=-1)], dim=-1).clamp(-20, 20) / 2
        dtype = self.classifier.weight.dtype
        senses = torch.cat([features, fit], dim=-1).flatten(0, 1).to(dtype)
        pun, first, second = pair_mask.triu().nonzero(as_tuple=True)
        rows = [pun * logits.shape[1] + side for side in (first, second)]
        relations = pair_features[pun, first, second].to(dtype)
        scores = torch.stack([head(senses, *rows, relations) for head in self.pair_heads]).float()
        members = scores.new_full((len(scores), *pair_mask.shape), MASKED)
        members[:, pun, first, second] = members[:, pun, second, first] = scores
        return members

    def _summed_loss(self, logits: Tensor, members: Tensor | None, labels: Tensor) -> Tensor:
        known, meanings = labels != IGNORED, labels.clamp(min=0).long()
        if self.config.decoding == "top_two":
            return F.binary_cross_entropy_with_logits(logits[known], (meanings[known] > 0).float(), reduction="sum")
        if members is None:
            chances, right = logits.log_softmax(dim=-1)[None], meanings > 0
        else:
            right = (meanings & FIRST_MEANING > 0)[:, :, None] & (meanings & SECOND_MEANING > 0)[:, None]
            chances, right = (members.flatten(2).log_softmax(dim=-1), (right & (members[0] > MASKED)).flatten(1))
        # Any right answer will do. A pun with none among its candidates teaches nothing.
        return -(chances.masked_fill(~right, MASKED).logsumexp(dim=-1) * right.any(dim=-1)).mean(dim=0).sum()

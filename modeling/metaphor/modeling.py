"""BasicBERT: Li et al. (2023), "Metaphor Detection via Explicit Basic Meanings Modelling"."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.utils import ModelOutput, can_return_tuple

from ..core.layers import IGNORED, VectorTable, mean_loss, pool_words
from ..core.modeling import TropesPreTrainedModel
from ..core.processing import Tokens
from ..runtime.batching import map_batches, pad
from ..runtime.fast_linear import side_by_side
from ..runtime.tuned_encoder import PackedEncoder
from ..text.language import likely_language
from .configuration import POS_TAGS, BasicBertConfig
from .examples import make_examples, read_rows
from .facets import Facets, facet_inputs
from .lone_words import LoneWordEstimate
from .pipeline import MetaphorPipeline
from .processing import BasicBertProcessor
from .spelling import spell
from .tables import Follower, extend_lexicon, fit_projection

_COUNT_FEATURES = 10
_CACHED_WORDS = 50_000
_RARE_USES = 3


@dataclass
class MetaphorOutput(ModelOutput):
    """What BasicBERT says of each word. Every tensor but the loss starts `(batch, words)`.

    Attributes:
        loss: The weighted sum of the three heads' losses, if labels were given.
        logits: Equation 5 before its sigmoid, and before calibration.
        pos_logits: Scores for `POS_TAGS`.
        novelty: From -1, worn out, to 1, fresh. It has a meaning only for metaphors.
        word_vectors: The word in context, projected as the tables are.
        basic_vectors: The basic meaning that it was compared with.
        aggregated_vectors: The word alone.
        hidden_states: The encoder's, if they were asked for.
        attentions: Likewise.
        facets: The logits of the facets, which `model.facets.apart` divides. Training gives none.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    pos_logits: Tensor | None = None
    novelty: Tensor | None = None
    word_vectors: Tensor | None = None
    basic_vectors: Tensor | None = None
    aggregated_vectors: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    facets: Tensor | None = None


class Comparison(nn.Module):
    """One of equations 2 to 4: a word in context against one other vector."""

    def __init__(self, config: BasicBertConfig) -> None:
        super().__init__()
        self.contrasts = config.head == "contrast"
        others = config.table_width * (3 if self.contrasts else 1) + _COUNT_FEATURES
        self.dense = nn.Linear(config.encoder_config.hidden_size + others, config.head_width)

    def forward(self, contextual: Tensor, projected: Tensor, other: Tensor, counts: Tensor) -> Tensor:
        if not self.contrasts:
            return self.dense(torch.cat([contextual, other, counts], dim=-1))
        # Linear as the paper has it, `other` could add only a bias a word, and would contrast nothing.
        features = [contextual, other, projected * other, (projected - other).abs(), counts]
        return F.gelu(side_by_side([self.dense], torch.cat(features, dim=-1))[0])


class BasicBertForMetaphorDetection(TropesPreTrainedModel):
    """Scores every word of a sentence in one encoder pass.

    The paper encodes literal examples and the lone word anew for every target. Here both are looked up in
    tables that training fills, and only a word that the tables lack is encoded alone, once.
    """

    config_class = BasicBertConfig
    processor_class = BasicBertProcessor
    pipeline_class = MetaphorPipeline

    def __init__(self, config: BasicBertConfig) -> None:
        super().__init__(config)
        width = config.encoder_config.hidden_size
        # Set from the principal components before training and then fixed, so that stored vectors stay valid.
        self.projection = nn.Linear(width, config.table_width)
        self.basic_table = VectorTable(config.num_words, config.table_width)
        self.aggregated_table = VectorTable(config.num_words, config.table_width)
        self.register_buffer("word_counts", torch.zeros(config.num_words, 2, dtype=torch.int32))
        self.register_buffer("stem_counts", torch.zeros(config.num_stems, 2, dtype=torch.int32))
        used = {"basic_mip": config.use_basic_mip, "amip": config.use_amip, "spv": config.use_spv}
        self.comparisons = nn.ModuleDict({name: Comparison(config) for name, on in used.items() if on})
        self.dropout = nn.Dropout(config.head_dropout)
        joined = width + _COUNT_FEATURES + len(self.comparisons) * config.head_width
        self.classifier = nn.Linear(joined, 1)
        self.novelty_head = nn.Linear(joined, 1)
        self.pos_head = nn.Linear(width, len(POS_TAGS))
        self.facets = Facets(config)
        self._lone_words: dict[Tokens, Tensor] = {}
        self._estimate: LoneWordEstimate | None = None
        self._follower: Follower | None = None
        self.post_init()

    @classmethod
    def from_encoder(cls, name: str, rows: Iterable[Mapping[str, Any]], **settings: Any) -> Self:
        """Make a model to train, with any loop, on rows of `tokens` and `labels`. Its tables follow by themselves.

        Args:
            name: A BERT-like encoder's Hub id or folder.
            rows: The training sentences. A label is 1, 0, or -100 for none. A `text_id` may tell their texts apart.
            **settings: Arguments of `BasicBertConfig`, and `layers` to keep only the encoder's lowest.
        """
        rows = read_rows(rows)
        if not any(label != IGNORED for row in rows for label in row["labels"]):
            raise ValueError("There is nothing to train on: no word has a label.")
        settings = {"has_pos": False, "has_novelty": False, **settings}
        model = cls.with_new_heads(name, **settings)
        if "calibration" not in settings:  # Takes the loss's weight back out, and keeps the decision where it was.
            weight = model.config.metaphor_weight
            model.config.calibration = [1.0, -math.log(weight)]
            model.config.threshold = settings.get("threshold", 1 / (1 + weight))
        if "languages" not in settings:
            model.config.languages = [likely_language(" ".join(word for row in rows for word in row["words"]))]
        model.projection.requires_grad_(False)
        extend_lexicon(model, rows)
        examples = make_examples(model.processor, rows)
        with torch.no_grad():
            fit_projection(model.eval(), examples)
        model._follower = Follower(model, examples)
        return model

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_mask: Tensor,
        word_rows: Tensor,
        stem_rows: Tensor,
        basic_vectors: Tensor | None = None,
        counts: Tensor | None = None,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        tokens: None = None,
        words: None = None,
        **options: Any,
    ) -> MetaphorOutput:
        """Score a batch from `BasicBertProcessor`.

        Args:
            input_ids: `(batch, tokens)`.
            attention_mask: `(batch, tokens)`.
            word_mask: True where a token belongs to a word, `(batch, words, tokens)`.
            word_rows: Each word's row in the tables, or 0, `(batch, words)`.
            stem_rows: Its stem's row, likewise.
            basic_vectors: Used instead of the table's, `(batch, words, table_width)`. Training passes these
                and `counts` with the sentence's own text left out, which would give the label away.
            counts: The word's literal and metaphorical uses, then its stem's, `(batch, words, 4)`.
            labels: 1 for a metaphor, 0 for a literal word and -100 for neither, `(batch, words)`. A
                teacher's score may stand for a label.
            num_items_in_batch: The number of labels on all devices, from `Trainer`.
            tokens: Never given. `Trainer` hands its collator only the columns that are named here.
            words: Likewise.
            **options: Those of `run_encoder`; `pos_labels`, which index `POS_TAGS`; and `novelty_labels`. Were the
                two named above, `Trainer` would evaluate no batch that lacks them.
        """
        pos_labels, novelty_labels = options.pop("pos_labels", None), options.pop("novelty_labels", None)
        entries = None
        if self.training and labels is not None and counts is None:
            entries, basic_vectors, counts = self._from_other_texts(input_ids, attention_mask, word_rows, stem_rows)
        tap = self.config.encoder_config.num_hidden_layers * 2 // 3 if self.facets and not self.training else None
        hidden, inner = self.run_encoder(input_ids, attention_mask, tap=tap, **options)
        contextual = pool_words(hidden, word_mask)  # Equation 1: (batch, words, width)
        projected = self.project(contextual)
        if counts is None:
            counts = self.counts(word_rows, stem_rows)
        if basic_vectors is None:
            basic_vectors = self.basic_table(word_rows)
        aggregated = self._aggregated(input_ids, attention_mask, word_mask, word_rows).to(projected.dtype)
        # With no literal example, BasicMIP falls back on the word alone (section 3).
        basic = torch.where(counts[..., :1] > 0, basic_vectors.to(projected.dtype), aggregated)
        sentence = self.project(hidden[:, :1]).expand_as(projected)
        others = {"basic_mip": basic, "amip": aggregated, "spv": sentence}

        features = _count_features(counts).to(contextual.dtype) * self.config.use_word_counts
        contextual = self.dropout(contextual)
        compared = [
            compare(contextual, projected, others[name], features) for name, compare in self.comparisons.items()
        ]
        joined = torch.cat([contextual, features, *compared], dim=-1)
        logits = self.classifier(joined).squeeze(-1).float()  # Equation 5
        pos_logits = self.pos_head(contextual).float()
        novelty = self.novelty_head(joined).squeeze(-1).float().div(4).tanh()
        facets = None
        if (middle := inner.pop("tapped", None)) is not None:
            alone, middle = (pool_words(one, word_mask) for one in (self.get_input_embeddings()(input_ids), middle))
            verdicts = torch.stack([self.scores(logits), novelty], dim=-1)
            facets = self.facets(facet_inputs(alone, middle, contextual, verdicts, word_mask.any(dim=-1)))
        if "partner" in self.config.parts:
            second = self._ask_partner(input_ids, attention_mask, word_mask, word_rows, stem_rows)
            logits, facets = logits + self.config.partner_weight * second.logits, second.facets

        loss = None
        if labels is not None:
            total = self._summed_loss(logits, labels, pos_logits, pos_labels, novelty, novelty_labels)
            loss = mean_loss(total, labels, num_items_in_batch)
            if self._follower and entries is not None:
                self._follower.learn(entries, labels, projected)
        return MetaphorOutput(loss, logits, pos_logits, novelty, projected, basic, aggregated, facets=facets, **inner)

    @property
    def facet_model(self) -> Self:
        """The model whose facets, domains and lexicon the `facets` of an output go by."""
        return self.partner if "partner" in self.config.parts else self

    def scores(self, logits: Tensor) -> Tensor:
        """Turn `logits` into the calibrated chances that the pipeline shows."""
        slope, intercept = self.config.calibration
        return (logits * slope + intercept).sigmoid()

    def counts(self, word_rows: Tensor, stem_rows: Tensor) -> Tensor:
        """Each word's literal and metaphorical uses in training, then its stem's, `(batch, words, 4)`."""
        return torch.cat([self.word_counts[word_rows], self.stem_counts[stem_rows]], dim=-1)

    def project(self, hidden: Tensor) -> Tensor:
        """Bring encoder states into the space of the tables, where every vector has the same length."""
        return F.layer_norm(side_by_side([self.projection], hidden)[0], (self.config.table_width,))

    @torch.no_grad()
    def encode_alone(self, words: Sequence[Tokens], *, first: int, last: int) -> Tensor:
        """Return the aggregated vectors of words, `(words, table_width)`, given the two enclosing tokens."""

        def run(batch: list[Tokens]) -> Tensor:
            padding = self.config.encoder_config.pad_token_id or 0
            input_ids = pad([(first, *word, last) for word in batch], padding).to(self.device)
            lengths = torch.tensor([len(word) for word in batch], device=self.device)[:, None]
            positions = torch.arange(input_ids.shape[1], device=self.device)
            hidden = self.encode(input_ids, (positions < lengths + 2).long())
            inside = (positions > 0) & (positions <= lengths)
            return self.project(pool_words(hidden, inside[:, None])[:, 0]).float()

        return torch.stack(map_batches(run, words, [len(word) + 2 for word in words]))

    def remember_words(self, words: Sequence[Tokens], *, first: int, last: int) -> list[Tensor]:
        """Encode words that the tables lack. `forward` does so by itself, but in smaller, slower batches."""
        known = self._lone_words = self._lone_words if len(self._lone_words) <= _CACHED_WORDS else {}
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            vectors = self._estimate(new) if self._estimate else self.encode_alone(new, first=first, last=last)
            known.update(zip(new, vectors.cpu(), strict=True))
        return [known[word] for word in words]

    def tuned(self, *, cached: bool = False) -> Self:
        stand_in = super().tuned(cached=cached)
        if not (self.config.reads_words_alone and self.processor and isinstance(stand_in.encoder, PackedEncoder)):
            return stand_in
        # The words that a table lacks are most like its rare ones.
        rows = (self.word_counts[1:].sum(dim=1) <= _RARE_USES).nonzero()[:, 0] + 1
        if len(rows) > 4 * self.config.encoder_config.hidden_size:
            known = self.processor.lexicon["words"]
            words = self.processor.tokenize([spell(known[row - 1]) for row in rows.tolist()])
            stand_in._estimate = LoneWordEstimate(
                self.encoder.get_input_embeddings(), words, self.aggregated_table(rows)
            )
        return stand_in

    def train(self, mode: bool = True) -> Self:
        self._lone_words = {}
        if self._follower and not mode:
            self._follower.write(self)
        return super().train(mode)

    def load_state_dict(self, *args: Any, **options: Any) -> Any:
        if self._follower:  # As when `Trainer` resumes, or goes back to its best checkpoint.
            self._follower.weights_were_loaded = True
        return super().load_state_dict(*args, **options)

    def save_pretrained(self, save_directory: str | Path, *args: Any, **options: Any) -> None:
        if self._follower:
            self._follower.write(self)
            if options.get("state_dict") is not None:
                options["state_dict"] |= {name: one for name, one in self.named_buffers() if "_table." in name}
        super().save_pretrained(save_directory, *args, **options)

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_lone_words": {}}

    @classmethod
    def _load(cls, *args: Any, **options: Any) -> Any:
        loaded = super()._load(*args, **options)
        # They are in no loss, and several processes would wait for their gradients.
        (loaded[0] if isinstance(loaded, tuple) else loaded).facets.requires_grad_(False)
        return loaded

    @torch.no_grad()
    def _ask_partner(
        self, input_ids: Tensor, attention_mask: Tensor, word_mask: Tensor, word_rows: Tensor, stem_rows: Tensor
    ) -> MetaphorOutput:
        # The two began with one lexicon, to which further training has added words for this model alone.
        config = self.partner.config
        rows = word_rows * (word_rows < config.num_words), stem_rows * (stem_rows < config.num_stems)
        return self.partner(input_ids, attention_mask, word_mask, *rows, return_dict=True)

    def _from_other_texts(
        self, input_ids: Tensor, attention_mask: Tensor, word_rows: Tensor, stem_rows: Tensor
    ) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
        """Return a training batch's entries, and its basic vectors and counts without each sentence's own text."""
        if not self._follower:
            if self.config.use_basic_mip and self.config.num_words == 1:
                raise ValueError(
                    "This model's tables are empty, so it would train without BasicMIP. Make it with "
                    "BasicBertForMetaphorDetection.from_encoder(name, rows)."
                )
            return None, None, None
        entries = self._follower.look_up(self, input_ids, attention_mask, word_rows)
        own = {name: one.to(self.device) for name, one in self._follower.meanings.look_up(entries).items()}
        is_known = (entries >= 0).to(self.device)[..., None]
        basic_vectors = torch.where(is_known, own["basic_vectors"], self.basic_table(word_rows))
        return entries, basic_vectors, torch.where(is_known, own["counts"], self.counts(word_rows, stem_rows))

    def _aggregated(self, input_ids: Tensor, attention_mask: Tensor, word_mask: Tensor, rows: Tensor) -> Tensor:
        vectors = self.aggregated_table(rows).float()
        unknown = (rows == 0) & word_mask.any(dim=-1)
        if self.config.reads_words_alone and unknown.any():
            if self.training:
                self._lone_words = {}  # The encoder has moved since the last batch.
            words = [tuple(input_ids[row][word_mask[row, word]].tolist()) for row, word in unknown.nonzero().tolist()]
            first, last = input_ids[0, [0, int(attention_mask[0].sum()) - 1]].tolist()
            vectors[unknown] = torch.stack(self.remember_words(words, first=first, last=last)).to(vectors.device)
        return vectors

    def _summed_loss(
        self,
        logits: Tensor,
        labels: Tensor,
        pos_logits: Tensor,
        pos_labels: Tensor | None,
        novelty: Tensor,
        novelty_labels: Tensor | None,
    ) -> Tensor:
        # Absent labels add a zero rather than nothing, so that every weight has a gradient on every device.
        pos_labels = torch.full_like(labels, IGNORED).long() if pos_labels is None else pos_labels
        novelty_labels = torch.full_like(novelty, IGNORED) if novelty_labels is None else novelty_labels
        known, rated = labels != IGNORED, novelty_labels != IGNORED
        metaphor = F.binary_cross_entropy_with_logits(  # Equation 6
            logits[known],
            labels[known].float(),
            pos_weight=logits.new_tensor(self.config.metaphor_weight),
            reduction="sum",
        )
        pos = F.cross_entropy(pos_logits.flatten(0, 1), pos_labels.flatten(), reduction="sum")
        rating = (novelty[rated] - novelty_labels[rated]).square().sum()
        return metaphor + self.config.pos_weight * pos + self.config.novelty_weight * rating


def _count_features(counts: Tensor) -> Tensor:
    """Turn `(..., 4)` counts into numbers near 1 in size: five for the word and five for its stem."""
    literal, metaphorical = counts[..., 0::2].float(), counts[..., 1::2].float()
    # A word that was seen once or never is drawn towards the corpus's share of metaphors, about a fifth.
    share = (metaphorical + 0.2) / (literal + metaphorical + 1)
    return torch.cat(
        [share.logit() / 2, 4 * share, literal.log1p() / 2, metaphorical.log1p() / 2, (literal > 0).float()], dim=-1
    )

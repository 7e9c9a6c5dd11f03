"""The metaphor interpreter: small heads on a masked language model that stays as it was published."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F
from transformers.utils import ModelOutput, can_return_tuple

from ..core.layers import mean_loss, pool_words
from ..core.modeling import TropesPreTrainedModel
from ..core.sense_head import SIZES, SenseHead, small_network
from ..metaphor.modeling import BasicBertForMetaphorDetection
from .configuration import MetaphorSensesConfig
from .heads import BasicHead, WordHead
from .paraphrases import PARAPHRASE_FEATURES
from .pipeline import MetaphorInterpretationPipeline
from .processing import MetaphorSensesProcessor


@dataclass
class MetaphorInterpretationOutput(ModelOutput):
    """What the interpreter says of each word's senses.

    Attributes:
        loss: If labels were given.
        logits: Of each candidate being the word's sense in its sentence, `(words, candidates)`.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None


class MetaphorSensesForInterpretation(TropesPreTrainedModel):
    """Chooses a word's sense, the basic sense that this draws on, and literal paraphrases.

    Its `detector`, a BasicBERT, gives the metaphors of a text with their units and domains. No head learns from it.
    """

    config_class = MetaphorSensesConfig
    processor_class = MetaphorSensesProcessor
    pipeline_class = MetaphorInterpretationPipeline

    def __init__(self, config: MetaphorSensesConfig) -> None:
        super().__init__(config)
        self.sense_head = SenseHead(config.encoder_config.hidden_size, **{key: getattr(config, key) for key in SIZES})
        self.basic_head = BasicHead(config)
        self.word_head = WordHead(config)
        self.paraphrase_linear = nn.Linear(PARAPHRASE_FEATURES, 1)
        self.paraphrase_network = small_network(PARAPHRASE_FEATURES, config.head_width)
        self.post_init()

    @classmethod
    def part_class(cls, name: str) -> Any:
        return BasicBertForMetaphorDetection

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        word_mask: Tensor,
        candidate_mask: Tensor,
        sense_vectors: Tensor,
        sense_features: Tensor,
        synsets: Tensor,
        fields: Tensor,
        labels: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        offset_mapping: Tensor | None = None,
        text: None = None,
        word: None = None,
        sense: None = None,
    ) -> MetaphorInterpretationOutput:
        """Score the senses of one word in each sentence of a batch from `MetaphorSensesProcessor`.

        Args:
            input_ids: `(words, tokens)`.
            attention_mask: `(words, tokens)`.
            word_mask: True on the word, `(words, tokens)`.
            candidate_mask: True for its real candidates, `(words, candidates)`.
            sense_vectors: Theirs in the sense index, `(words, candidates, gloss_width)`.
            sense_features: How common they are, `(words, candidates, features)`.
            synsets: `(words, candidates)`.
            fields: Their lexicographer files, `(words, candidates)`.
            labels: The right candidate, `(words,)`.
            num_items_in_batch: The number of labels on all devices, from `Trainer`.
            offset_mapping: Is for the caller alone.
            text: Never given. `Trainer` hands its collator only the columns that are named here.
            word: Likewise.
            sense: Likewise.
        """
        states = pool_words(self.sense_states(input_ids, attention_mask), word_mask[:, None])[:, 0]
        logits = self.sense_head(
            self.sense_head.context(states),
            candidate_mask=candidate_mask,
            sense_vectors=sense_vectors,
            sense_features=sense_features,
            synsets=synsets,
            fields=fields,
        )
        if labels is None:
            return MetaphorInterpretationOutput(logits=logits)
        total = F.cross_entropy(logits.float(), labels, reduction="sum")
        return MetaphorInterpretationOutput(mean_loss(total, labels, num_items_in_batch), logits)

    def sense_states(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """Return the `(batch, tokens, width)` states from which senses are chosen."""
        return self.sense_head.states(self.encoder, input_ids, attention_mask)

    def rank_paraphrases(self, features: Tensor, *, is_learning: bool = False) -> Tensor:
        """Turn `(..., PARAPHRASE_FEATURES)` into logits, less the `metaphor_penalty`, which learning would undo."""
        features = features.to(self.paraphrase_linear.weight.dtype)
        logits = (self.paraphrase_linear(features) + self.paraphrase_network(features))[..., 0]
        return (logits if is_learning else logits - self.config.metaphor_penalty * features[..., -1]).float()

"""The settings of BasicBERT."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.configuration import TropesConfig

POS_TAGS = (
    *("ADJ", "ADP", "ADV", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SYM", "VERB", "X"),
)


class BasicBertConfig(TropesConfig):
    """Configures `BasicBertForMetaphorDetection`.

    Args:
        head: `"linear"` is the paper's equations 2 to 5. `"contrast"` also multiplies and subtracts the
            two vectors that each of them compares.
        use_basic_mip: Compare a word in context with its literal uses in the training texts (equation 2).
        use_spv: Compare it with its sentence (equation 3).
        use_amip: Compare it with the word alone (equation 4).
        use_word_counts: Tell the head how often training had the word, and its stem, as a metaphor.
        num_words: Rows of the word tables. Row 0 stands for every unknown word.
        num_stems: Rows of the stem counts, likewise.
        table_width: The width that the tables' vectors are projected to.
        head_width: The width of each comparison's result.
        head_dropout: Dropout before the heads, in training.
        metaphor_weight: The weight of a metaphor in the loss, against a literal word's 1.
        pos_weight: The weight of the part-of-speech loss.
        novelty_weight: The weight of a rated word's squared novelty error.
        calibration: The slope and intercept that turn a logit into calibrated log odds.
        threshold: The score from which a word is reported.
        passage_words: The pipeline reads a paragraph's sentences together, up to this many words at a time.
            With 0 it reads each sentence alone.
        has_pos: Whether the part-of-speech head has learned. If not, a finding's `pos` is `None`.
        has_novelty: The same for the novelty head.
        density_error: By how many metaphors in 1,000 words the estimated density of a dev text was off: their
            standard deviation.
        facet_widths: The hidden width of each facet, by name. With none, their keys in a finding are `None`.
        source_domains: The names of the `source` facet's classes.
        target_domains: Likewise.
        lexicon_weight: What the lexicon's first domain for a lemma adds to that domain's logit.
        partner_weight: The share of a `partner`'s logit in the model's. A partner is one of the `parts`: another
            BasicBERT with the same tokenizer, whose facets then stand for the model's own.
    """

    model_type = "basicbert"
    # So that `Trainer` predicts the logits alone.
    keys_to_ignore_at_inference = [
        *("pos_logits", "novelty", "facets"),
        *("word_vectors", "basic_vectors", "aggregated_vectors"),
    ]

    def __init__(
        self,
        *,
        head: str = "contrast",
        use_basic_mip: bool = True,
        use_spv: bool = True,
        use_amip: bool = True,
        use_word_counts: bool = True,
        num_words: int = 1,
        num_stems: int = 1,
        table_width: int = 128,
        head_width: int = 128,
        head_dropout: float = 0.1,
        metaphor_weight: float = 2.0,
        pos_weight: float = 0.1,
        novelty_weight: float = 10.0,
        calibration: tuple[float, float] = (1.0, 0.0),
        threshold: float = 0.5,
        passage_words: int = 0,
        has_pos: bool = True,
        has_novelty: bool = True,
        density_error: float | None = None,
        facet_widths: Mapping[str, int] | None = None,
        source_domains: Sequence[str] = (),
        target_domains: Sequence[str] = (),
        lexicon_weight: float = 0.0,
        partner_weight: float = 0.5,
        **kwargs: Any,
    ) -> None:
        if head not in ("linear", "contrast"):
            raise ValueError(f"head must be 'linear' or 'contrast', not {head!r}.")
        self.head = head
        self.use_basic_mip = use_basic_mip
        self.use_spv = use_spv
        self.use_amip = use_amip
        self.use_word_counts = use_word_counts
        self.num_words = num_words
        self.num_stems = num_stems
        self.table_width = table_width
        self.head_width = head_width
        self.head_dropout = head_dropout
        self.metaphor_weight = metaphor_weight
        self.pos_weight = pos_weight
        self.novelty_weight = novelty_weight
        self.calibration = list(calibration)
        self.threshold = threshold
        self.passage_words = passage_words
        self.has_pos = has_pos
        self.has_novelty = has_novelty
        self.density_error = density_error
        self.facet_widths = dict(facet_widths or {})
        self.source_domains = list(source_domains)
        self.target_domains = list(target_domains)
        self.lexicon_weight = lexicon_weight
        self.partner_weight = partner_weight
        super().__init__(**kwargs)

    @property
    def reads_words_alone(self) -> bool:
        """Whether any comparison needs a word's aggregated vector."""
        return self.use_amip or self.use_basic_mip

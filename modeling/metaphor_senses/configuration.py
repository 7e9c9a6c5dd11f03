"""The settings of the metaphor interpreter."""

from typing import Any

from ..core.configuration import TropesConfig

DETECTOR = "detector"
"""The part that finds the metaphors, and gives their lemmas, units and domains."""


class MetaphorSensesConfig(TropesConfig):
    """Configures `MetaphorSensesForInterpretation`.

    Args:
        sense_layer: The layer of the encoder whose states choose a sense.
        gloss_width: The width of the sense index's vectors.
        usage_width: The width of the vectors that say how a synset is used. Both are multiples of 4.
        usage_rows: How many synsets have one.
        index_senses: How many senses the index has.
        vocabulary_words: How many words may be a paraphrase.
        head_width: The width of the layers that weigh a candidate's features.
        paraphrases: How many paraphrases a word is given.
        metaphor_penalty: What is taken off a paraphrase's logit for each point of concreteness by which its usual
            sense exceeds the one that it would have there.
        basic_threshold: The chance from which a basic sense is given.
    """

    model_type = "metaphor-senses"

    def __init__(
        self,
        *,
        sense_layer: int = 8,
        gloss_width: int = 192,
        usage_width: int = 128,
        usage_rows: int = 0,
        index_senses: int = 0,
        vocabulary_words: int = 0,
        head_width: int = 32,
        paraphrases: int = 10,
        metaphor_penalty: float = 0.3,
        basic_threshold: float = 0.3,
        **kwargs: Any,
    ) -> None:
        if gloss_width % 4 or usage_width % 4:
            raise ValueError(f"gloss_width and usage_width must be multiples of 4, not {gloss_width}, {usage_width}.")
        self.sense_layer = sense_layer
        self.gloss_width = gloss_width
        self.usage_width = usage_width
        self.usage_rows = usage_rows
        self.index_senses = index_senses
        self.vocabulary_words = vocabulary_words
        self.head_width = head_width
        self.paraphrases = paraphrases
        self.metaphor_penalty = metaphor_penalty
        self.basic_threshold = basic_threshold
        super().__init__(**kwargs)

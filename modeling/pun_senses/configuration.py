"""The settings of the pun-gloss classifier."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from ..core.configuration import TropesConfig, copy_encoder_config
from ..text.findings import Json

MATCHER, LANGUAGE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"
FIRST_MEANING, SECOND_MEANING = 1, 2
"""A candidate's label is 0, or the sum of the meanings that it is right for."""


class PunGlossConfig(TropesConfig):
    """Configures `PunGlossForPunInterpretation`.

    Args:
        decoding: `"pair"` scores the two senses together, from the cross-encoder and other evidence.
            `"top_two"` is the paper's method: a yes or no on each pair's first token, then the two best.
        hidden_words: How many words that sound like the written one may give a sense. 0 turns them off.
        hidden_senses: How many senses each of them gives, commonest first.
        max_senses: How many senses the written word gives.
        head_width: The width of the layers that score a sense and a pair.
        head_members: How many such heads are trained side by side and averaged.
        head_dropout: Dropout within them, in training.
        hidden_weights: The weight of each cue to a hidden word. Without any, a rule of thumb proposes them, and
            knows neither function words, pairs of words nor the word that a coinage holds.
        confirms: Whether the two senses must be distinct, and `analyze` asks for the words that support them.
        sense_head: The sizes of a frozen head on the language model, which says how well each sense suits the text.
        matcher_config: The config of the frozen sentence encoder that compares glosses with the text.
        language_model_config: The config of the frozen masked language model that ranks hidden words.
    """

    model_type = "pun-gloss"
    sub_configs = dict.fromkeys(("encoder_config", "matcher_config", "language_model_config"), AutoConfig)

    def __init__(
        self,
        *,
        decoding: str = "pair",
        hidden_words: int = 4,
        hidden_senses: int = 12,
        max_senses: int = 60,
        head_width: int = 32,
        head_members: int = 4,
        head_dropout: float = 0.1,
        hidden_weights: dict[str, float] | None = None,
        confirms: bool = False,
        sense_head: dict[str, int] | None = None,
        matcher_config: PreTrainedConfig | Json | None = None,
        language_model_config: PreTrainedConfig | Json | None = None,
        **kwargs: Any,
    ) -> None:
        if decoding not in ("pair", "top_two"):
            raise ValueError(f"decoding must be 'pair' or 'top_two', not {decoding!r}.")
        self.decoding = decoding
        self.hidden_words = hidden_words
        self.hidden_senses = hidden_senses
        self.max_senses = max_senses
        self.head_width = head_width
        self.head_members = head_members
        self.head_dropout = head_dropout
        self.hidden_weights = hidden_weights or {}
        self.confirms = confirms
        self.sense_head = sense_head or {}
        self.matcher_config = copy_encoder_config(matcher_config)
        self.language_model_config = copy_encoder_config(language_model_config)
        super().__init__(**kwargs)

"""The settings of DANN."""

from typing import Any

from ..core.configuration import TropesConfig

MAX_SENSES = 50
NO_PUN = -1
"""The label of a text without a pun."""


class DannConfig(TropesConfig):
    """Configures `DannForPunLocation`.

    Args:
        head: `"choice"` chooses among the words and "no pun". `"tagging"` is the paper's O/P tag a word.
        use_senses: Attend over the word's WordNet glosses (section 3.1.1).
        use_phonemes: Attend over its phonemes (section 3.1.2).
        max_senses: How many of a word's senses, commonest first, the attention sees. At most 50.
        num_synsets: Rows of the gloss table. Row 0 is padding.
        sense_width: The width that gloss vectors are projected to.
        phoneme_width: The width of a phoneme's embedding.
        head_width: The width of the layer that joins the three vectors.
        head_dropout: Dropout before the head, in training.
        location_weight: The weight in the loss of where the pun is, against 1 for whether there is one.
        threshold: The chance of a pun from which a passage is reported.
        possible_threshold: The lower chance from which it is a possible pun. With `None`, nothing is.
    """

    model_type = "dann"
    keys_to_ignore_at_inference = ["sense_weights", "phoneme_weights"]

    def __init__(
        self,
        *,
        head: str = "choice",
        use_senses: bool = True,
        use_phonemes: bool = True,
        max_senses: int = 50,
        num_synsets: int = 1,
        sense_width: int = 40,
        phoneme_width: int = 16,
        head_width: int = 128,
        head_dropout: float = 0.1,
        location_weight: float = 1.5,
        threshold: float = 0.5,
        possible_threshold: float | None = None,
        **kwargs: Any,
    ) -> None:
        if head not in ("choice", "tagging"):
            raise ValueError(f"head must be 'choice' or 'tagging', not {head!r}.")
        if not 1 <= max_senses <= MAX_SENSES:
            raise ValueError(
                f"max_senses must be from 1 to {MAX_SENSES}, not {max_senses}. For none, set use_senses to false."
            )
        self.head = head
        self.use_senses = use_senses
        self.use_phonemes = use_phonemes
        self.max_senses = max_senses
        self.num_synsets = num_synsets
        self.sense_width = sense_width
        self.phoneme_width = phoneme_width
        self.head_width = head_width
        self.head_dropout = head_dropout
        self.location_weight = location_weight
        self.threshold = threshold
        self.possible_threshold = possible_threshold
        super().__init__(**kwargs)

"""What every model's `config.json` holds."""

from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from ..text.findings import Json
from .errors import CheckpointError

FORMAT_VERSION = 1


def copy_encoder_config(config: PreTrainedConfig | Json | None) -> PreTrainedConfig:
    """Copy a config. Sharing a live encoder's would reset its attention, and it would then ignore the mask."""
    settings = config.to_dict() if isinstance(config, PreTrainedConfig) else dict(config or {"model_type": "roberta"})
    settings.pop("_name_or_path", None)
    return AutoConfig.for_model(**settings)


class TropesConfig(PreTrainedConfig):
    """Settings shared by the three models.

    Args:
        encoder_config: The config of a BERT-like encoder, or its dictionary.
        base_encoder: The public encoder that training started from.
        base_fingerprint: A digest of that encoder's weights. A delta is valid on these alone.
        companions: Further public encoders that the model holds unchanged: the `name` and `fingerprint` of
            each, by the attribute that holds it.
        parts: Further models of ours that it holds whole and never trains, by attribute. Whole weights include them,
            and each has its `config` here. A delta has each in a subfolder, or gives the `name` of a bundled one.
        is_delta: Whether the checkpoint is a delta over `base_encoder` rather than whole weights.
        languages: The ISO 639 codes of the languages that it was trained on.
        format_version: The layout of the checkpoint. A release opens every earlier one.
    """

    sub_configs = {"encoder_config": AutoConfig}

    def __init__(
        self,
        *,
        encoder_config: PreTrainedConfig | Json | None = None,
        base_encoder: str | None = None,
        base_fingerprint: str | None = None,
        companions: dict[str, dict[str, str]] | None = None,
        parts: dict[str, Json] | None = None,
        is_delta: bool = False,
        languages: Sequence[str] = ("en",),
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise CheckpointError(
                f"This checkpoint has format_version {format_version}, and this release of tropes reads up to "
                f"{FORMAT_VERSION}. Upgrade tropes."
            )
        self.encoder_config = copy_encoder_config(encoder_config)
        self.companions = companions or {}
        self.parts = parts or {}
        self.base_encoder = base_encoder
        self.base_fingerprint = base_fingerprint
        self.is_delta = is_delta
        self.languages = list(languages)
        self.format_version = format_version
        super().__init__(**kwargs)

    def keep_layers(self, count: int) -> None:
        """Cut the encoder down to its lowest layers. 0 keeps all."""
        encoder = self.encoder_config
        if count > encoder.num_hidden_layers:
            raise ValueError(f"encoder_layers is {count}, and {self.base_encoder} has {encoder.num_hidden_layers}.")
        encoder.num_hidden_layers = count or encoder.num_hidden_layers
        if getattr(encoder, "layer_types", None):
            encoder.layer_types = encoder.layer_types[: encoder.num_hidden_layers]

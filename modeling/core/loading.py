"""Loads a bundled name, a folder or a Hub id, with the installed code and never the repo's."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig, AutoModel

from .bundled import locate
from .hub_files import is_on_machine


def load_config(model: str | Path, model_type: str | None = None) -> Any:
    """Load the config of one of our models, and check its type if one is given."""
    config = AutoConfig.from_pretrained(locate(model), trust_remote_code=False)
    if not hasattr(config, "is_delta") or model_type not in (None, config.model_type):
        raise ValueError(
            f"{model} is a {config.model_type} model, and a {model_type or 'tropes'} model is needed here."
        )
    return config


def load_model(model: str | Path, model_type: str | None = None, *, with_parts: bool = True) -> Any:
    """Load one of our models, with its processor, and with or without the models that it holds."""
    config = load_config(model, model_type)
    config.parts = config.parts if with_parts else {}
    return AutoModel.from_pretrained(locate(model), config=config, trust_remote_code=False)


def load_pipeline(model: str | Path, model_type: str | None = None, *, with_parts: bool = True, **options: Any) -> Any:
    """Load the pipeline of one of our models."""
    loaded = load_model(model, model_type, with_parts=with_parts)
    loaded.is_untouched = True
    return loaded.pipeline_class(loaded, task=loaded.pipeline_class.task_name, **options)


def fetch_model(model: str | Path, model_type: str | None = None) -> None:
    """Download what a model needs and this machine lacks. Only loading it tells for sure which files those are."""
    config = load_config(model, model_type)
    encoders = [config.base_encoder, *(one["name"] for one in config.companions.values())] if config.is_delta else []
    if not all(map(is_on_machine, [locate(model), *encoders])):
        load_model(model, model_type)
    for name, part in config.parts.items() if config.is_delta and Path(locate(model)).is_dir() else ():
        fetch_model(part.get("name") or Path(locate(model), name))

"""Recipes: everything that decides a training run, read from YAML."""

import inspect
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import torch
import yaml

from tropes.core.bundled import pretrained
from tropes.files.reading import read_text
from tropes.runtime.devices import has_fast_bf16, has_onednn

logger = logging.getLogger(__name__)

RECIPE_FILE = "recipe.yaml"

Keys = Mapping[str, Any]
"""Settings as YAML has them, before they are checked."""

_Settings = TypeVar("_Settings")
_REMOVED = {"tables_by_stem": False, "dictionary": "", "averaged_runs": 1, "order": 0}
"""Keys of `data` that a recipe from version 0.1 may have, each with the value that asked for nothing."""


@dataclass(frozen=True)
class Recipe:
    """How to train one model. `docs/training.md` explains each key.

    `model` holds arguments of the model's config, `data` the settings of its training data, and `teachers` the
    recipes of models that are trained first, by name. With `teach`, only `start_from` and `seed` count.
    """

    encoder: str = "FacebookAI/roberta-base"
    start_from: str = ""
    seed: int = 0
    epochs: int = 3
    steps_per_epoch: int = 0
    batch_tokens: int = 384
    learning_rate: float = 5e-4
    head_learning_rate: float = 5e-4
    warmup: float = 0.06
    weight_decay: float = 0.01
    dropout: float = 0.1
    lora_rank: int = 16
    lora_scale: float = 2.0
    frozen_layers: int = 0
    precision: str = "auto"
    checkpoint_steps: int = 200
    model: dict[str, object] = field(default_factory=dict)
    data: dict[str, object] = field(default_factory=dict)
    encoder_layers: int = 0
    teachers: dict[str, Keys] = field(default_factory=dict)
    teach: bool = False

    def __post_init__(self) -> None:
        if self.precision not in ("auto", "bf16", "fp32", "int8"):
            raise ValueError(f"The recipe's precision must be auto, bf16, fp32 or int8, not {self.precision!r}.")
        for name, value in asdict(self).items():
            least = 1 if name in ("epochs", "batch_tokens", "checkpoint_steps") else 0
            if isinstance(value, int | float) and value < least:
                raise ValueError(f"The recipe's {name} must be at least {least}, not {value}.")
        for name, keys in self.teachers.items():
            if not (isinstance(name, str) and re.fullmatch(r"[\w-]+", name) and isinstance(keys, dict)):
                raise ValueError(f"The recipe's teacher {name!r} needs a name of one word, and a recipe under it.")

    def uses_bf16(self, device: torch.device) -> bool:
        """Whether training on a device computes in bfloat16."""
        return self.precision == "bf16" or (self.precision != "fp32" and has_fast_bf16(device))

    def uses_int8(self, device: torch.device) -> bool:
        """Whether the frozen weights multiply in int8. All else computes as with `auto`."""
        return self.precision == "int8" and device.type == "cpu" and has_onednn()

    def to_yaml(self) -> str:
        """Write the recipe as `load_recipe` reads it."""
        return yaml.safe_dump(asdict(self), sort_keys=False)


def bundled_recipe(model: str) -> Recipe:
    """The recipe that made a bundled model, its teachers included."""
    return load_recipe(model, read_keys(Path(pretrained(model), RECIPE_FILE)))


def load_recipe(model: str, keys: Keys | None = None, **overrides: Any) -> Recipe:
    """Lay a user's keys, and then `overrides`, over a model's plain recipe, which has no teacher."""
    plain = Path(pretrained(model)).parent / "recipes" / f"plain-{model}.yaml"
    own = read_keys(plain if plain.exists() else Path(pretrained(model), RECIPE_FILE))
    return change_recipe(Recipe(), own, keys or {}, overrides)


def change_recipe(recipe: Recipe, *changes: Keys) -> Recipe:
    """Lay sets of keys over a recipe in turn. Its `model` and `data` keep the keys that are not named."""
    settings = asdict(recipe)
    for change in changes:
        for key, value in _checked(change, Recipe).items():
            settings[key] = settings[key] | value if isinstance(value, dict) else value
    return Recipe(**settings)


def section(recipe: Recipe, name: str, target: Callable[..., _Settings], **more: object) -> _Settings:
    """Build what the recipe's `model` or `data` configures, from its keys and some more."""
    return target(**{**_checked(getattr(recipe, name), target, prefix=f"{name}."), **more})


def read_keys(path: Path | None) -> Keys:
    """Read a recipe file, if there is one."""
    try:
        keys = (path and yaml.safe_load(read_text(path))) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"The recipe {path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(keys, dict):
        raise ValueError(f"The recipe {path} must hold `key: value` lines, such as `epochs: 3`.")
    return migrate(keys, source=str(path))


def migrate(keys: Keys, *, source: str) -> Keys:
    """Drop the keys that training no longer has, and name those that asked for something."""
    if not isinstance(data := keys.get("data"), dict):
        return keys
    if asked := [f"data.{key}" for key, idle in _REMOVED.items() if (data.get(key) or idle) != idle]:
        logger.warning("%s asks for %s, which training no longer has and now ignores.", source, " and ".join(asked))
    return {**keys, "data": {key: value for key, value in data.items() if key not in _REMOVED}}


def _checked(settings: Keys, target: Callable[..., object], *, prefix: str = "") -> Keys:
    """Refuse keys that are no arguments of the target, and values of another type than their default's."""
    parameters = inspect.signature(target.__init__).parameters.values()
    own = {one.name: one.default for one in parameters if one.default is not one.empty}
    defaults, result = asdict(Recipe()) if target is Recipe else own, {}
    for key, value in settings.items():
        if key not in defaults:
            nearest = get_close_matches(str(key).lower(), defaults, n=1, cutoff=0)
            raise ValueError(f"The recipe has an unknown key '{prefix}{key}'. Did you mean '{prefix}{nearest[0]}'?")
        kind = type(defaults[key])
        if value is None and kind in (dict, str):
            value = kind()
        elif kind is float and type(value) in (int, str):
            with suppress(ValueError):
                value = float(value)  # YAML reads 5e-4 as a string.
        if kind in (bool, int, float, str, dict) and type(value) is not kind:
            raise ValueError(f"The recipe's {prefix}{key} must be like {defaults[key]!r}, not {value!r}.")
        result[key] = value
    return result

"""Makes a model trainable, by low-rank updates or whole, and saves the result."""

import copy
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn

from tropes.core.bundled import locate
from tropes.core.delta import DELTA_FILE, LowRank, read_delta, write_delta
from tropes.core.hub_files import find_file
from tropes.core.loading import load_config
from tropes.runtime.tuned_encoder import tune_encoder
from tropes.text.language import likely_language
from tropes.train.engine.recipe import Recipe, section


def start_model(model_class: Any, recipe: Recipe, texts: Sequence[str] = (), **companions: str) -> Any:
    """Load the model that a recipe continues from, or put new heads on its encoder and its named companions.

    The model notes the language of the `texts` that it is to learn from.
    """
    checked = section(recipe, "model", model_class.config_class)  # Names a mistake before anything is downloaded.
    language = likely_language(" ".join(texts))
    if recipe.start_from:
        config = load_config(recipe.start_from, model_class.config_class.model_type)
        config.languages = list(dict.fromkeys(config.languages + [language] * bool(texts)))
        return model_class.from_pretrained(locate(recipe.start_from), config=config, dtype=torch.float32)
    settings = {"languages": [language]} | {key: getattr(checked, key) for key in recipe.model}
    return model_class.with_new_heads(recipe.encoder, layers=recipe.encoder_layers, companions=companions, **settings)


def make_trainable(model: Any, recipe: Recipe, *, bf16: bool, on_cpu: bool) -> None:
    """Set the encoder's dropout, freeze its lowest layers, and give the others their low-rank updates."""
    encoder = model.encoder
    for name in (*model.config.companions, *model.config.parts):
        model.get_submodule(name).requires_grad_(False)
    for name, module in encoder.named_modules():
        if isinstance(module, nn.Dropout):
            # On a CPU, drawing a mask for every attention weight costs more than it brings.
            module.p = 0.0 if name.endswith("self.dropout") else recipe.dropout
    if on_cpu:
        encoder.set_attn_implementation("eager")  # Faster on short sentences, where there is no `fast_encoder`.
    name, layers = next((name, one) for name, one in encoder.named_modules() if isinstance(one, nn.ModuleList))
    trained = tuple(f"{name}.{number}." for number in range(recipe.frozen_layers, len(layers)))
    if not recipe.lora_rank or not trained:
        for name, weight in encoder.named_parameters():
            weight.requires_grad = not recipe.frozen_layers or name.startswith(trained)
        return
    linears = {name: module for name, module in encoder.named_modules() if isinstance(module, nn.Linear)}
    settings = LoraConfig(
        r=recipe.lora_rank,
        lora_alpha=recipe.lora_rank * recipe.lora_scale,
        target_modules=[name for name in linears if name.startswith(trained)],
    )
    inject_adapter_in_model(settings, encoder)
    if bf16 and saves_delta(recipe):
        # Autocast would convert these frozen weights again at every step. A delta never stores them.
        for linear in linears.values():
            linear.to(torch.bfloat16)
        for _, layer in _lora_layers(model):
            layer.cast_input_dtype_enabled = False


@contextmanager
def tuned_for_now(model: Any) -> Iterator[None]:
    """Within this block, a model in training runs on the tuned path, with its low-rank updates as they stand."""
    encoder, merged = model.encoder, copy.deepcopy(model.encoder).float()
    _merge_updates(merged)
    model.encoder = tune_encoder(merged, model.processor.tokenizer)
    try:
        yield
    finally:
        model.encoder = encoder


def saves_delta(recipe: Recipe) -> bool:
    """Whether a recipe's result is a delta: low-rank updates over a public encoder, or over such a delta."""
    return recipe.lora_rank > 0 and (not recipe.start_from or load_config(recipe.start_from).is_delta)


def save_model(model: Any, recipe: Recipe, folder: Path) -> None:
    """Write a trained model where `from_pretrained` can load it. The model itself is used up."""
    folder.mkdir(parents=True, exist_ok=True)
    if not saves_delta(recipe):
        _merge_updates(model)
        model.save_pretrained(folder, with_code=False)
        return
    updates = read_delta(find_file(locate(recipe.start_from), DELTA_FILE, {}))[1] if recipe.start_from else {}
    for name, layer in _lora_layers(model):
        up, down = layer.lora_B["default"].weight.T * layer.scaling["default"], layer.lora_A["default"].weight
        parts = [*filter(None, [updates.get(f"{name}.weight")]), LowRank(up.detach().cpu(), down.detach().cpu())]
        updates[f"{name}.weight"] = LowRank(*(torch.cat(side) for side in zip(*parts, strict=True)))
    companions = {key: base["name"] for key, base in model.config.companions.items()}
    heads = {
        name: tensor
        for name, tensor in model.state_dict().items()
        if name.split(".")[0] not in ("encoder", *companions, *model.config.parts)
    }
    write_delta(folder, heads=heads, updates=updates)
    model.processor.save_pretrained(folder, tokenizer_from=model.config.base_encoder, companions_from=companions)
    config = copy.deepcopy(model.config)
    config.update({"is_delta": True, "architectures": [type(model).__name__], "dtype": torch.float32})
    # Copies, since a later release may bundle other weights under the same name.
    config.parts = {name: {} for name in config.parts}
    for name in config.parts:
        copy_model(model.get_submodule(name).folder, folder / name)
    config.save_pretrained(folder)


def copy_model(source: Path, folder: Path) -> None:
    """Copy the files that a model is loaded from, and nothing else of a run's."""
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in ("*config.json", "*.safetensors", "lexicon.*", "*.npz", "tokenizer.json"):
        for path in source.glob(pattern):
            shutil.copyfile(path, folder / path.name)


def _merge_updates(model: nn.Module) -> None:
    for name, layer in _lora_layers(model):
        layer.merge()
        model.set_submodule(name, layer.get_base_layer())


def _lora_layers(model: nn.Module) -> list[tuple[str, Any]]:
    return [(name, module) for name, module in model.named_modules() if isinstance(module, LoraLayer)]

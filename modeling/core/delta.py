"""Deltas: a trained model stored as its difference from a public encoder.

`delta.safetensors` holds every tensor outside the encoder under its own name. For each adapted weight of the
encoder it holds two int8 factors with a scale a row, `NAME.up` and `NAME.down`, and the weight is the base's
plus `up.T @ down`. The file's metadata lists its tensors and their digest, so that damage cannot go unnoticed.
Of an int8 table that holds only zeros, because its model never reads it, the metadata has just the shape.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..runtime.cache import cached_tensors
from .configuration import TropesConfig
from .errors import CheckpointError
from .hub_files import fingerprint, load_base_encoder
from .layers import quantize_rows

DELTA_FILE = "delta.safetensors"
_ENCODER = "encoder."
_LEAST_CACHED_WIDTH = 256


class LowRank(NamedTuple):
    """An update `up.T @ down` to one weight: `up` is `(rank, outputs)` and `down` is `(rank, inputs)`."""

    up: Tensor
    down: Tensor


def write_delta(folder: Path, *, heads: Mapping[str, Tensor], updates: Mapping[str, LowRank]) -> None:
    """Write the tensors outside the encoder, and the updates to the encoder's weights by their full names."""
    tensors = {name: _shrink(tensor) for name, tensor in heads.items()}
    for name, update in updates.items():
        for side, factor in update._asdict().items():
            tensors[f"{name}.{side}"], tensors[f"{name}.{side}_scales"] = quantize_rows(factor)
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    empty = {name: list(one.shape) for name, one in tensors.items() if one.dtype == torch.int8 and not one.any()}
    contents = {"tensors": sorted(tensors), "sha256": _digest(tensors), "empty": empty}
    stored = {name: one for name, one in tensors.items() if name not in empty}
    save_file(stored, folder / DELTA_FILE, metadata={"contents": json.dumps(contents)})


def read_delta(path: Path) -> tuple[dict[str, Tensor], dict[str, LowRank]]:
    """Return what `write_delta` was given, in float32."""
    way_out = "Copy or download the model again, or reinstall tropes if it is a bundled one."
    try:
        with safe_open(path, framework="pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            contents = json.loads((file.metadata() or {}).get("contents", "{}"))
        tensors |= {name: torch.zeros(shape, dtype=torch.int8) for name, shape in contents.get("empty", {}).items()}
    except (SafetensorError, ValueError) as error:
        raise CheckpointError(f"{path} is damaged ({error}). {way_out}") from error
    factors = [name.rpartition(".")[0] for name in tensors if name.startswith(_ENCODER)]
    expected = {f"{name}.{side}{part}" for name in factors for side in LowRank._fields for part in ("", "_scales")}
    if missing := expected.union(contents.get("tensors", ())) - tensors.keys():
        raise CheckpointError(f"{path} lacks the tensor {min(missing)}. {way_out}")
    if contents.get("sha256") != _digest(tensors):
        raise CheckpointError(
            f"{path} is damaged: its tensors are not the ones that were saved, or some are missing. {way_out}"
        )
    updates = {
        name: LowRank(*(tensors[f"{name}.{side}"] * tensors[f"{name}.{side}_scales"] for side in LowRank._fields))
        for name in dict.fromkeys(factors)
    }
    heads = {  # Copies, since a file aligns its tensors by chance, and the last bit of a product depends on that.
        name: (tensor.float() if tensor.is_floating_point() else tensor).clone()
        for name, tensor in tensors.items()
        if not name.startswith(_ENCODER)
    }
    return heads, updates


def merge_delta(
    path: Path, config: TropesConfig, companions: Mapping[str, Any], options: Mapping[str, Any]
) -> tuple[dict[str, Tensor], str | None]:
    """Lay a delta over its base encoder.

    Returns:
        The whole model's state, its companions' included, and a digest of it if it is large enough to be cached.
    """
    heads, updates = read_delta(path)
    own = {"name": config.base_encoder, "fingerprint": config.base_fingerprint}
    bases: dict[str, Any] = {"encoder": own, **config.companions}
    if not all(base["name"] for base in bases.values()):
        raise CheckpointError(f"The config beside {path} names no base encoder. Copy the model again.")

    @cache
    def base_state() -> dict[str, Tensor]:
        return {
            f"{attribute}.{name}": tensor
            for attribute, base in bases.items()
            for name, tensor in _base_tensors(path, base, companions.get(attribute), options)
        }

    def unchanged() -> Iterator[tuple[str, Tensor]]:
        return ((name, tensor) for name, tensor in base_state().items() if name not in updates)

    def merged() -> Iterator[tuple[str, Tensor]]:
        # Not in place: writing to a mapped file's pages takes a second longer.
        return ((name, base_state()[name].addmm(one.up.T, one.down)) for name, one in updates.items())

    if config.encoder_config.hidden_size < _LEAST_CACHED_WIDTH:
        return dict(chain(unchanged(), merged())) | heads, None
    digest = hashlib.sha256(json.dumps(bases).encode() + path.read_bytes()).hexdigest()
    # Apart, so that models over one encoder share the file with its vocabulary.
    state = cached_tensors([bases, sorted(updates)], unchanged)
    return state | (cached_tensors(digest, merged) if updates else {}) | heads, digest


def _base_tensors(
    path: Path, base: Mapping[str, str], auto_class: Any, options: Mapping[str, Any]
) -> Iterator[tuple[str, Tensor]]:
    encoder = load_base_encoder(base["name"], options, auto_class=auto_class, expected=base["fingerprint"])
    if (found := fingerprint(encoder)) != base["fingerprint"]:
        raise CheckpointError(
            f"{path} was trained on another base encoder than this {base['name']} (fingerprint "
            f"{base['fingerprint']}, found {found}). Name the original in config.json."
        )
    tied = encoder.all_tied_weights_keys
    return ((name, tensor) for name, tensor in encoder.state_dict().items() if name not in tied)


def _shrink(tensor: Tensor) -> Tensor:
    # Half precision costs a matrix of weights nothing; scales and biases are few, and may be tiny.
    is_matrix = tensor.is_floating_point() and tensor.ndim == 2 and min(tensor.shape) > 8
    return tensor.half() if is_matrix else tensor


def _digest(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()

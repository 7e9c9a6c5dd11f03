"""Calls the layers of `layers.c`, where the installation could compile them for this processor."""

import ctypes
import os
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .devices import has_amx, instruction_limit
from .fast_linear import PRODUCTS, ZEROS, Rounded

SHARE_TOKENS = 256
"""About so many tokens go through the layers together, on one thread and within its cache."""

INSTRUCTION_SETS = ("avx512_vnni", "avx_vnni", "avx512", "avx2", "neon")
"""The builds of `setup.py`, fastest first."""

_VERSION = 1
_WITHIN_LIMIT = {"AVX512_CORE": ("avx512", "avx2"), "AVX2_VNNI": ("avx_vnni", "avx2"), "AVX2": ("avx2",), "AVX": ()}
_PRODUCT_TENSORS = ("weight", "starts", "scales", "bias", "factors", "offsets")
_NORMS = [f"{norm}.{part}" for norm in ("first_norm", "second_norm") for part in ("weight", "bias")]
_POINTERS = [*(f"{product}.{name}" for product in PRODUCTS for name in _PRODUCT_TENSORS), *_NORMS]


class _Layer(ctypes.Structure):
    _fields_ = [
        ("tensors", ctypes.c_void_p * len(_POINTERS)),
        *((name, ctypes.c_int32) for name in ("width", "inner_width", "heads")),
        ("epsilon", ctypes.c_float),
    ]


class Build(NamedTuple):
    """`layers.c` for one instruction set, which reads weights in panels of `panel` rows and levels less `shift`."""

    name: str
    panel: int
    shift: int
    run_layers: Any

    def fits(self, config: Any) -> bool:
        """Whether an encoder's widths are whole numbers of tiles."""
        width, inner_width = config.hidden_size, config.intermediate_size
        return not (width % 64 or inner_width % 64 or width // config.num_attention_heads % 32)

    def lay_out(self, rounded: Mapping[str, Tensor]) -> Rounded:
        """Bring a layer's rounded weights into the order in which this build reads them."""
        laid_out = dict(rounded)
        for product in PRODUCTS:
            weight = rounded[f"{product}.weight"]
            panels = weight.view(len(weight) // self.panel, self.panel, -1, 4).transpose(1, 2)
            laid_out[f"{product}.weight"] = panels.contiguous()
            laid_out[f"{product}.starts"] = (self.shift - ZEROS[product]) * weight.sum(dim=1, dtype=torch.int32)
        return laid_out


def best_build() -> Build | None:
    """Return the fastest build that this processor runs. `TROPES_KERNELS` may name one, or `torch` for none."""
    names: Sequence[str] = () if has_amx() else _WITHIN_LIMIT.get(instruction_limit(), INSTRUCTION_SETS)
    if named := os.environ.get("TROPES_KERNELS"):
        if named != "torch" and not (named in INSTRUCTION_SETS and load_build(named)):
            usable = ", ".join([*filter(load_build, INSTRUCTION_SETS), "torch"])
            raise ValueError(f"TROPES_KERNELS is {named!r}, and this installation on this processor has: {usable}.")
        names = [named]
    return next(filter(None, map(load_build, names)), None)


@cache
def load_build(name: str) -> Build | None:
    """Return a build, unless it is absent, as in an exported repo, or out of date, or for another processor."""
    for suffix in EXTENSION_SUFFIXES:
        try:
            library = ctypes.CDLL(str(Path(__file__).with_name(f"_layers_{name}{suffix}")))
        except OSError:
            continue
        version, panel, shift = (ctypes.c_int32.in_dll(library, key).value for key in ("version", "panel", "shift"))
        if version == _VERSION and library.is_supported():
            number, pointer = ctypes.c_int32, ctypes.c_void_p
            library.run_layers.argtypes = [pointer, number, pointer, number, pointer, number, pointer]
            return Build(name, panel, shift, library.run_layers)
    return None


class CompiledLayer:
    """Holds what `Build.lay_out` made of a layer, and points the compiled code at it."""

    def __init__(self, build: Build, tensors: Mapping[str, Tensor], config: Any) -> None:
        self.build, self.tensors = build, tensors
        pointers = tuple(tensors[name].data_ptr() if name in tensors else None for name in _POINTERS)
        shape = config.hidden_size, len(tensors["widen.scales"]), config.num_attention_heads
        self.pointers = _Layer(pointers, *shape, config.layer_norm_eps)

    def __deepcopy__(self, memo: object) -> "CompiledLayer":
        return self  # It never changes.


def run_layers(
    layers: Sequence[CompiledLayer], hidden: Tensor, lengths: Sequence[int], *, tap: int | None = None
) -> tuple[Tensor, Tensor | None]:
    """Transform `(tokens, width)`, which holds sentences of some lengths, on as many threads as torch has.

    Returns:
        The states after the last layer, and those that enter the layer number `tap`.
    """
    if hidden.shape != (sum(lengths), layers[0].pointers.width):
        raise ValueError(f"States of shape {tuple(hidden.shape)} do not fit these layers and {sum(lengths)} tokens.")
    hidden = hidden.to("cpu", torch.float32).contiguous()
    tapped = torch.empty_like(hidden) if tap is not None and 0 <= tap < len(layers) else None
    structures = (_Layer * len(layers))(*(layer.pointers for layer in layers))
    starts = [0, *accumulate(lengths)]

    def run(share: tuple[int, int]) -> None:
        own, rows = lengths[share[0] : share[1]], slice(starts[share[0]], starts[share[1]])
        sentences = sum(own), (ctypes.c_int32 * len(own))(*own)
        copy = (-1, None) if tapped is None else (tap, tapped[rows].data_ptr())
        if not layers[0].build.run_layers(structures, len(layers), hidden[rows].data_ptr(), *sentences, *copy):
            raise MemoryError("There is not enough memory to run the encoder.")

    threads = torch.get_num_threads()
    shares = _shares(starts, threads)
    list(map(run, shares) if min(threads, len(shares)) <= 1 else _workers(threads, os.getpid()).map(run, shares))
    return hidden, tapped


def _shares(starts: Sequence[int], threads: int) -> list[tuple[int, int]]:
    """Cut sentences into runs of about equal size, as many for each thread."""
    count = threads * max(1, round(starts[-1] / threads / SHARE_TOKENS))
    middles = [(start + end) / 2 for start, end in pairwise(starts)]
    cuts = {bisect_left(middles, starts[-1] * share / count) for share in range(count)}
    return list(pairwise(sorted(cuts | {len(middles)})))


@cache
def _workers(threads: int, process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="tropes-encoder")

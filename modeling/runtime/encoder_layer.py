"""A BERT-like encoder's layer on real tokens alone, with no mask and no padding. Training runs it too."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .fast_linear import (
    PRODUCTS,
    CalibratedLinear,
    FloatLinear,
    PerTokenLinear,
    Rounded,
    joined,
    round_calibrated,
    round_weight,
)

Product = Callable[..., Tensor]
"""Multiplies `(tokens, inputs)` by some linear layers. The one that widens also takes `gelu=True`."""


class EncoderLayer:
    """Stands in for a stock layer, given a product for each of its `linear_groups`."""

    def __init__(self, layer: Any, products: Sequence[Product]) -> None:
        self.heads, self.products = layer.attention.self.num_attention_heads, products
        self.first_norm, self.second_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def __call__(self, hidden: Tensor, groups: Sequence[tuple[int, int]]) -> Tensor:
        """Transform `(tokens, width)`, which holds `count` sentences of `length` tokens for each group."""
        query_key_value, mix, widen, narrow = self.products
        parts = query_key_value(hidden).split([count * length for count, length in groups])
        attended = [
            self.attend(part.view(*group, 3, self.heads, -1).permute(2, 0, 3, 1, 4))
            .transpose(1, 2)
            .reshape(len(part), -1)
            for part, group in zip(parts, groups, strict=True)
        ]
        # The residual stream stays in float32: rounding it is what moves scores most.
        hidden = self.first_norm(self.add(hidden, mix(torch.cat(attended))))
        return self.second_norm(self.add(hidden, narrow(widen(hidden, gelu=True))))

    def attend(self, query_key_value: Tensor) -> Tensor:
        """Turn `(3, sentences, heads, length, head_width)` into the attended values."""
        return F.scaled_dot_product_attention(*query_key_value)

    def add(self, hidden: Tensor, update: Tensor) -> Tensor:
        """Add to the residual stream."""
        return hidden.add_(update)


def linear_groups(layer: Any) -> list[list[nn.Linear]]:
    """A stock layer's linear layers in the order of their use, with those that read the same input together."""
    attention, others = layer.attention.self, (layer.attention.output, layer.intermediate, layer.output)
    return [[attention.query, attention.key, attention.value], *([part.dense] for part in others)]


def float_layer(layer: Any, dtype: torch.dtype) -> EncoderLayer:
    """A stand-in for a stock layer, whose products are in float32 or bfloat16."""
    return EncoderLayer(layer, [FloatLinear(group, dtype) for group in linear_groups(layer)])


def int8_layer(layer: Any, rounded: Mapping[str, Tensor]) -> EncoderLayer:
    """A stand-in in oneDNN's int8, given what `round_layer` made of the stock layer."""
    query_key_value, mix, widen, narrow = (under(product, rounded) for product in PRODUCTS)
    attention: list[Product] = [CalibratedLinear(query_key_value), PerTokenLinear(mix)]
    return EncoderLayer(layer, [*attention, CalibratedLinear(widen), PerTokenLinear(narrow, after_gelu=True)])


@torch.no_grad()
def round_layer(layer: Any, sample: Tensor, groups: Sequence[tuple[int, int]]) -> tuple[Rounded, Tensor]:
    """Round a stock layer's weights for a sample of its input, and return them with its output for that sample."""
    rounded = {}

    def product(name: str, linears: list[nn.Linear], inputs: Tensor, *, gelu: bool = False) -> Tensor:
        weights = joined(linears)
        reads_norm = name in ("query_key_value", "widen")
        own = round_calibrated(*weights, inputs) if reads_norm else round_weight(*weights)
        rounded.update({f"{name}.{key}": tensor for key, tensor in own.items()})
        return F.gelu(F.linear(inputs, *weights)) if gelu else F.linear(inputs, *weights)

    stand_in = EncoderLayer(
        layer, [partial(product, *pair) for pair in zip(PRODUCTS, linear_groups(layer), strict=True)]
    )
    for name in ("first_norm", "second_norm"):
        rounded |= {f"{name}.{key}": one for key, one in getattr(stand_in, name).state_dict().items()}
    return rounded, stand_in(sample, groups)


def under(name: object, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors whose dotted names begin with some name, without it."""
    return {key.removeprefix(f"{name}."): one for key, one in tensors.items() if key.startswith(f"{name}.")}


def length_groups(real: Tensor) -> list[tuple[int, int]]:
    """The `count` and `length` of each run of equally long sentences in a `(batch, tokens)` mask."""
    return [(len(list(same)), length) for length, same in groupby(real.sum(dim=1).tolist())]

"""Trains a BERT-like encoder on a CPU through the tuned path's layer, and runs its frozen layers once a text."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPooling

from tropes.runtime.encoder_layer import EncoderLayer, Product, float_layer, length_groups, linear_groups
from tropes.runtime.tuned_encoder import PackedEncoder, int8_layers, is_packable, tune_encoder
from tropes.train.engine.recipe import Recipe
from tropes.train.engine.trained_linear import TrainedLinear

_MOST_TEXTS = 20_000
"""About a gigabyte of jokes, at RoBERTa's width."""

FrozenStates = dict[tuple[int, ...], Tensor]
"""What the frozen layers made of each text, `(tokens, width)`, by its tokens."""


@contextmanager
def fast_encoder(model: Any, recipe: Recipe, *, states: FrozenStates | None = None) -> Iterator[None]:
    """Within this block a trainable model's encoder takes the fast way, if it has one.

    Without dropout, its frozen layers answer from `states`.
    """
    encoder = model.encoder
    if not is_packable(encoder):
        yield
        return
    dtype = torch.bfloat16 if recipe.uses_bf16(encoder.device) else torch.float32
    depth = 0 if states is None or recipe.dropout else recipe.frozen_layers
    rounded: list[Sequence[Product | None]] = [[None] * 4] * len(encoder.encoder.layer)
    frozen: Any
    if recipe.uses_int8(encoder.device):
        plain, tokenizer = copy.deepcopy(encoder).float().eval(), model.processor.tokenizer
        rounded = [layer.products for layer in int8_layers(plain, tokenizer)]
        del plain.encoder.layer[depth:]
        frozen = tune_encoder(plain, tokenizer)
    else:
        frozen = PackedEncoder(encoder, [float_layer(layer, dtype) for layer in encoder.encoder.layer[:depth]])
    layers = [_Layer(*pair, dtype) for pair in zip(encoder.encoder.layer[depth:], rounded[depth:], strict=True)]

    @torch.autocast("cpu", enabled=False)
    def forward(input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None, **_: Any) -> Any:
        order = attention_mask.sum(dim=1).argsort(stable=True)
        real = attention_mask[order].bool()
        rows, columns = real.nonzero(as_tuple=True)
        if depth and states is not None:
            hidden = _remembered(frozen, states, input_ids[order], real)
        else:
            hidden = encoder.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)[order[rows], columns]
        for layer in layers:
            hidden = layer(hidden, length_groups(real))
        padded = hidden.new_zeros(*real.shape, hidden.shape[1]).index_put((order[rows], columns), hidden)
        return BaseModelOutputWithPooling(last_hidden_state=padded)

    encoder.forward = forward
    yield
    del encoder.forward


@torch.no_grad()
def _remembered(frozen: PackedEncoder, states: FrozenStates, input_ids: Tensor, real: Tensor) -> Tensor:
    keys = [tuple(ids[own].tolist()) for ids, own in zip(input_ids, real, strict=True)]
    found = {key: states[key] for key in keys if key in states}
    if new := [row for row, key in enumerate(keys) if key not in found]:
        for row, hidden in zip(new, frozen(input_ids[new], real[new]).last_hidden_state, strict=True):
            found[keys[row]] = hidden[real[row]]
    if len(states) < _MOST_TEXTS:
        states.update(found)
    return torch.cat([found[key] for key in keys])


class _Layer(EncoderLayer):
    def __init__(self, layer: Any, rounded: Sequence[Product | None], dtype: torch.dtype) -> None:
        super().__init__(
            layer, [TrainedLinear(*pair, dtype) for pair in zip(linear_groups(layer), rounded, strict=True)]
        )
        self.dropout = layer.output.dropout

    def attend(self, query_key_value: Tensor) -> Tensor:
        # The fused kernel's backward pass takes a quarter of a step on short sentences.
        query, key, value = query_key_value.contiguous()
        return ((query @ key.mT).float() * query.shape[-1] ** -0.5).softmax(dim=-1).to(value.dtype) @ value

    def add(self, hidden: Tensor, update: Tensor) -> Tensor:
        if not self.dropout.training or not self.dropout.p:
            return hidden + update
        # The mask is cut from a random place of a long one, since drawing each anew takes a tenth of a step.
        size = update.numel()
        noise = _noise(4 << size.bit_length(), self.dropout.p, update.dtype)
        start = int(torch.randint(len(noise) - size, ()))
        return hidden + update * noise[start : start + size].view_as(update)


@cache
def _noise(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    # A generator of its own, so that a resumed run draws the masks of an unbroken one.
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)

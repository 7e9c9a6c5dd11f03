"""The fast path for inference: the same encoder without padding, in the best precision for the machine."""

import copy
import os
from collections.abc import Sequence
from itertools import groupby
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers.modeling_outputs import BaseModelOutputWithPooling

from .hardware import has_fast_bf16

_Module = TypeVar("_Module", bound=nn.Module)
_PACKABLE = ("bert", "roberta", "xlm-roberta")

# oneDNN keeps a kernel for every shape that it has met, which grows to gigabytes on real text.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def tune_encoder(encoder: Any) -> nn.Module:
    """Return a faster stand-in for an encoder, which stays as it is."""
    dtype = torch.bfloat16 if has_fast_bf16(encoder.device) else torch.float32
    if is_packable(encoder):
        return PackedEncoder(encoder, dtype)
    return encoder if dtype == encoder.dtype else copy.deepcopy(encoder).to(dtype)


def is_packable(encoder: Any) -> bool:
    """Whether `PackedEncoder` can stand in for an encoder."""
    config = encoder.config
    is_plain = config.model_type in _PACKABLE and config.hidden_act == "gelu" and not config.is_decoder
    return is_plain and encoder.device.type == "cpu"


def with_modules(module: _Module, **replacements: nn.Module) -> _Module:
    """Return a module that has other children under some names, and shares the rest with the original."""
    stand_in = copy.copy(module)
    stand_in._modules = {**module._modules, **replacements}
    return stand_in.eval()


class _Linear:
    """Linear layers that read the same input, as one product whose weight is laid out for oneDNN once."""

    def __init__(self, layers: Sequence[nn.Linear], dtype: torch.dtype) -> None:
        self.dtype = dtype
        self.bias = torch.cat([layer.bias.detach() for layer in layers]).to(dtype)
        weights = [layer.weight.detach().to(dtype) for layer in layers]
        self.weight = torch.cat(weights) if len(weights) > 1 else weights[0]
        self.is_packed = torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()
        if self.is_packed:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 256)

    def __call__(self, inputs: Tensor, *, gelu: bool = False) -> Tensor:
        inputs = inputs.to(self.dtype)
        if self.is_packed:
            after: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
            return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, *after)
        outputs = F.linear(inputs, self.weight, self.bias)
        return F.gelu(outputs) if gelu else outputs


class _Layer:
    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        attention = layer.attention.self
        self.heads = attention.num_attention_heads
        self.query_key_value = _Linear([attention.query, attention.key, attention.value], dtype)
        self.mix = _Linear([layer.attention.output.dense], dtype)
        self.widen = _Linear([layer.intermediate.dense], dtype)
        self.narrow = _Linear([layer.output.dense], dtype)
        self.first_norm, self.second_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def __call__(self, hidden: Tensor, groups: Sequence[tuple[int, int]]) -> Tensor:
        """Transform `(tokens, width)`, which holds `count` sentences of `length` tokens for each group."""
        attended = []
        parts = self.query_key_value(hidden).split([count * length for count, length in groups])
        for part, (count, length) in zip(parts, groups, strict=True):
            query, key, value = part.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(
                F.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(count * length, -1)
            )
        # The residual stream stays in float32: rounding it is what moves scores most.
        hidden = self.first_norm(hidden.add_(self.mix(torch.cat(attended))))
        return self.second_norm(hidden.add_(self.narrow(self.widen(hidden, gelu=True))))


class PackedEncoder(nn.Module):
    """Runs a BERT-like encoder on a batch's real tokens alone.

    Sentences of one length attend together, so there is no mask and no padding for a result to depend on.
    With a `depth`, it stops after that many layers.
    """

    def __init__(self, encoder: Any, dtype: torch.dtype, *, depth: int | None = None) -> None:
        super().__init__()
        self.embeddings = encoder.embeddings
        self.layers = [_Layer(layer, dtype) for layer in encoder.encoder.layer[:depth]]

    def let_go(self) -> None:
        """Copy the weights that are still the original's, since any one of them keeps its whole file in memory."""
        norms = [norm for layer in self.layers for norm in (layer.first_norm, layer.second_norm)]
        for weight in nn.ModuleList([self.embeddings, *norms]).parameters():
            # Many encoders were trained in half precision, and their vocabulary then loses nothing by it.
            is_half = weight is self.embeddings.word_embeddings.weight and all(
                torch.equal(rows.half().float(), rows) for rows in weight.split(1024)
            )
            weight.data = weight.data.to(torch.float16 if is_half else weight.dtype, copy=True)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None, **_: Any
    ) -> BaseModelOutputWithPooling:
        real = attention_mask.bool()
        padded = self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)
        groups = [(len(list(same)), length) for length, same in groupby(real.sum(dim=1).tolist())]
        hidden = padded[real]  # (tokens, width)
        for layer in self.layers:
            hidden = layer(hidden, groups)
        padded[real] = hidden
        return BaseModelOutputWithPooling(last_hidden_state=padded)

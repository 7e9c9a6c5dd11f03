"""The fast path for inference: the same encoder without padding, in the best precision for the machine."""

import copy
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPooling

from .batching import pad
from .devices import has_fast_bf16, limit_kernel_cache, tuned_dtype
from .encoder_layer import EncoderLayer, length_groups, tuned_products

_Module = TypeVar("_Module", bound=nn.Module)
_PACKABLE = ("bert", "roberta", "xlm-roberta")

# Text of many shapes, on which int8 layers measure their inputs. A checkpoint thus needs no calibration of its own.
_SAMPLE = (
    "The committee, which met twice in 1987, threw out a plan to cut taxes by 15% (about £3 million a year); its "
    "chairman said that the figures did not add up.",
    "Light fell across the kitchen floor. Nobody spoke, and his anger slowly cooled. Why had he come back?",
    "These results suggest that the theory rests on a narrow view of how children acquire language - a point to "
    "which we return below.",
    '"Oh, I don\'t know... Is it {mask}?" she asked.',
    "Mm, well, we'll see about that, won't we!",
    "Chapter IV: Of Tides and Their Causes",
    "unfathomably",
    "Okonkwo",
    "Yeah.",
)


def tune_encoder(encoder: Any, tokenizer: Any = None) -> nn.Module:
    """Return a faster stand-in for an encoder, which stays as it is. Int8 needs the tokenizer, for its sample."""
    dtype = torch.bfloat16 if has_fast_bf16(encoder.device) else torch.float32
    if not is_packable(encoder):
        return encoder if dtype == encoder.dtype else copy.deepcopy(encoder).to(dtype)
    if tokenizer is None or tuned_dtype(encoder.device) != torch.int8:
        return PackedEncoder(encoder, dtype)
    texts = [" " + text.format(mask=tokenizer.mask_token or "yours") for text in _SAMPLE]
    longest = min(encoder.config.max_position_embeddings - 2, 48)
    rows = [ids[: longest - 1] + ids[longest - 1 :][-1:] for ids in tokenizer(texts, verbose=False)["input_ids"]]
    input_ids = pad(rows, tokenizer.pad_token_id)
    # A cross-encoder also meets tokens of the second type.
    types = torch.zeros_like(input_ids)
    types[::2, 12:] = encoder.config.type_vocab_size > 1
    packed = PackedEncoder(encoder, torch.int8)
    with torch.no_grad():
        packed(input_ids, input_ids != tokenizer.pad_token_id, types)
    return packed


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


class PackedEncoder(nn.Module):
    """Runs a BERT-like encoder on a batch's real tokens alone.

    Sentences of one length attend together, so there is no mask and no padding for a result to depend on.
    With a `depth`, it stops after that many layers. In int8, its first batch calibrates it: see `tune_encoder`.
    """

    def __init__(self, encoder: Any, dtype: torch.dtype, *, depth: int | None = None) -> None:
        super().__init__()
        limit_kernel_cache()
        self.embeddings = encoder.embeddings
        self.layers = [EncoderLayer(layer, tuned_products(layer, dtype)) for layer in encoder.encoder.layer[:depth]]
        # Registered, so that `parameters` lists all that is still the original's.
        self.norms = nn.ModuleList(norm for layer in self.layers for norm in (layer.first_norm, layer.second_norm))

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_type_ids: Tensor | None = None,
        *,
        tap: int | None = None,
        **_: Any,
    ) -> BaseModelOutputWithPooling:
        """Its `hidden_states` hold only those after `tap` layers, by that number."""
        real = attention_mask.bool()
        padded = self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)
        groups = length_groups(real)
        hidden = padded[real]  # (tokens, width)
        tapped = {}
        for number, layer in enumerate(self.layers):
            if number == tap:
                tapped[tap] = padded.index_put((real,), hidden)
            hidden = layer(hidden, groups)
        padded[real] = hidden
        return BaseModelOutputWithPooling(last_hidden_state=padded, hidden_states=tapped or None)

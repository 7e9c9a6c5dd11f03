"""The fast path for inference: the same encoder without padding, in the best precision for the machine."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPooling

from .batching import pad
from .cache import cached_tensors
from .compiled import CompiledLayer, best_build, run_layers
from .devices import has_fast_bf16, has_onednn
from .encoder_layer import EncoderLayer, float_layer, int8_layer, length_groups, round_layer, under

_Module = TypeVar("_Module", bound=nn.Module)
_PACKABLE = ("bert", "roberta", "xlm-roberta")
_ROUNDING = 1
"""Raise it with any change to how weights are rounded or laid out, so that those in the cache are left alone."""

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


def tune_encoder(encoder: Any, tokenizer: Any = None, *, key: object = None) -> nn.Module:
    """Return a faster stand-in for an encoder, which stays as it is.

    Args:
        encoder: A stock encoder in float32.
        tokenizer: Its tokenizer. Int8 needs one, for its sample.
        key: JSON values that determine the encoder's weights. With these, the rounded ones are kept on disk.
    """
    dtype = torch.bfloat16 if has_fast_bf16(encoder.device) else torch.float32
    if not is_packable(encoder):
        return encoder if dtype == encoder.dtype else copy.deepcopy(encoder).to(dtype)
    stock, build = encoder.encoder.layer, best_build()
    build = build if build and build.fits(encoder.config) else None
    if tokenizer is None or not (build or has_onednn()):
        return PackedEncoder(encoder, [float_layer(layer, dtype) for layer in stock])
    sample = _sample(encoder, tokenizer)

    def make() -> Iterator[tuple[str, Tensor]]:
        for number, rounded in enumerate(_round_layers(encoder, sample)):
            yield from (
                (f"{number}.{name}", one) for name, one in (build.lay_out(rounded) if build else rounded).items()
            )

    made_from = [key, _ROUNDING, build and build.name, len(stock), sample.tolist()]
    tensors = cached_tensors(key and made_from, make)
    if build:
        compiled = [CompiledLayer(build, under(number, tensors), encoder.config) for number in range(len(stock))]
        return PackedEncoder(encoder, compiled)
    return PackedEncoder(encoder, [int8_layer(layer, under(number, tensors)) for number, layer in enumerate(stock)])


def int8_layers(encoder: Any, tokenizer: Any) -> list[EncoderLayer]:
    """Return an encoder's layers in oneDNN's int8, whose products can be called one by one."""
    return list(map(int8_layer, encoder.encoder.layer, _round_layers(encoder, _sample(encoder, tokenizer))))


def tuned_dtype(device: torch.device) -> torch.dtype:
    """The fastest precision for an encoder's products. Wherever oneDNN has bfloat16, its int8 peaks twice as high."""
    if device.type == "cpu" and (best_build() or has_onednn()):
        return torch.int8
    return torch.bfloat16 if has_fast_bf16(device) else torch.float32


def _sample(encoder: Any, tokenizer: Any) -> Tensor:
    """The sample's token ids, `(sentences, tokens)`, padded with -1."""
    texts = [" " + text.format(mask=tokenizer.mask_token or "yours") for text in _SAMPLE]
    longest = min(encoder.config.max_position_embeddings - 2, 48)
    rows = [ids[: longest - 1] + ids[longest - 1 :][-1:] for ids in tokenizer(texts, verbose=False)["input_ids"]]
    return pad(rows, -1)


@torch.no_grad()
def _round_layers(encoder: Any, sample: Tensor) -> Iterator[dict[str, Tensor]]:
    real = sample >= 0
    # A cross-encoder also meets tokens of the second type.
    types = torch.zeros_like(sample)
    types[::2, 12:] = encoder.config.type_vocab_size > 1
    hidden = encoder.embeddings(input_ids=sample.where(real, encoder.config.pad_token_id or 0), token_type_ids=types)
    hidden = hidden[real]
    for layer in encoder.encoder.layer:
        rounded, hidden = round_layer(layer, hidden, length_groups(real))
        yield rounded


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
    """

    def __init__(self, encoder: Any, layers: Sequence[EncoderLayer] | Sequence[CompiledLayer]) -> None:
        super().__init__()
        self.embeddings = encoder.embeddings
        self.layers: Sequence[Any] = layers
        self.is_compiled = bool(layers) and isinstance(layers[0], CompiledLayer)
        # Registered, so that `parameters` lists all that is still the original's.
        plain = [layer for layer in layers if isinstance(layer, EncoderLayer)]
        self.norms = nn.ModuleList(norm for layer in plain for norm in (layer.first_norm, layer.second_norm))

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
        hidden, tapped = self.transform(padded[real], real, tap=tap)
        states = None if tapped is None else {tap: padded.index_put((real,), tapped)}
        padded[real] = hidden
        return BaseModelOutputWithPooling(last_hidden_state=padded, hidden_states=states)

    def transform(self, hidden: Tensor, real: Tensor, *, tap: int | None = None) -> tuple[Tensor, Tensor | None]:
        """Run the layers on `(tokens, width)`. Return their output, and the states after `tap` of them."""
        if self.is_compiled:
            return run_layers(self.layers, hidden, real.sum(dim=1).tolist(), tap=tap)
        groups, tapped = length_groups(real), None
        for number, layer in enumerate(self.layers):
            tapped = hidden.clone() if number == tap else tapped
            hidden = layer(hidden, groups)
        return hidden, tapped
